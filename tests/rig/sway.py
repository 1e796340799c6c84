"""Headless Sway with the shipped key bindings, applications on it, and the user's hands."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.rig import apps
from tests.rig.desktop import wait_until
from tests.rig.speech import REPOSITORY, SAYKEY

NOBODY = 65534
TERMINAL_SCRIPT = 'stty -icanon -isig -ixon -iexten; exec cat >"$0"'


class Sway:
    """Use it as a context manager inside the desktop's. Sway refuses root, so for root it runs as nobody."""

    def __init__(self, desktop):
        self.desktop = desktop
        self.folder = Path(tempfile.mkdtemp(prefix="saykey-sway-"))
        self._held = {}
        self._relay = None
        config = "xwayland disable\noutput * resolution 900x500\nswaybg_command -\n"
        config += f"exec touch {self.folder}/ready\n"
        (self.folder / "config").write_text(config + (REPOSITORY / "config/sway.conf").read_text())
        env = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
        env |= {
            "PATH": f"{self.folder}:/usr/bin:/bin",
            "XDG_RUNTIME_DIR": str(self.folder),
            "HOME": str(self.folder),
        }
        self._start_relay()
        demoted = ()
        if os.getuid() == 0:
            demoted = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
            for path in (self.folder, *self.folder.iterdir()):
                os.chown(path, NOBODY, NOBODY)
        self.process = desktop.spawn(*demoted, "sway", "-c", str(self.folder / "config"), env=env)
        wait_until((self.folder / "ready").exists, lambda: f"Sway: {self.process.log.read_text()}")
        self._ipc = next(self.folder.glob("sway-ipc.*"))
        desktop.env |= {"WAYLAND_DISPLAY": str(self.folder / "wayland-1"), "XDG_CURRENT_DESKTOP": "sway"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for keys in list(self._held):
            self.release(keys)
        self._commands.write(b"\n")
        self._relay.join()
        self._commands.close()
        self.desktop.stop(self.process)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start_relay(self):
        """Sway's `saykey` hands its arguments to the real one, run as the user who runs the daemon."""
        pipe, command = self.folder / "commands", self.folder / "saykey"
        os.mkfifo(pipe)
        command.write_text(f'#!/bin/sh\necho "$@" >{pipe}\n')
        command.chmod(0o755)
        self._commands = pipe.open("r+b", buffering=0)

        def relay():
            while arguments := self._commands.readline().decode().split():
                self.desktop.run(SAYKEY, *arguments, check=False)

        self._relay = threading.Thread(target=relay, daemon=True)
        self._relay.start()

    def start_xwayland(self):
        """Its DISPLAY. One that Sway started would admit only Sway's own user."""
        reader, writer = os.pipe()
        self.desktop.spawn("Xwayland", "-displayfd", str(writer), "-noreset", "-shm", pass_fds=[writer])
        os.close(writer)
        with os.fdopen(reader) as number:
            return f":{int(number.readline())}"

    def ask(self, *arguments):
        return self.desktop.run("swaymsg", "-r", "-s", str(self._ipc), *arguments).stdout

    def window(self, title):
        nodes = [json.loads(self.ask("-t", "get_tree"))]
        for node in nodes:
            if "pid" in node and title in (node["name"] or ""):
                return node
            nodes += node["nodes"] + node["floating_nodes"]
        return None

    def focus(self, title):
        self.ask(f"[con_id={wait_until(lambda: self.window(title), title, timeout=60)['id']}] focus")

    def hold(self, keys):
        """On a keyboard that is not Saykey's. Keys are XKB names, after wtype's modifiers: "ctrl+F9"."""
        *modifiers, key = keys.split("+")
        options = [word for name in modifiers for word in ("-M", name)]
        before = self._keyboards()
        # It waits on its standard input between the press and the release.
        self._held[keys] = self.desktop.spawn(
            "wtype", *options, "-P", key, "-", "-p", key, stdin=subprocess.PIPE
        )
        wait_until(lambda: self._keyboards() > before, "the user's keyboard")

    def release(self, keys):
        keyboard = self._held.pop(keys)
        keyboard.stdin.close()
        keyboard.wait(30)

    def tap(self, keys):
        self.hold(keys)
        self.release(keys)

    def _keyboards(self):
        return sum(each["type"] == "keyboard" for each in json.loads(self.ask("-t", "get_inputs")))

    def screenshot(self, path):
        self.desktop.run("grim", str(path))

    def open(self, kind):
        """ "foot", "gtk" or "chromium", once it has the focus."""
        title = apps._title(kind)
        output = self.desktop.root / title
        if kind == "chromium":
            return Chromium(self, title, self._start_chromium(title)).focus()
        if kind == "gtk":
            process = self.desktop.spawn(
                sys.executable, "-I", str(apps.HERE / "gtk_app.py"), title, str(output)
            )
        else:
            process = self.desktop.spawn("foot", "-T", title, "sh", "-c", TERMINAL_SCRIPT, str(output))
            wait_until(output.exists, lambda: f"the terminal's shell: {process.log.read_text()}")
        return App(self, title, process).focus()

    def _start_chromium(self, title):
        page = self.desktop.root / f"{title}.html"
        page.write_text(
            f"<title>{title}</title><textarea autofocus spellcheck=false cols=40 rows=8></textarea>"
        )
        options = (
            *("--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-dev-shm-usage"),
            *(
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--no-proxy-server",
            ),
            *("--password-store=basic", "--ozone-platform=wayland", "--remote-debugging-pipe"),
            f"--user-data-dir={self.desktop.root / title}-profile",
        )
        command = ("sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *options, page.as_uri())
        return self.desktop.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


class App(apps.App):
    def __init__(self, sway, title, process):
        self._sway, self._desktop, self._title = sway, sway.desktop, title
        self._output = sway.desktop.root / title
        self.process = process
        found = wait_until(
            lambda: process.poll() is not None or sway.window(title),
            lambda: f"{title}: {process.log.read_text()}",
            timeout=60,
        )
        assert process.poll() is None, process.log.read_text()
        self.window = found["id"]

    def focus(self):
        self._sway.ask(f"[con_id={self.window}] focus")
        return self


class Chromium(apps.Chromium, App):
    def focus(self):
        App.focus(self)
        ready = "document.activeElement.tagName == 'TEXTAREA'"
        wait_until(lambda: self._evaluate(ready), "the focus in the page")
        return self
