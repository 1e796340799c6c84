"""Real applications to type into. Each opener returns once its window has the focus."""

import itertools
import json
import select
import subprocess
import sys
from pathlib import Path

from tests.rig.desktop import wait_until

HERE = Path(__file__).parent
_numbers = itertools.count()


class App:
    def __init__(self, desktop, title, process):
        self._desktop = desktop
        self._output = desktop.root / title
        self.process = process
        search = ("xdotool", "search", "--onlyvisible", "--name", title)
        found = wait_until(
            lambda: desktop.run(*search, check=False).stdout.split(),
            lambda: f"the window {title}: {process.log.read_text()}",
            timeout=90,
        )
        self.window = int(found[0])

    @property
    def text(self):
        """All that has arrived so far."""
        try:
            return self._output.read_bytes().decode(errors="replace")
        except FileNotFoundError:
            return ""

    def focus(self):
        def focused():
            self._desktop.run("xdotool", "windowactivate", str(self.window))
            return self._desktop.run("xdotool", "getwindowfocus", check=False).stdout == f"{self.window}\n"

        wait_until(focused, "the focus")
        return self

    def close(self):
        self._desktop.stop(self.process)


class Chromium(App):
    """Read through the DevTools protocol, on a pipe. It doesn't answer while it waits for a paste."""

    _session = None

    @property
    def text(self):
        return self._evaluate("document.querySelector('textarea').value")

    def focus(self):
        super().focus()
        ready = "document.hasFocus() && document.activeElement.tagName == 'TEXTAREA'"
        wait_until(lambda: self._evaluate(ready), "the focus in the page")
        return self

    def close(self):
        super().close()
        self.process.stdin.close()
        self.process.stdout.close()

    def _evaluate(self, expression):
        if not self._session:
            targets = self._call("Target.getTargets")["targetInfos"]
            page = next(target["targetId"] for target in targets if target["url"].startswith("file:"))
            self._session = self._call("Target.attachToTarget", targetId=page, flatten=True)["sessionId"]
        return self._call("Runtime.evaluate", expression=expression)["result"].get("value")

    def _call(self, method, **params):
        call = {"id": next(_numbers), "method": method, "params": params}
        if self._session:
            call["sessionId"] = self._session
        self.process.stdin.write(json.dumps(call).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            message = bytearray()
            while not message.endswith(b"\0"):
                if not select.select([self.process.stdout], [], [], 30)[0]:
                    raise TimeoutError(f"Chromium did not answer {method}")
                if not (piece := self.process.stdout.read(1)):
                    raise EOFError("Chromium has ended")
                message += piece
            if (answer := json.loads(message[:-1])).get("id") == call["id"]:
                return answer["result"]


def _title(kind):
    return f"{kind}-{next(_numbers)}-target"


def open_xterm(desktop):
    """Control keys arrive as characters: Ctrl+C is "\\x03" and Escape is "\\x1b"."""
    title = _title("xterm")
    output = desktop.root / title
    script = 'stty -icanon -isig -ixon -iexten; exec cat >"$0"'
    process = desktop.spawn("xterm", "-u8", "-T", title, "-e", "sh", "-c", script, str(output))
    wait_until(output.exists, "the terminal's shell")
    return App(desktop, title, process).focus()


def open_gtk(desktop):
    return _open_script(desktop, sys.executable, "gtk")


def open_tk(desktop):
    return _open_script(desktop, "/usr/bin/python3", "tk")


def _open_script(desktop, python, kind):
    title = _title(kind)
    process = desktop.spawn(python, "-I", str(HERE / f"{kind}_app.py"), title, str(desktop.root / title))
    return App(desktop, title, process).focus()


def open_chromium(desktop):
    title = _title("chromium")
    page = desktop.root / f"{title}.html"
    page.write_text(f"<title>{title}</title><textarea autofocus spellcheck=false cols=60 rows=8></textarea>")
    options = (
        *("--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-dev-shm-usage"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"),
        *("--password-store=basic", "--ozone-platform=x11", "--window-size=700,400"),
        *("--remote-debugging-pipe", f"--user-data-dir={desktop.root / title}-profile"),
    )
    # The DevTools pipe is descriptors 3 and 4.
    command = ("sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *options, page.as_uri())
    process = desktop.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    return Chromium(desktop, title, process).focus()
