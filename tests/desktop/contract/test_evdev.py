"""What only evdev does. FIFOs stand in for the devices."""

import fcntl
import os

import pytest

from saykey.desktop.interfaces import DesktopError, KeyEvent
from saykey.desktop.linux.evdev.devices import Devices
from saykey.desktop.linux.evdev.hotkeys import EvdevHotkeys
from tests.desktop.contract.stages import InputDevice
from tests.desktop.x11.support import chord, eventually

PRESSED, RELEASED, ESCAPE, OTHER = KeyEvent.PRESSED, KeyEvent.RELEASED, KeyEvent.ESCAPE, KeyEvent.OTHER_INPUT
EVIOCGRAB = 0x40044590


@pytest.fixture
async def source(tmp_path, monkeypatch):
    monkeypatch.setattr("saykey.desktop.linux.evdev.devices.FOLDER", tmp_path)
    source = EvdevHotkeys(Devices())
    yield source
    source.close()


async def test_a_remappers_keyboard_is_heard_and_no_device_is_grabbed(source, tmp_path, monkeypatch):
    requests, events = [], []
    monkeypatch.setattr(fcntl, "ioctl", lambda descriptor, request, _: requests.append((descriptor, request)))
    InputDevice(tmp_path / "event0")  # Held by the remapper, and so silent.
    source.listen(chord("ctrl_r"), events.append)
    remapped = InputDevice(tmp_path / "event1")
    remapped.down("ctrl_r")
    remapped.up("ctrl_r")
    await eventually(events.copy, [PRESSED, RELEASED])
    assert len({descriptor for descriptor, _ in requests}) == 2
    for descriptor, request in requests:
        assert request != EVIOCGRAB
        assert fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY


async def test_a_hold_ends_when_its_keyboard_is_unplugged_or_events_are_lost(source, tmp_path):
    events, keyboard = [], InputDevice(tmp_path / "event0")
    source.listen(chord("f9"), events.append)
    keyboard.down("f9")
    keyboard.unplug()
    await eventually(events.copy, [PRESSED, RELEASED])
    keyboard = InputDevice(tmp_path / "event0")
    keyboard.down("f9")
    keyboard.send(0, 3, 0)
    await eventually(events.copy, [PRESSED, RELEASED] * 2)


async def test_escape_clicks_and_the_wheel_are_reported_but_not_motion(source, tmp_path):
    events, device = [], InputDevice(tmp_path / "event0")
    source.listen(chord("f9"), events.append)
    for event in [(2, 0, 5), (1, 0x145, 1), (1, 0x110, 1), (2, 8, -1), (1, 1, 1)]:
        device.send(*event)
    await eventually(events.copy, [OTHER, KeyEvent.IDLE_INPUT, ESCAPE])


async def test_refusals_name_the_way_out(source):
    with pytest.raises(DesktopError, match="usermod -aG input"):
        source.listen(chord("f9"), print)
    with pytest.raises(DesktopError, match="has no é"):
        source.listen(chord("ctrl+é"), print)
