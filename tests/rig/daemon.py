"""The real daemon on a test desktop, driven from outside."""

import contextlib
import json
import shutil
import socket
import sys
import threading
import time

import psutil

from tests.rig.desktop import wait_until
from tests.rig.speech import SAYKEY, STORE, install_model

# Settings under which xterm gets capitals and full stops, as an editor does.
AS_PROSE = 'apps = [{ match = "*", style = "prose" }]\n'


class Saykey:
    def __init__(self, desktop):
        self.desktop = desktop
        self.program = SAYKEY
        self.socket_path = desktop.runtime / "saykey/control.sock"
        self.config = desktop.home / ".config/saykey/config.toml"
        self.env = dict(STORE)
        self.process = None

    def configure(self, text):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(text)

    def install_launcher(self):
        """Portals take Saykey's word for its name only if it has one."""
        write = "from saykey.desktop.system import system\nfor path, make in system.launcher_files().items():"
        write += " path.parent.mkdir(parents=True, exist_ok=True); path.write_bytes(make())"
        self.desktop.run(sys.executable, "-c", write)

    def with_own_store(self, *models):
        """For tests that change what is stored. Returns the folder of the models."""
        data = self.desktop.root / "data"
        for name in models:
            shutil.copytree(folder := install_model(name), data / "saykey/models" / folder.name)
        self.env |= {"XDG_DATA_HOME": str(data), "XDG_CACHE_HOME": str(self.desktop.root / "cache")}
        return data / "saykey/models"

    def start(self, *flags, settings="", model="base", settled=True, wrapper=()):
        """`settings` is TOML. With `model=None`, the config file is left as it is."""
        if model:
            install_model(model)
            self.configure(f'model = "{model}"\n{settings}')
        self.process = self.desktop.spawn(*wrapper, self.program, "run", *flags, env=self.env)
        wait_until(self._answers, lambda: f"the daemon: {self.log}")
        if settled:
            self.wait_for(preparing=False, timeout=120)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log
        with contextlib.suppress(OSError, ValueError):
            return self.status()["pid"] == self.process.pid

    @property
    def log(self):
        return self.process.log.read_text()

    def processes(self):
        daemon = psutil.Process(self.process.pid)
        return [daemon, *daemon.children(recursive=True)]

    def cli(self, *arguments, check=True):
        return self.desktop.run(self.program, *map(str, arguments), check=check, env=self.env)

    def connect(self):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(60)
        try:
            connection.connect(str(self.socket_path))
        except OSError:
            connection.close()
            raise
        return connection

    def ask(self, command, **arguments):
        with self.connect() as connection, connection.makefile("rb") as replies:
            connection.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
            return json.loads(replies.readline())

    def status(self):
        return self.ask("status")

    def wait_for(self, timeout=60, **wanted):
        def reached():
            status = self.status()
            return wanted.items() <= status.items() and status

        return wait_until(reached, lambda: f"{wanted} in {self.status()}\n{self.log}", timeout)

    def follow(self, text=False):
        return Follower(self.connect(), {"command": "follow", "text": text})

    def meter(self):
        return Follower(self.connect(), {"command": "meter"})


class Follower:
    """`events` grows with what the daemon sends, each with the monotonic time it came `at`."""

    def __init__(self, connection, request):
        self.events = []
        self._connection = connection
        connection.settimeout(None)
        connection.sendall(json.dumps(request).encode() + b"\n")
        threading.Thread(target=self._read, daemon=True).start()
        wait_until(lambda: self.events, "the first event")

    def _read(self):
        with self._connection, self._connection.makefile("rb") as lines, contextlib.suppress(OSError):
            for line in lines:
                if "type" in (event := json.loads(line)):
                    self.events.append(event | {"at": time.monotonic()})

    def values(self, kind, key):
        return [event[key] for event in self.events if event["type"] == kind]

    def close(self):
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)
