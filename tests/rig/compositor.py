"""What the GNOME and Plasma rigs share: the user's hands, and applications to type into."""

import sys

from saykey.desktop.linux.keys import codes_of
from tests.rig import apps
from tests.rig.desktop import wait_until
from tests.rig.sway import TERMINAL_SCRIPT


class Compositor:
    """A subclass has `terminal`, `_key`, `_activate`, `focused` and `titles`."""

    def down(self, name):
        self._key(min(codes_of(name)), True)

    def up(self, name):
        self._key(min(codes_of(name)), False)

    def hold(self, keys):
        for name in keys.lower().split("+"):
            self.down(name)

    def release(self, keys):
        for name in reversed(keys.lower().split("+")):
            self.up(name)

    def tap(self, keys):
        self.hold(keys)
        self.release(keys)

    def focus(self, title):
        def focused():
            self._activate(title)
            return self.focused().casefold().startswith(title.casefold())

        wait_until(focused, lambda: f"{title} among {self.titles()}", timeout=60, interval=0.1)

    def open(self, kind):
        """ "terminal", "foot" or "gtk", once it has the focus."""
        title = apps._title(kind)
        output = self.desktop.root / title
        if kind == "gtk":
            process = self.desktop.spawn(
                sys.executable, "-I", str(apps.HERE / "gtk_app.py"), title, str(output)
            )
        else:
            terminal = ("foot", "--title", "{title}", "--") if kind == "foot" else self.terminal
            command = (
                *(word.format(title=title) for word in terminal),
                "sh",
                "-c",
                TERMINAL_SCRIPT,
                str(output),
            )
            process = self.desktop.spawn(*command)
            wait_until(output.exists, lambda: f"the terminal's shell: {process.log.read_text()}", timeout=60)
        return App(self, title, process).focus()


class App(apps.App):
    def __init__(self, compositor, title, process):
        self._compositor, self._desktop, self.title = compositor, compositor.desktop, title
        self._output = compositor.desktop.root / title
        self.process = process

    def focus(self):
        self._compositor.focus(self.title)
        return self
