"""What every hotkey source promises: on a real X server, a stand-in portal, and FIFOs for evdev."""

import asyncio

import pytest

from saykey.desktop.interfaces import KeyEvent
from tests.desktop.contract.stages import InputDevice, move_into, opening
from tests.desktop.x11.support import chord, eventually
from tests.rig.desktop import Desktop
from tests.rig.keyboard import Keyboard
from tests.rig.portal import Portal

HOLD = [KeyEvent.PRESSED, KeyEvent.RELEASED]
TRIGGERS = {
    "f8": "F8",
    "shift+f8": "SHIFT+F8",
    "ctrl+alt+space": "CTRL+ALT+space",
    "ctrl_r": "F9",
    "f7": "F7",
}


class Hands:
    """Each hold has a repeat of its last key in it."""

    def __init__(self, keyboard):
        self.keyboard = keyboard

    async def hold(self, keys):
        for key in keys.split("+"):
            self.keyboard.down(key)
        getattr(self.keyboard, "repeat", self.keyboard.down)(key)

    async def release(self, keys):
        for key in reversed(keys.split("+")):
            self.keyboard.up(key)

    async def find_bound(self, *_):
        """A key is bound by the time `listen` returns."""


class PortalHands:
    def __init__(self, portal):
        self._portal = portal

    async def hold(self, keys):
        for _ in range(2):
            await self._send(keys, down=True)

    async def release(self, keys):
        await self._send(keys, down=False)

    async def find_bound(self, *hotkeys):
        await eventually(lambda: set(self._portal.bound()), {TRIGGERS[keys] for keys in hotkeys})

    async def _send(self, keys, down):
        if TRIGGERS[keys] in self._portal.bound():
            await asyncio.to_thread(self._portal.trigger, TRIGGERS[keys], down)


@pytest.fixture(scope="module")
def desktop():
    with Desktop() as desktop:
        desktop.start_x()
        desktop.start_bus()
        yield desktop


@pytest.fixture(params=["x11", "portal", "evdev"])
def kind(request):
    return request.param


@pytest.fixture
def hands(kind, desktop, monkeypatch, tmp_path):
    move_into(desktop, monkeypatch)
    monkeypatch.setattr("saykey.desktop.linux.evdev.devices.FOLDER", tmp_path)
    if kind == "portal":
        yield PortalHands(portal := Portal(desktop))
        portal.stop()
    elif kind == "x11":
        yield Hands(keyboard := Keyboard(desktop))
        keyboard.close()
    else:
        yield Hands(device := InputDevice(tmp_path / "event0"))
        device.unplug()


@pytest.fixture
async def backends(kind, hands):
    async with opening(hotkeys=kind) as backends:
        yield backends


def listen(source, keys):
    """Its presses and releases."""
    events = []
    source.listen(chord(keys), lambda event: event in HOLD and events.append(event))
    return events


async def holds_once(hands, keys, events):
    events.clear()
    await hands.hold(keys)
    await eventually(events.copy, HOLD[:1])
    await hands.release(keys)
    await eventually(events.copy, HOLD)


@pytest.mark.parametrize("keys", ["f8", "ctrl+alt+space", "ctrl_r"])
async def test_a_hold_is_one_press_and_one_release(backends, hands, keys):
    events = listen(backends.hotkeys, keys)
    await hands.find_bound(keys)
    for _ in range(2):
        await holds_once(hands, keys, events)


async def test_the_two_hotkeys_are_independent(backends, hands):
    first, second = listen(backends.hotkeys, "f8"), listen(backends.translate_hotkeys, "shift+f8")
    await hands.find_bound("f8", "shift+f8")
    await holds_once(hands, "shift+f8", second)
    assert first == []
    await holds_once(hands, "f8", first)
    assert second == HOLD
    backends.hotkeys.close()
    await hands.find_bound("shift+f8")
    await hands.hold("f8")
    await hands.release("f8")
    await holds_once(hands, "shift+f8", second)
    assert first == HOLD


async def test_a_new_hotkey_replaces_the_old_and_a_closed_source_listens_again(backends, hands):
    old = listen(backends.hotkeys, "f8")
    await hands.find_bound("f8")
    new = listen(backends.hotkeys, "f7")
    await hands.find_bound("f7")
    await hands.hold("f8")
    await hands.release("f8")
    await holds_once(hands, "f7", new)
    assert old == []
    backends.hotkeys.close()
    await hands.find_bound()
    again = listen(backends.hotkeys, "f7")
    await hands.find_bound("f7")
    await holds_once(hands, "f7", again)


async def test_a_source_says_truly_whether_it_sees_other_keys(backends, hands):
    events = []
    backends.hotkeys.listen(chord("f8"), events.append)
    await hands.find_bound("f8")
    await hands.hold("f7")
    await hands.release("f7")
    await hands.hold("f8")
    other = [KeyEvent.OTHER_INPUT] if backends.hotkeys.sees_other_input else []
    await eventually(events.copy, [*other, KeyEvent.PRESSED])
    await hands.release("f8")
