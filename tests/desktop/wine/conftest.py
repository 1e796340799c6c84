from types import SimpleNamespace

import pytest

from tests.rig.desktop import Desktop
from tests.rig.keyboard import Keyboard
from tests.rig.panel import Panel
from tests.rig.wine import Notepad, Probe, WindowsSaykey, Wine


@pytest.fixture(scope="module")
def windows():
    with Desktop() as desktop:
        desktop.start_x()
        desktop.start_bus()
        desktop.start_sound()
        Panel(desktop)
        wine = Wine(desktop)
        try:
            probe = Probe(wine)
            saykey = WindowsSaykey(wine, probe)
            yield SimpleNamespace(desktop=desktop, probe=probe, notepad=Notepad(wine, probe), saykey=saykey)
        finally:
            wine.close()


@pytest.fixture
def notepad(windows):
    windows.probe.clear_notepad()
    if (windows.probe.focus() or {}).get("app") != "Notepad":
        windows.notepad.focus()
    return windows.notepad


@pytest.fixture
def keyboard(windows, notepad):
    keyboard = Keyboard(windows.desktop)
    yield keyboard
    keyboard.close()
