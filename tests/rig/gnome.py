"""Headless GNOME Shell with its real portals, applications on it, and the user's hands."""

import contextlib
import json

import psutil
from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from tests.rig import accessibility
from tests.rig.compositor import Compositor
from tests.rig.desktop import wait_until

MUTTER = "org.gnome.Mutter.RemoteDesktop"
SHELL = DBusAddress("/org/gnome/Shell", "org.gnome.Shell", "org.gnome.Shell")
WINDOWS = "global.get_window_actors().map(actor => actor.meta_window)"
BUTTON_LEFT = 0x110
CONSENT, SHORTCUTS = "Remote desktop", "Add keyboard shortcuts"


class Gnome(Compositor):
    """It starts both buses. The Shell's unsafe mode lets the test ask it about windows."""

    terminal = ("gnome-terminal", "--wait", "--title", "{title}", "--")

    def __init__(self, desktop, xwayland=False):
        self.desktop = desktop
        desktop.env |= {
            "XDG_CURRENT_DESKTOP": "GNOME", "XDG_SESSION_TYPE": "wayland", "WAYLAND_DISPLAY": "wayland-0",
            "LP_NUM_THREADS": "1", "GSK_RENDERER": "cairo",
        }  # fmt: skip
        accessibility.allow(desktop)
        desktop.start_bus()
        desktop.start_bus("system-bus")
        accessibility.start(desktop)
        self._bus = open_dbus_connection(desktop.env["DBUS_SESSION_BUS_ADDRESS"])
        desktop.run("gsettings", "set", "org.gnome.desktop.interface", "enable-animations", "false")
        desktop.run("gsettings", "set", "org.gnome.shell", "welcome-dialog-last-shown-version", "'999'")
        desktop.spawn("pipewire")
        options = ("--headless", "--wayland", "--unsafe-mode", "--virtual-monitor", "900x600")
        self.process = desktop.spawn("gnome-shell", *options, *([] if xwayland else ["--no-x11"]))
        wait_until(self._has_started, lambda: f"GNOME Shell: {self.process.log.read_text()}", timeout=90)
        self.evaluate("Main.overview.hide()")
        for name in ("DISPLAY", "XAUTHORITY") if xwayland else ():
            desktop.env[name] = json.loads(self.evaluate(f"imports.gi.GLib.getenv('{name}')"))
        manager = DBusAddress("/org/gnome/Mutter/RemoteDesktop", MUTTER, MUTTER)
        self._hands = DBusAddress(self._call(manager, "CreateSession")[0], MUTTER, f"{MUTTER}.Session")
        self._call(self._hands, "Start")
        # The seat has no keyboard or pointer until now.
        self.tap("shift_l")
        self._call(self._hands, "NotifyPointerMotionRelative", "dd", 9999, 9999)
        wait_until(lambda: self.evaluate("Main.overview.visible") == "false", "the overview to close")

    def close(self):
        self._bus.close()

    def _has_started(self):
        with contextlib.suppress(DBusErrorResponse):
            return self.evaluate("Main.layoutManager._startingUp") == "false"

    def _call(self, address, method, signature=None, *arguments):
        call = new_method_call(address, method, signature, arguments)
        return unwrap_msg(self._bus.send_and_get_reply(call, timeout=60))

    def evaluate(self, script):
        """The result, as JSON."""
        return self._call(SHELL, "Eval", "s", script)[1]

    def owner_of(self, name):
        (pid,) = unwrap_msg(self._bus.send_and_get_reply(message_bus.GetConnectionUnixProcessID(name)))
        return psutil.Process(pid)

    def start_media_keys(self):
        """The service that runs custom shortcuts."""
        self.desktop.spawn("/usr/libexec/gsd-media-keys")
        has_owner = message_bus.NameHasOwner("org.gnome.SettingsDaemon.MediaKeys")
        wait_until(lambda: self._bus.send_and_get_reply(has_owner).body[0], "the media keys service")

    def _key(self, code, down):
        self._call(self._hands, "NotifyKeyboardKeycode", "ub", code, down)

    def click(self, x, y):
        # From the bottom right corner, as the top left one opens the overview.
        self._call(self._hands, "NotifyPointerMotionRelative", "dd", 9999, 9999)
        self._call(self._hands, "NotifyPointerMotionRelative", "dd", x - 899, y - 599)
        for down in (True, False):
            self._call(self._hands, "NotifyPointerButton", "ib", BUTTON_LEFT, down)

    def answer_consent(self, allow):
        """Switch on "Allow remote interaction" and click Share, or click Cancel."""
        can_remember = int(self.desktop.run("gnome-shell", "--version").stdout.split()[-1].split(".")[0]) > 44
        self._answer(CONSENT, [(-80, 156 if can_remember else 74), (-47, 23)] if allow else [(50, 23)])

    def answer_shortcuts(self, allow):
        self._answer(SHORTCUTS, [(-47, 23)] if allow else [(50, 23)])

    def _answer(self, title, places):
        """Each place is from the dialog's top left corner, or from its top right one if x is negative."""
        box = "global.display.focus_window?.get_frame_rect() ?? {x: 0, y: 0, width: 0}"
        frame = f"(box => [box.x, box.x + box.width, box.y])({box})"

        def is_closed():
            return not any(each.casefold() == title.casefold() for each in self.titles())

        def answered():
            # Until the dialog has been drawn its place is not final, and a click is lost.
            left, right, top = json.loads(self.evaluate(frame))
            if self.focused().casefold() == title.casefold() and right > left:
                for x, y in places:
                    self.click(x + (right if x < 0 else left), top + y)
            with contextlib.suppress(TimeoutError):
                return wait_until(is_closed, "the dialog to close", timeout=2)
            # The lost click may have raised another window, which would get the focus afterwards.
            self.evaluate("global.behind?.activate(global.get_current_time())")
            self._activate(title)
            return False

        self.focus(title)
        self.evaluate("void (global.behind = global.display.get_tab_list(0, null)[1])")
        wait_until(answered, "the dialog to be answered")

    def titles(self):
        return json.loads(self.evaluate(f"{WINDOWS}.map(window => window.title ?? '')"))

    def focused(self):
        return json.loads(self.evaluate("global.display.focus_window?.title ?? ''"))

    def focused_pid(self):
        return int(self.evaluate("global.display.focus_window.get_pid()"))

    def count_focus_changes(self):
        self.evaluate(
            "global.changes = 0; global.display.connect('notify::focus-window', () => global.changes++)"
        )

    def focus_changes(self):
        return int(self.evaluate("global.changes"))

    def keep_above(self):
        self.evaluate("global.display.focus_window.make_above()")

    def screenshot(self, path):
        shots = DBusAddress(
            "/org/gnome/Shell/Screenshot", "org.gnome.Shell.Screenshot", "org.gnome.Shell.Screenshot"
        )
        self._call(shots, "Screenshot", "bbs", False, False, str(path))

    def _activate(self, title):
        window = f"{WINDOWS}.find(each => each.title?.toLowerCase().startsWith('{title.lower()}'))"
        self.evaluate(f"{window}?.activate(global.get_current_time())")
