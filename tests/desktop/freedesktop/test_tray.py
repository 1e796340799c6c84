import signal
import sys

import pytest
from PIL import Image, ImageColor

from saykey.desktop.interfaces import MenuItem
from tests.rig.desktop import wait_until
from tests.rig.notifications import StandIn
from tests.rig.panel import ICON_AT, WATCHER, Panel
from tools.draw_icons import COLOURS


@pytest.fixture
def bus(desktop):
    desktop.start_x()
    return desktop.start_bus()


@pytest.fixture
def panel(desktop, bus):
    return Panel(desktop)


def menu(app, model="base", status="Asleep"):
    models = [MenuItem(name, app.action(name), checked=name == model) for name in ("tiny", "base", "my_<b>&")]
    return (
        MenuItem(status, enabled=False),
        MenuItem(),
        MenuItem("Model", children=tuple(models)),
        MenuItem("Pause", app.action("pause")),
        MenuItem("Quit", app.action("quit")),
    )


def icons_on_screen(desktop, state):
    """How many separate patches of the state's colour there are along the top of the screen."""
    path = desktop.root / "top.png"
    desktop.run("import", "-silent", "-window", "root", "-crop", "200x30+0+0", str(path))
    wanted = ImageColor.getrgb(COLOURS[state])
    image = Image.open(path).convert("RGB")

    def has_colour(x):
        pixels = (image.getpixel((x, y)) for y in range(image.height))
        return any(max(abs(a - b) for a, b in zip(pixel, wanted, strict=True)) < 24 for pixel in pixels)

    return len("".join("#" if has_colour(x) else " " for x in range(image.width)).split())


def start_xembed_tray(desktop):
    return desktop.spawn("trayer", "--edge", "top", "--align", "left", "--height", "28")


def test_the_panel_draws_each_state(desktop, panel, app):
    states = panel.watch_states()
    for state in COLOURS:
        app.show(state)
        wait_until(lambda state=state: icons_on_screen(desktop, state), f"the {state} icon")
    wait_until(lambda: states == list(COLOURS), lambda: f"all states in {states}")


def test_the_menu_runs_what_the_user_chooses(panel, app):
    app.show(menu=menu(app))
    panel.choose("Model", "my_")
    panel.choose("Quit")
    wait_until(lambda: app.happened == ["my_<b>&", "quit"], lambda: app.happened)
    assert [item["toggle-state"] for item in panel.menu("Model")] == [0, 1, 0]


def test_a_click_works_after_the_open_menu_was_rebuilt(panel, app):
    app.show(menu=menu(app))
    panel.open_menu()
    app.show("loading", menu=menu(app, model="tiny", status="Loading"))
    wait_until(lambda: panel.icon_state() == "loading", "the new icon")
    panel.activate("Pause")
    wait_until(lambda: app.happened == ["pause"], lambda: app.happened)


def test_a_tooltip_is_not_markup(panel, app):
    app.show(tooltip="<b>a_b & 你好\0")
    assert wait_until(panel.tooltip, "the tooltip") == "&lt;b&gt;a_b &amp; 你好\ufffd"


def test_the_icon_is_there_only_between_show_and_close(panel, app):
    app.watch_session()
    assert panel.items() == []
    app.show()
    wait_until(panel.icon_state, "the icon")
    app.do(app.backends.tray.close)
    wait_until(lambda: panel.items() == [], "the icon to go")


def test_the_icon_follows_a_late_panel_a_restarted_panel_and_a_restarted_bus(desktop, bus, app, caplog):
    app.show("active", menu=menu(app))
    wait_until(lambda: "There is no tray" in caplog.text, "the log line")
    panel = Panel(desktop)
    wait_until(lambda: panel.icon_state() == "active", "the icon in a late panel")
    panel.restart()
    wait_until(lambda: panel.icon_state() == "active", "the icon in a restarted panel")
    desktop.stop(bus)
    desktop.start_bus()
    panel.restart()
    panel.choose("Pause")
    wait_until(lambda: app.happened == ["pause"], "the click")
    assert len(panel.items()) == 1


class Watcher(StandIn):
    """Has no host when first asked. If `host_comes`, one registers at that moment."""

    def __init__(self, desktop, host_comes):
        self.had_host_for_item = []
        self._host_comes = host_comes
        self._answers = []
        super().__init__(desktop.env["DBUS_SESSION_BUS_ADDRESS"], WATCHER.bus_name)

    def Get(self, _interface, _name):
        if self._host_comes and not self._answers:
            self.emit(WATCHER.object_path, WATCHER.interface, "StatusNotifierHostRegistered")
        self._answers.append(self._host_comes and bool(self._answers))
        return "v", (("b", self._answers[-1]),)

    def RegisterStatusNotifierItem(self, _name):
        self.had_host_for_item.append(self._answers[-1])
        return ()


@pytest.mark.parametrize("host_comes", [True, False])
def test_the_item_waits_for_a_starting_host_but_not_for_ever(desktop, app, host_comes):
    desktop.start_bus()
    watcher = Watcher(desktop, host_comes)
    app.show()
    assert wait_until(lambda: watcher.had_host_for_item, "the item") == [host_comes]
    watcher.stop()


def test_with_no_bus_and_no_display_each_lack_is_logged_once(app, caplog):
    app.show()
    wait_until(lambda: "There is no tray" in caplog.text, "the log line")
    for state in COLOURS:
        app.show(state)
        app.do(app.backends.session_bus.settled)
    assert len(caplog.messages) == 2


def test_an_xembed_tray_gets_an_icon_that_can_be_clicked(desktop, bus, app):
    app.show("recording", tooltip="Recording… 你好")
    for _ in ("late", "restarted"):
        tray = start_xembed_tray(desktop)
        wait_until(lambda: icons_on_screen(desktop, "recording") == 1, "the icon")
        app.show("error", tooltip="Да")
        wait_until(lambda: icons_on_screen(desktop, "error") == 1, "the new icon")
        app.happened.clear()
        desktop.run("xdotool", "mousemove", *ICON_AT, "click", "1")
        wait_until(lambda: app.happened == ["click"], lambda: app.happened)
        desktop.stop(tray)
        wait_until(lambda: not desktop.succeeds("xdotool", "search", "--class", "saykey"), "no stray window")
        app.show("recording")


def test_a_panel_that_replaces_an_xembed_tray_shows_one_icon(desktop, bus, app):
    tray = start_xembed_tray(desktop)
    app.show("recording")
    wait_until(lambda: icons_on_screen(desktop, "recording"), "the XEmbed icon")
    desktop.stop(tray)
    panel = Panel(desktop)
    wait_until(panel.icon_state, "the item")
    assert not desktop.succeeds("xdotool", "search", "--class", "saykey")
    assert wait_until(lambda: icons_on_screen(desktop, "recording"), "the icon") == 1


def test_a_frozen_bus_does_not_hold_up_showing_or_closing(desktop, bus, panel, app):
    app.show()
    wait_until(panel.icon_state, "the icon")
    bus.send_signal(signal.SIGSTOP)
    app.show("error")
    app.do(app.backends.close)
    bus.send_signal(signal.SIGCONT)
    wait_until(lambda: panel.items() == [], "the icon to go")


def test_a_process_with_a_tray_icon_holds_neither_pillow_nor_pystray(desktop, panel):
    script = """
import asyncio, sys
from saykey.desktop.linux.freedesktop.backends import FreedesktopBackends
from saykey.desktop.interfaces import MenuItem, TrayView

async def main():
    done = asyncio.Event()
    backends = FreedesktopBackends()
    backends.tray.show(TrayView("sleep", "", (MenuItem("Quit", done.set),), done.set))
    await done.wait()
    await backends.close()
    print(sorted({"PIL", "pystray"} & set(sys.modules)))

asyncio.run(main())
"""
    process = desktop.spawn(sys.executable, "-c", script)
    panel.choose("Quit")
    assert process.wait(30) == 0
    assert process.log.read_text() == "[]\n"
