"""Real applications on the accessibility bus, whose text and caret a test sets and reads back.

    accessibility.start(desktop)               # once the session bus runs
    accessibility.switch_on(desktop)           # for browsers and Qt
    editor = open_editor(desktop, "gtk3")      # or any of KINDS
    editor.show("Meet on [Monday] at noon.")   # [...] is the selection, and ^ the caret
    editor.text

They are driven from inside, not through the accessibility bus, so they don't share Saykey's mistakes.
"""

import json
import queue
import re
import select
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

from websockets.sync.server import serve

from tests.rig import apps
from tests.rig.desktop import wait_until

HERE = Path(__file__).parent
# The widgets of each. "text" has several lines, and "rich" has a paragraph for each line.
KINDS = {
    "gtk3": ("text", "line", "password", "hidden", "button", "terminal"),
    "gtk4": ("text", "line", "password", "hidden", "button"),
    "qt5": ("text", "line", "password", "button"),
    "qt6": ("text", "line", "password", "button"),
    "chromium": ("text", "line", "password", "button", "rich"),
    "firefox": ("text", "line", "password", "button", "rich"),
    "libreoffice": ("rich",),
}
FIREFOX_PREFERENCES = {
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.policy.dataSubmissionEnabled": False,
    "termsofuse.bypassNotification": True,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}


class Editor:
    def __init__(self, desktop, kind, compositor):
        self.kind, self.title, self.widgets = kind, apps._title(kind), KINDS[kind]
        self._desktop, self._compositor = desktop, compositor
        self._closing = ExitStack()
        self.process = self._start()
        self._closing.callback(desktop.stop, self.process)

    def show(self, marked, widget=None):
        """Gives the focus to a widget, the first by default, with this text. "rich" takes tags too."""
        before, selected, after = re.fullmatch(r"(?s)(.*?)(?:\^|\[(.*)\]|$)(.*)", marked).groups("")
        self.focus()
        self._ask("show", widget or self.widgets[0], before, selected, after)
        return self

    @property
    def text(self):
        """Of the widget that was last shown."""
        return self._ask("text")

    @property
    def is_active(self):
        return self._ask("is_active")

    def focus(self):
        if self._compositor:
            self._compositor.focus(self.title)
        else:
            apps.App(self._desktop, self.title, self.process).focus()
        wait_until(lambda: self.is_active, f"{self.kind} to know that it has the focus")
        return self

    def close(self):
        self._closing.close()

    def _ask(self, *request):
        return json.loads(self._exchange(json.dumps(request)))


class _Script(Editor):
    """Runs on the system's Python, which has the toolkits. It answers each line with a line."""

    def _start(self):
        script = HERE / f"{self.kind.rstrip('3456')}_editor.py"
        command = ("/usr/bin/python3", "-B", "-E", str(script), self.title, self.kind[-1])
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        process = self._desktop.spawn(*command, env={"GSK_RENDERER": "cairo"}, **pipes)
        self._closing.enter_context(process.stdin)
        self._closing.enter_context(process.stdout)
        return process

    def _exchange(self, request):
        self.process.stdin.write(request.encode() + b"\n")
        answer = select.select([self.process.stdout], [], [], 60)[0] and self.process.stdout.readline()
        assert answer, self.process.log.read_text()
        return answer


class _Browser(Editor):
    """Its page answers over a WebSocket."""

    def _start(self):
        pages = queue.Queue()

        def keep(page):
            pages.put(page)
            page.recv_events_thread.join()

        server = self._closing.enter_context(serve(keep, "127.0.0.1", 0, ping_interval=None))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"{(HERE / 'page.html').as_uri()}?title={self.title}&port={server.socket.getsockname()[1]}"
        profile = self._desktop.root / f"{self.title}-profile"
        profile.mkdir()
        process = self._desktop.spawn(*self._command(profile), address)
        self._page = pages.get(timeout=120)
        return process

    def _command(self, profile):
        if self.kind == "firefox":
            lines = (f"user_pref({json.dumps(each)[1:-1]});\n" for each in FIREFOX_PREFERENCES.items())
            (profile / "user.js").write_text("".join(lines))
            return ("firefox-esr", "--no-remote", "--profile", str(profile))
        return (
            *("chromium", "--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-dev-shm-usage"),
            *("--disable-background-networking", "--no-proxy-server", "--password-store=basic"),
            *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=700,500"),
            *(f"--ozone-platform={'wayland' if self._compositor else 'x11'}", f"--user-data-dir={profile}"),
        )

    def _exchange(self, request):
        self._page.send(request)
        return self._page.recv(60)


def open_editor(desktop, kind, compositor=None):
    """On X11, or on the `Gnome` or `Sway` rig. Its first widget is empty, and has the focus."""
    return (_Browser if kind in ("chromium", "firefox") else _Script)(desktop, kind, compositor).show("")
