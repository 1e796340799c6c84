"""pystray's own code for macOS, on a stand-in for AppKit."""

import asyncio
import importlib
import io
import sys
from typing import get_args
from unittest import mock

import pytest
from PIL import Image

from saykey.desktop.interfaces import MenuItem, TrayState, TrayView


class NSObject:
    alloc = classmethod(lambda cls: cls())

    def init(self):
        return self


class NSMenuItem(NSObject):
    def initWithTitle_action_keyEquivalent_(self, title, action, key):
        self.title = title
        return self

    def __getattr__(self, name):
        """setTag_(1) makes tag() give 1."""
        return lambda value: setattr(self, name[3].lower() + name[4:-1], lambda: value)

    def click(self):
        action = self.action()
        getattr(self.target(), "choose_" if action == "choose:" else "activate_menu_item")(self)


@pytest.fixture
def appkit(monkeypatch):
    appkit = mock.MagicMock(NSObject=NSObject, NSMenuItem=NSMenuItem)
    appkit.NSStatusBar.systemStatusBar().thickness.return_value = 22.0
    objc = mock.Mock(namedSelector=lambda name: lambda method: method)
    others = dict.fromkeys(("AppKit", "Foundation", "PyObjCTools", "PyObjCTools.MachSignals"), appkit)
    monkeypatch.setenv("PYSTRAY_BACKEND", "darwin")
    Image.preinit()
    with mock.patch.dict(sys.modules, others | {"objc": objc}):
        for name in [name for name in sys.modules if "pystray" in name or name.endswith("macos.tray")]:
            del sys.modules[name]
        appkit.make_tray = importlib.import_module("saykey.desktop.macos.tray").MacTray
        yield appkit


async def test_an_item_of_a_menu_that_has_since_grown_still_runs_its_own_action(appkit):
    def show(*labels):
        menu = tuple(MenuItem(label, lambda label=label: chosen.append(label)) for label in labels)
        tray.show(TrayView("active", "Saykey", menu, lambda: None))

    chosen, tray = [], appkit.make_tray(lambda job: job())
    show("Pause", "Settings")
    (settings,) = appkit.NSMenu.alloc().initWithTitle_().addItem_.call_args.args
    show("Pause", "Quit", "Settings")
    settings.click()
    await asyncio.sleep(0)
    assert chosen == ["Settings"]


async def test_the_icon_has_enough_pixels_for_a_retina_screen(appkit):
    appkit.make_tray(lambda job: job()).show(TrayView("active", "Saykey", (), lambda: None))
    data, length = appkit.NSData.dataWithBytes_length_.call_args.args
    assert Image.open(io.BytesIO(data[:length])).width >= 44
    appkit.NSImage.alloc().initWithData_().setSize_.assert_called_with((22, 22))


@pytest.mark.parametrize("state", get_args(TrayState))
async def test_an_icon_is_a_template_unless_it_has_a_mark_that_would_be_lost(appkit, state):
    appkit.make_tray(lambda job: job()).show(TrayView(state, "Saykey", (), lambda: None))
    appkit.NSImage.alloc().initWithData_().setTemplate_.assert_called_with(
        state not in ("recording", "error")
    )


async def test_the_menu_tells_when_it_opens_and_closes(appkit):
    told = []
    view = TrayView("active", "Saykey", (), lambda: None, on_visible=told.append)
    appkit.make_tray(lambda job: job()).show(view)
    calls = appkit.NSNotificationCenter.defaultCenter().addObserver_selector_name_object_.call_args_list
    observers = {call.args[2]: getattr(call.args[0], call.args[1].replace(":", "_")) for call in calls}
    observers[appkit.NSMenuDidBeginTrackingNotification](None)
    observers[appkit.NSMenuDidEndTrackingNotification](None)
    await asyncio.sleep(0)
    assert told == [True, False]
