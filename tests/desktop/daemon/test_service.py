"""The daemon as a service: on a real notification socket, and started before its desktop."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop, wait_until
from tests.rig.speech import SAYKEY, install_model


class Manager:
    """Starts the daemon as systemd would, and hears what it reports."""

    def __init__(self, saykey, address=None):
        self.saykey = saykey
        self._address = address or str(saykey.desktop.runtime / "notify")
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind(self._address.replace("@", "\0"))
        self._socket.settimeout(60)

    def start(self, **variables):
        variables |= self.saykey.env | {"NOTIFY_SOCKET": self._address}
        self.saykey.process = self.saykey.desktop.spawn(SAYKEY, "service", "run", env=variables)
        return self.saykey.process

    def hears(self):
        return self._socket.recv(4096).decode()

    def imports_environment(self, **variables):
        (self.saykey.desktop.root / "environment").write_text(
            "".join(f"{name}={value}\n" for name, value in variables.items())
        )

    def answers_systemctl(self):
        desktop = self.saykey.desktop
        (desktop.root / "systemctl").write_text(f'#!/bin/sh\ncat "{desktop.root}/environment"\n')
        (desktop.root / "systemctl").chmod(0o755)
        desktop.env["PATH"] = f"{desktop.root}:{desktop.env['PATH']}"


def with_model(saykey):
    install_model("base")
    saykey.configure('model = "base"')
    return saykey


def answers(saykey, **wanted):
    """The socket is made anew when the display comes."""

    def status():
        with suppress(OSError, ValueError):
            return wanted.items() <= (found := saykey.status()).items() and found

    return wait_until(status, lambda: saykey.log, timeout=120)


@pytest.fixture
def bare():
    """No display, bus, sound server or model."""
    with Desktop() as desktop:
        yield Saykey(desktop)


def test_login_is_not_delayed_by_a_missing_display_sound_server_or_model(bare):
    bare.env = {}
    manager = Manager(bare, f"@{bare.desktop.root}")
    daemon = manager.start()
    assert manager.hears() == "READY=1"
    wait_until(lambda: "waiting for the display" in bare.log, lambda: bare.log)
    assert daemon.poll() is None
    # Between its questions to systemctl, it has no child: no worker and no download.
    wait_until(lambda: not psutil.Process(daemon.pid).children(), "it to be alone")
    answers(bare, pid=daemon.pid)
    assert "waiting for a display" in bare.cli("status").stdout
    bare.cli("quit")
    assert daemon.wait(30) == 0


def test_one_that_waits_for_a_display_keeps_no_other_from_starting(user):
    waiting = Manager(with_model(user.saykey)).start(DISPLAY="")
    answers(user.saykey, pid=waiting.pid)
    assert user.saykey.start(settled=False).status()["desktop"]
    assert waiting.poll() is None


def test_started_before_its_display_it_takes_that_from_systemd_and_dictates(user):
    manager = Manager(with_model(user.saykey))
    manager.answers_systemctl()
    manager.imports_environment(WAYLAND_DISPLAY="left-from-the-last-login")
    daemon = manager.start(DISPLAY="", WATCHDOG_USEC="200000", JOURNAL_STREAM="1:1")
    assert [manager.hears() for _ in range(3)] == ["READY=1", "WATCHDOG=1", "WATCHDOG=1"]
    until_stopping = ThreadPoolExecutor().submit(set, iter(manager.hears, "STOPPING=1"))
    assert "waiting for a display" in answers(user.saykey)["error"]
    user.saykey.configure('model = "base"\nhotkey.key = "f9"')
    user.hotkey = ["f9"]

    manager.imports_environment(
        WAYLAND_DISPLAY="left-from-the-last-login", DISPLAY=user.desktop.env["DISPLAY"]
    )
    answers(user.saykey, desktop=True, preparing=False)
    user.dictates("report")
    user.sees("report")
    worker = psutil.Process(user.saykey.status()["worker_pid"])
    assert not {"NOTIFY_SOCKET", "WATCHDOG_USEC"} & set(worker.environ())

    daemon.terminate()
    assert daemon.wait(60) == 0
    assert until_stopping.result() == {"WATCHDOG=1"}


def test_bad_settings_end_it_with_the_status_that_is_not_restarted_and_a_notice(user):
    user.saykey.configure("language = 'frenh'")
    assert Manager(user.saykey).start().wait(60) == 78
    assert "line 1" in user.is_told("Saykey is not running")


def test_install_starts_one_daemon_however_it_is_asked_again(user):
    saykey = with_model(user.saykey)
    try:
        saykey.cli("service", "install")
        pid = saykey.status()["pid"]
        for again in ("install", "start", "run", "status"):
            assert f"process {pid}" in saykey.cli("service", again).stdout
        manager = Manager(saykey)
        assert manager.start().wait(60) == 0 and manager.hears() == "READY=1"
        assert saykey.status()["pid"] == pid
    finally:
        saykey.cli("service", "uninstall")
    assert saykey.cli("status", check=False).returncode == 3


def test_a_start_that_fails_says_why(user):
    user.saykey.start("--hotkey", "f9", settled=False)
    elsewhere = user.desktop.root / "other"
    elsewhere.mkdir(mode=0o700)
    user.saykey.configure('model = "base"\nhotkey.key = "f9"')
    variables = user.saykey.env | {"XDG_RUNTIME_DIR": str(elsewhere), "XDG_CACHE_HOME": str(elsewhere)}
    failure = user.desktop.run(SAYKEY, "service", "start", env=variables, check=False)
    assert failure.returncode == 1
    assert "f9" in failure.stderr.casefold() and f"{elsewhere}/saykey/saykey.log" in failure.stderr


def test_waybar_gets_a_line_at_each_change_and_off_at_the_end(user):
    user.saykey.start()
    module = user.desktop.spawn(SAYKEY, "status", "--follow", "--waybar", stdout=subprocess.PIPE)
    classes = (json.loads(line)["class"] for line in module.stdout)
    next(classes)
    user.saykey.ask("pause")
    assert "paused" in classes
    user.saykey.ask("quit")
    assert list(classes)[-1] == "off"
    module.stdout.close()
