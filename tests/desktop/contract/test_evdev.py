"""What only evdev does. FIFOs stand in for the devices."""

import fcntl
import os
import struct
import time

import pytest

from saykey.desktop.interfaces import DesktopError
from saykey.desktop.linux.evdev import EvdevHotkeys
from tests.desktop.contract.stages import InputDevice
from tests.desktop.x11.support import Heard

EVIOCGRAB, EVIOCSCLOCKID = 0x40044590, 0x400445A0


@pytest.fixture
async def source(tmp_path, monkeypatch):
    monkeypatch.setattr("saykey.desktop.linux.evdev.FOLDER", tmp_path)
    source = EvdevHotkeys()
    yield source
    source.close()


async def test_a_remappers_keyboard_is_heard_and_no_device_is_grabbed(source, tmp_path, monkeypatch):
    requests, events = Heard(), Heard()
    monkeypatch.setattr(
        fcntl, "ioctl", lambda descriptor, request, data: requests.append((descriptor, request, data))
    )
    InputDevice(tmp_path / "event0")  # Held by the remapper, and so silent.
    events.listen(source, dictate="ctrl_r")
    remapped = InputDevice(tmp_path / "event1")
    remapped.down("ctrl_r")
    remapped.up("ctrl_r")
    await events.shows("+dictate -dictate")
    monotonic = (EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
    assert [request[1:] for request in requests].count(monotonic) == 2
    for descriptor, request, _ in requests:
        assert request != EVIOCGRAB
        assert fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY


async def test_a_hold_ends_when_its_keyboard_is_unplugged_or_events_are_lost(source, tmp_path):
    events, keyboard = Heard(), InputDevice(tmp_path / "event0")
    events.listen(source, dictate="f9")
    keyboard.down("f9")
    keyboard.unplug()
    await events.shows("+dictate -dictate")
    keyboard = InputDevice(tmp_path / "event0")
    keyboard.down("f9")
    keyboard.send(0, 3, 0)
    await events.shows("+dictate -dictate +dictate -dictate")


async def test_motion_and_a_hovering_finger_are_no_input(source, tmp_path):
    events, device = Heard(), InputDevice(tmp_path / "event0")
    events.listen(source, dictate="f9")
    for event in [(2, 0, 5), (1, 0x145, 1), (1, 1, 1)]:
        device.send(*event)
    await events.shows("escape")


async def test_a_refusal_names_the_way_out(source):
    with pytest.raises(DesktopError, match="usermod -aG input"):
        Heard().listen(source, dictate="f9")
