"""Headless GNOME Shell with its real portals, applications on it, and the user's hands."""

import contextlib
import json
import sys

from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from saykey.desktop.linux.freedesktop.keys import codes_of
from tests.rig import accessibility, apps
from tests.rig.desktop import wait_until
from tests.rig.sway import TERMINAL_SCRIPT

MUTTER = "org.gnome.Mutter.RemoteDesktop"
SHELL = DBusAddress("/org/gnome/Shell", "org.gnome.Shell", "org.gnome.Shell")
WINDOWS = "global.get_window_actors().map(actor => actor.meta_window)"
BUTTON_LEFT = 0x110
CONSENT = "Remote desktop"


class Gnome:
    """It starts both buses. The Shell's unsafe mode lets the test ask it about windows."""

    def __init__(self, desktop):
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
        options = ("--headless", "--wayland", "--no-x11", "--unsafe-mode", "--virtual-monitor", "900x600")
        self.process = desktop.spawn("gnome-shell", *options)
        wait_until(self._has_started, lambda: f"GNOME Shell: {self.process.log.read_text()}", timeout=90)
        self.evaluate("Main.overview.hide()")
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

    def start_media_keys(self):
        """The service that runs custom shortcuts."""
        self.desktop.spawn("/usr/libexec/gsd-media-keys")
        has_owner = message_bus.NameHasOwner("org.gnome.SettingsDaemon.MediaKeys")
        wait_until(lambda: self._bus.send_and_get_reply(has_owner).body[0], "the media keys service")

    def tap(self, keys):
        codes = [min(codes_of(name)) for name in keys.split("+")]
        for code, down in [(code, True) for code in codes] + [(code, False) for code in reversed(codes)]:
            self._call(self._hands, "NotifyKeyboardKeycode", "ub", code, down)

    def click(self, x, y):
        # From the bottom right corner, as the top left one opens the overview.
        self._call(self._hands, "NotifyPointerMotionRelative", "dd", 9999, 9999)
        self._call(self._hands, "NotifyPointerMotionRelative", "dd", x - 899, y - 599)
        for down in (True, False):
            self._call(self._hands, "NotifyPointerButton", "ib", BUTTON_LEFT, down)

    def answer_consent(self, allow):
        """Switch on "Allow remote interaction" and click Share, or click Cancel."""
        box = "global.display.focus_window?.get_frame_rect() ?? {x: 0, y: 0, width: 0}"
        frame = f"(box => [box.x, box.x + box.width, box.y])({box})"

        def is_closed():
            return CONSENT not in self.evaluate(f"{WINDOWS}.map(window => window.title)")

        def answered():
            # Until the dialog has been drawn its place is not final, and a click is lost.
            left, right, top = json.loads(self.evaluate(frame))
            if self.focused() == CONSENT and right > left:
                for x, y in [(right - 70, 74), (right - 47, 23)] if allow else [(left + 50, 23)]:
                    self.click(x, top + y)
            with contextlib.suppress(TimeoutError):
                return wait_until(is_closed, "the dialog to close", timeout=2)
            self._activate(CONSENT)
            return False

        self.focus(CONSENT)
        wait_until(answered, "the dialog to be answered")

    def focused(self):
        return self.evaluate("global.display.focus_window?.title ?? ''").strip('"')

    def screenshot(self, path):
        shots = DBusAddress(
            "/org/gnome/Shell/Screenshot", "org.gnome.Shell.Screenshot", "org.gnome.Shell.Screenshot"
        )
        self._call(shots, "Screenshot", "bbs", False, False, str(path))

    def _activate(self, title):
        window = f"{WINDOWS}.find(each => each.title?.startsWith('{title}'))"
        self.evaluate(f"{window}?.activate(global.get_current_time())")

    def focus(self, title):
        def focused():
            self._activate(title)
            return self.focused().startswith(title)

        wait_until(
            focused, lambda: f"{title} among {self.evaluate(WINDOWS + '.map(w => w.title)')}", timeout=60
        )

    def open(self, kind):
        """ "terminal", "foot" or "gtk", once it has the focus."""
        title = apps._title(kind)
        output = self.desktop.root / title
        if kind == "gtk":
            process = self.desktop.spawn(
                sys.executable, "-I", str(apps.HERE / "gtk_app.py"), title, str(output)
            )
        else:
            terminal = ("foot",) if kind == "foot" else ("gnome-terminal", "--wait")
            command = (*terminal, "--title", title, "--", "sh", "-c", TERMINAL_SCRIPT, str(output))
            process = self.desktop.spawn(*command)
            wait_until(output.exists, lambda: f"the terminal's shell: {process.log.read_text()}", timeout=60)
        return App(self, title, process).focus()


class App(apps.App):
    def __init__(self, gnome, title, process):
        self._gnome, self._desktop, self.title = gnome, gnome.desktop, title
        self._output = gnome.desktop.root / title
        self.process = process

    def focus(self):
        self._gnome.focus(self.title)
        return self
