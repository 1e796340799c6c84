"""The Windows back ends under Wine, with Notepad as the window."""

import time

import pytest

from saykey.dictation.gestures import TAP_S
from tests.rig.desktop import wait_until
from tests.rig.panel import ICON_AT
from tests.rig.wine import Refused

MIXED = "Hi aqzy 1,.?@ é ç ñ ¿ ß € « » Éx привет Да 你好 😀"
FIRST_ITEM_AT = ("40", "40")
MENU, BALLOON = "#32768", "tooltips_class32"


@pytest.fixture
def probe(windows, notepad):
    windows.probe.open()
    yield windows.probe
    windows.probe.close()


def reports(probe, *events, source="hotkeys"):
    wait_until(lambda: probe.seen(source) == list(events), lambda: f"{events}, not {probe.seen(source)}")


@pytest.mark.parametrize("method", ["auto", "paste"])
def test_text_arrives_exactly_and_is_not_taken_for_the_users(probe, notepad, keyboard, method):
    probe.listen("f9")
    probe.type_text(MIXED, method)
    notepad.shows(MIXED)
    keyboard.tap("f9")
    reports(probe, "PRESSED", "RELEASED")


def test_caps_lock_does_not_change_the_text(probe, notepad, keyboard):
    keyboard.tap("caps_lock")
    keyboard.tap("a")
    notepad.shows("A")
    probe.type_text("bC")
    notepad.shows("AbC")
    keyboard.tap("caps_lock")
    keyboard.tap("d")
    notepad.shows("AbCd")


@pytest.mark.parametrize(
    "text", ["a\nb", "a\tb", "a\x1bb", "a\u2028b", "a\ud83db", "a" * 50_001], ids=range(6)
)
def test_control_characters_and_huge_texts_are_refused_whole(probe, notepad, text):
    with pytest.raises(Refused) as refusal:
        probe.type_text(text)
    assert refusal.value.sent == 0
    probe.type_text("z")
    notepad.shows("z")


def test_typing_stops_when_told_and_says_how_far_it_got(probe, notepad):
    text = "0123456789😀" * 20
    with pytest.raises(Refused, match="stopped") as refusal:
        probe.type_text(text, allowed=2)
    assert 0 < refusal.value.sent < len(text)
    notepad.shows(text[: refusal.value.sent])


def test_text_waits_for_a_held_modifier(probe, notepad, keyboard):
    keyboard.down("ctrl_r")
    wait_until(probe.modifiers_held, "Ctrl to be down")
    assert not probe.start_typing("no shortcuts")
    keyboard.up("ctrl_r")
    notepad.shows("no shortcuts")


def test_keys_are_pressed_and_no_modifier_sticks(probe, notepad):
    probe.type_text("abcdef")
    probe.press("backspace", 2)
    probe.press("shift+left")
    probe.press("enter")
    probe.type_text("g")
    notepad.shows("abc\r\ng")
    assert probe.modifiers_held() == []


def test_a_paste_puts_every_format_back(probe, notepad):
    probe.copy("copié 你")
    before = probe.clipboard(add="an application's own")
    probe.type_text("pasted ", "paste", chord="ctrl+v")
    assert probe.clipboard() == before
    probe.press("ctrl+v")
    notepad.shows("pasted copié 你")


def test_an_elevated_window_is_named_and_nothing_is_sent(probe, notepad):
    with pytest.raises(Refused, match="notepad runs as administrator"):
        probe.type_as_if_outranked("secret")
    probe.type_text("z")
    notepad.shows("z")


def test_a_held_hotkey_is_one_press_and_never_reaches_the_window(probe, notepad, keyboard):
    probe.listen("q")
    keyboard.down("q")
    reports(probe, "PRESSED")
    probe.inject(ord("Q"), up=False)  # autorepeat
    keyboard.up("q")
    keyboard.tap("z")
    notepad.shows("z")
    reports(probe, "PRESSED", "RELEASED", "OTHER_INPUT")


def test_a_bare_modifier_still_works_for_applications(probe, notepad, keyboard):
    probe.listen("shift_r")
    for side in ("shift_l", "shift_r"):
        keyboard.down(side)
        keyboard.tap("a")
        keyboard.up(side)
    notepad.shows("AA")
    reports(probe, "IDLE_INPUT", "OTHER_INPUT", "PRESSED", "OTHER_INPUT", "RELEASED")


def test_alt_as_the_hotkey_does_not_open_the_menu_bar(probe, notepad, keyboard):
    probe.listen("alt_l")
    keyboard.down("alt_l")
    reports(probe, "PRESSED")
    time.sleep(TAP_S)  # The shortest hold that dictates.
    keyboard.up("alt_l")
    reports(probe, "PRESSED", "RELEASED")
    probe.type_text("fine")
    notepad.shows("fine")


def test_a_chords_key_types_when_it_is_alone(probe, notepad, keyboard):
    probe.listen("ctrl+shift+space")
    for key in ("ctrl", "shift", "space"):
        keyboard.down(key)
    for key in ("ctrl", "shift", "space"):
        keyboard.up(key)
    keyboard.tap("space")
    notepad.shows(" ")
    reports(probe, "PRESSED", "RELEASED", "OTHER_INPUT")


def test_a_second_hotkey_is_swallowed_too_and_one_that_is_dropped_is_free(probe, notepad, keyboard):
    probe.listen("q")
    probe.listen("f9", translate="w")
    keyboard.tap("w")
    keyboard.tap("q")
    notepad.shows("q")
    reports(probe, "PRESSED", "RELEASED", "OTHER_INPUT")


def test_escape_clicks_and_a_pedals_injected_key_are_reported(probe, keyboard):
    probe.listen("f9")
    probe.inject(0x78)
    keyboard.tap("escape")
    keyboard.click()
    reports(probe, "PRESSED", "RELEASED", "ESCAPE", "OTHER_INPUT")
    assert all(0 <= age < 5 for age in probe.seen("ages"))


def test_the_focused_window_is_named(probe):
    assert probe.focus().items() >= {"app": "Notepad", "program": "notepad"}.items()


def test_session_messages_are_reported_and_the_hotkey_outlives_them(probe, keyboard):
    probe.listen("f9")
    for message, reason in ((0x2B1, 7), (0x218, 4), (0x218, 0x12), (0x2B1, 8)):
        probe.post_to_saykey(message, reason)
    reports(probe, "LOCKED", "SUSPENDING", "RESUMED", "UNLOCKED", source="session")
    keyboard.tap("f9")
    reports(probe, "PRESSED", "RELEASED")


def test_the_doctor_finds_nothing_wrong_but_that_wine_lacks_ui_automation(probe):
    working = dict.fromkeys(("desktop", "hotkey", "typist", "clipboard", "tray"), "ok")
    assert probe.checks() == working | {"fields": "warning"}
    assert probe.field() is None


def test_the_tray_has_a_menu_and_shows_notifications(windows, probe):
    def opens():
        return probe.is_showing(MENU) or not windows.desktop.run(
            "xdotool", "mousemove", *ICON_AT, "click", "3"
        )

    probe.show_tray("active")
    wait_until(opens, "the menu", interval=0.5)
    windows.desktop.run("xdotool", "mousemove", *FIRST_ITEM_AT, "click", "1")
    reports(probe, "Café & Ω", source="menu")
    probe.notify("Résumé", "The text was not typed. " * 20)
    wait_until(lambda: probe.is_showing(BALLOON), "the notification")
