"""The Windows back ends under Wine, with Notepad as the window."""

import pytest

from tests.rig.desktop import wait_until
from tests.rig.panel import ICON_AT
from tests.rig.wine import Refused, windows_path

MIXED = "Hi aqzy 1,.?@ é ç ñ ¿ ß € « » Éx привет Да 你好 😀"
FIRST_ITEM_AT = ("40", "40")
KEYBOARD_HOOK, MOUSE_HOOK = 13, 14
MENU, BALLOON = "#32768", "tooltips_class32"


@pytest.fixture
def probe(windows, notepad):
    windows.probe.open()
    yield windows.probe
    windows.probe.close()


def reports(probe, *events, source="hotkeys"):
    wait_until(lambda: probe.seen(source) == list(events), lambda: f"{events}, not {probe.seen(source)}")


@pytest.mark.parametrize("method", ["auto", "type"])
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
    probe.type_text("bC", "type")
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
        probe.type_text(text, "type", allowed=2)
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
    wait_until(lambda: not probe.is_lent(), "the clipboard to come back")
    assert probe.clipboard() == before
    probe.press("ctrl+v")
    notepad.shows("pasted copié 你")


def test_notepad_gets_pastes_that_follow_each_other(probe, notepad):
    probe.copy("old")
    for word in ("one ", "two ", "three"):
        probe.type_text(word)
        assert probe.is_lent()
    notepad.shows("one two three")


@pytest.mark.parametrize("has_manager", [False, True])
def test_a_frozen_window_gets_the_dictation_and_not_the_old_clipboard(probe, notepad, has_manager):
    probe.copy("old")
    probe.patience(PASTE_PATIENCE_S=0.2, AFTER_ANOTHERS_READ_S=0.2, UNREAD_S=0.5)
    with notepad.frozen():
        with pytest.raises(Refused, match="has not pasted"):
            probe.type_text("first ")
        if has_manager:
            probe.clipboard()
        # It is typed, one character at a time, which outlasts the patience.
        probe.type_text(second := "second " * 10)
        assert probe.is_lent()
    notepad.shows("first " + second)
    wait_until(lambda: not probe.is_lent(), "the clipboard to come back")
    probe.press("ctrl+v")
    notepad.shows(f"first {second}old")


def test_quitting_gives_a_frozen_window_no_old_clipboard(probe, notepad, keyboard):
    probe.copy("old")
    probe.patience(PASTE_PATIENCE_S=0.2)
    with notepad.frozen():
        with pytest.raises(Refused):
            probe.type_text("new")
        probe.close()
    keyboard.tap("z")
    wait_until(lambda: notepad.text.endswith("z"), "Notepad to catch up")
    assert notepad.text in ("z", "newz")


def test_a_window_that_never_pastes_lets_the_clipboard_come_back_unless_the_user_has_copied(probe, notepad):
    probe.copy("old")
    probe.patience(PASTE_PATIENCE_S=0.2, UNREAD_S=1)
    with pytest.raises(Refused, match="has not pasted"):
        probe.type_text("lost", chord="f12")
    wait_until(lambda: not probe.is_lent(), "the clipboard to come back")
    probe.press("ctrl+v")
    notepad.shows("old")
    with pytest.raises(Refused, match="has not pasted"):
        probe.type_text("lost", chord="f12")
    probe.copy_as_another_program(" new")
    probe.close()
    probe.open()
    probe.press("ctrl+v")
    notepad.shows("old new")


def test_an_enter_that_is_held_back_misses_the_window_until_saykey_presses_it(probe, notepad, keyboard):
    probe.listen("f9")
    probe.hold_back_enter(True)
    keyboard.tap("enter")
    keyboard.down("shift")
    keyboard.tap("enter")
    keyboard.up("shift")
    reports(probe, "enter", "shift+enter", source="chords")
    probe.type_text("text")
    probe.press("enter")
    notepad.shows("text\r\n")
    probe.hold_back_enter(False)
    keyboard.tap("enter")
    notepad.shows("text\r\n\r\n")
    reports(probe, "ENTER", "IDLE_INPUT", "ENTER", "OTHER_INPUT")


@pytest.mark.parametrize(("name", "button"), [("mouse_middle", 2), ("mouse_back", 8), ("mouse_forward", 9)])
def test_a_mouse_button_is_a_hotkey_and_the_others_are_clicks(windows, probe, name, button):
    probe.listen(name)
    for each in (button, *{1, 2, 8, 9} - {button}):
        windows.desktop.run("xdotool", "click", str(each))
    reports(probe, "PRESSED", "RELEASED", *["OTHER_INPUT"] * 3)


def test_with_no_button_for_a_hotkey_clicks_and_the_wheel_are_seen_without_a_mouse_hook(windows, probe):
    probe.listen("f9")
    for button in (1, 2, 8, 9, 4):
        windows.desktop.run("xdotool", "click", str(button))
    reports(probe, *["OTHER_INPUT"] * 4, "IDLE_INPUT")
    assert len(probe.hook_threads()) == 1


@pytest.mark.parametrize("hook", [KEYBOARD_HOOK, MOUSE_HOOK])
def test_a_hook_that_windows_removed_is_put_back_and_a_sound_one_is_left(probe, keyboard, hook):
    def is_heard():
        keyboard.tap("f9")
        keyboard.click(2)
        return {"PRESSED", "OTHER_INPUT"} <= {*probe.seen()}

    probe.listen("f9", translate="mouse_back")
    before = probe.hook_threads()
    probe.lose_hook(hook)
    wait_until(is_heard, lambda: f"both hooks: {probe.seen()}", interval=0.2)
    assert len({*before} & {*probe.hook_threads()}) == 1


def test_a_rename_waits_for_a_program_that_has_the_file_open(windows):
    folder = windows.desktop.home
    assert not windows.probe.rename_while_held(windows_path(folder / "a"), held_s=30, patience_s=0.1)
    assert windows.probe.rename_while_held(windows_path(folder / "b"), held_s=0.3, patience_s=30)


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
    for _ in range(2):  # Autorepeat. To Wine, every second one readies the menu again.
        probe.inject(0xA4, up=False)
    keyboard.up("alt_l")
    reports(probe, "PRESSED", "RELEASED")
    probe.type_text("fine", "type")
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


@pytest.mark.parametrize("button", ["1", "3"])
def test_either_button_opens_the_trays_menu_and_a_change_leaves_it_whole(windows, probe, notepad, button):
    def opens():
        return probe.is_showing(MENU) or not windows.desktop.run(
            "xdotool", "mousemove", *ICON_AT, "click", button
        )

    assert probe.sees_other_input()
    probe.show_tray("active")
    wait_until(opens, "the menu", interval=0.5)
    assert not probe.sees_other_input(), "Windows skips the hooks while Saykey is in front"
    assert probe.focus()["app"] == "Notepad", "the menu is no move of the focus"
    probe.type_later("Typed after the menu")
    menu = probe.open_menu()
    probe.show_tray("loading", first="Another")
    probe.notify("Résumé", "The text was not typed. " * 20)
    wait_until(lambda: probe.is_showing(BALLOON), "the notification")
    assert probe.count_items(menu) == 4
    windows.desktop.run("xdotool", "mousemove", *FIRST_ITEM_AT, "click", "1")
    reports(probe, "Café & Ω", source="menu")
    notepad.shows("Typed after the menu")
