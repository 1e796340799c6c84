"""The hotkey logic and the typist that Windows and macOS share, on a pretend keyboard."""

import asyncio

import pytest

from saykey.desktop import hooked_keys, unicode_typist
from saykey.desktop.hooked_keys import HookedHotkeys, KeyRouter
from saykey.desktop.interfaces import DesktopError, TypingError
from saykey.desktop.macos import key_codes
from saykey.desktop.unicode_typist import UnicodeTypist
from saykey.desktop.windows import virtual_keys
from saykey.settings.hotkey import MODIFIER_KEYS, NAMED_KEYS, parse_hotkey


class Keyboard:
    """The keys, the hook and the sender at once. `passed` is what applications got."""

    modifiers = virtual_keys.MODIFIERS
    sees_everything = True
    paste_chord = parse_hotkey("ctrl+v")

    def __init__(self):
        self.down, self.passed, self.events, self.typed = set(), [], [], ""
        self.room = 10**6
        self.router = KeyRouter(self, self)
        self.hotkeys = HookedHotkeys(self.router)
        self.hooked = False

    def codes(self, name):
        return virtual_keys.NAMED.get(name, frozenset())

    def held(self):
        return frozenset(self.down & self.modifiers)

    def start(self, router):
        self.hooked = True

    def stop(self):
        self.hooked = False

    def obstacle(self):
        return ""

    def send_text(self, text):
        taken = text[: self.room - len(self.typed)]
        self.typed += taken
        return len(taken)

    def listen(self, hotkey):
        self.hotkeys.listen(parse_hotkey(hotkey), lambda event: self.events.append(event.name))

    async def plays(self, script):
        for step in script.split():
            code, down = min(self.codes(step[1:])), step[0] == "+"
            if not self.router.on_key(code, down, self.held()):
                self.passed.append(step)
            (self.down.add if down else self.down.discard)(code)
        await asyncio.sleep(0)


@pytest.fixture
async def keyboard():
    return Keyboard()


@pytest.mark.parametrize(
    ("hotkey", "script", "events", "passed"),
    [
        ("f9", "+f9 +f9 +f9 -f9", "PRESSED RELEASED", ""),
        ("ctrl_r", "+ctrl_r +ctrl_r -ctrl_r", "PRESSED RELEASED", "+ctrl_r +ctrl_r -ctrl_r"),
        ("ctrl+d", "+ctrl +d -ctrl +d -d +d -d", "PRESSED RELEASED OTHER_INPUT", "+ctrl -ctrl +d -d"),
        ("ctrl+d", "+d +ctrl +d -d", "OTHER_INPUT", "+d +ctrl +d -d"),
        ("ctrl_r+d", "+ctrl_l +d", "OTHER_INPUT OTHER_INPUT", "+ctrl_l +d"),
        ("f4", "+alt +f4", "OTHER_INPUT OTHER_INPUT", "+alt +f4"),
        ("ctrl+super", "+super +ctrl -super", "PRESSED RELEASED", "+super +ctrl -super"),
        ("f9", "+escape -escape", "ESCAPE", "+escape -escape"),
    ],
)
async def test_only_a_hotkey_that_would_type_is_swallowed(keyboard, hotkey, script, events, passed):
    keyboard.listen(hotkey)
    await keyboard.plays(script)
    assert (keyboard.events, keyboard.passed) == (events.split(), passed.split())


async def test_the_escape_that_cancels_is_swallowed_to_its_release(keyboard):
    keyboard.listen("f9")
    keyboard.hotkeys.set_recording(True)
    await keyboard.plays("+f9 +escape")
    keyboard.hotkeys.set_recording(False)
    await keyboard.plays("+escape -escape -f9")
    assert (keyboard.events, keyboard.passed) == (["PRESSED", "ESCAPE", "RELEASED"], [])


async def test_a_release_that_the_hook_missed_still_ends_the_hold(keyboard, monkeypatch):
    monkeypatch.setattr(hooked_keys, "HOLD_CHECK_S", 0)
    keyboard.listen("ctrl_r")
    await keyboard.plays("+ctrl_r")
    keyboard.down.clear()
    for _ in range(10):
        await asyncio.sleep(0)
    assert keyboard.events == ["PRESSED", "RELEASED"]


async def test_a_hotkey_with_no_key_leaves_the_previous_one(keyboard):
    keyboard.listen("f9")
    with pytest.raises(DesktopError, match="no keys for the hotkey é"):
        keyboard.listen("é")
    await keyboard.plays("+f9")
    assert keyboard.events == ["PRESSED"]


async def test_the_hook_goes_with_the_last_hotkey(keyboard):
    second = HookedHotkeys(keyboard.router)
    second.listen(parse_hotkey("f8"), print)
    keyboard.listen("f9")
    keyboard.hotkeys.close()
    assert keyboard.hooked
    second.close()
    assert not keyboard.hooked


async def test_a_stuck_modifier_ends_in_an_error_and_no_keys(keyboard, monkeypatch):
    monkeypatch.setattr(unicode_typist, "MODIFIER_PATIENCE_S", 0.02)
    await keyboard.plays("+alt")
    with pytest.raises(TypingError, match="stayed down"):
        await UnicodeTypist(keyboard, None, keyboard.router).type_text("q", "auto", lambda: True)
    assert keyboard.typed == ""


async def test_keys_that_the_system_refuses_are_counted(keyboard):
    keyboard.room = 40
    with pytest.raises(TypingError, match="refused") as refusal:
        await UnicodeTypist(keyboard, None, keyboard.router).type_text("x" * 99, "auto", lambda: True)
    assert refusal.value.sent == 40


def test_every_named_key_has_a_code_but_for_those_a_mac_lacks():
    names = NAMED_KEYS | MODIFIER_KEYS
    assert names <= virtual_keys.NAMED.keys()
    lacking = {"caps_lock", "num_lock", "scroll_lock", "pause", "print_screen", "f21", "f22", "f23", "f24"}
    assert names - key_codes.NAMED.keys() == lacking


def test_a_macs_flags_tell_the_two_option_keys_apart():
    (left,), (right,) = key_codes.NAMED["alt_l"], key_codes.NAMED["alt_r"]
    assert key_codes.modifiers_in(0x80160) == {left, right}
    assert key_codes.modifiers_in(0x80120) == {left}
    assert key_codes.modifiers_in(0x10100) == set()
    assert key_codes.flags_of([right]) == 0x80040
