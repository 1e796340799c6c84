"""install.sh for real: Debian's Python, PyPI, the model hub, and a user who is not root."""

import json
import re

import psutil
import pytest

from tests.install.support import SAMPLE_WORDS, OrdinaryDesktop, copy_source
from tests.rig.apps import open_xterm
from tests.rig.desktop import wait_until
from tests.rig.keyboard import Keyboard
from tests.rig.speech import sound, words
from tests.rig.user import play

# Not Saykey's: caches that the libraries share with other programs, and the test desktop's own files.
OTHERS = (".cache/pip", ".cache/huggingface", ".cache/openbox", ".cache/fontconfig", ".config/pulse")


@pytest.fixture
def desktop():
    with OrdinaryDesktop() as desktop:
        desktop.source = copy_source(desktop.root / "my downloads/saykey")
        desktop.saykey = str(desktop.home / ".local/bin/saykey")
        yield desktop
        # It is in a session of its own, so the desktop's end does not reach it.
        desktop.run("sh", "-c", '"$0" quit', desktop.saykey, check=False)


def install(desktop, *options):
    return desktop.run(str(desktop.source / "installers/install.sh"), *options, timeout=500).stdout


def status(desktop):
    return json.loads(desktop.run(desktop.saykey, "status", "--json").stdout)


def files_in(home):
    names = (str(path.relative_to(home)) for path in home.rglob("*") if path.is_file() or path.is_symlink())
    return {name for name in names if not name.startswith(OTHERS)}


def change_version(source, version):
    project = source / "pyproject.toml"
    head, _, rest = project.read_text().partition('\nversion = "')
    project.write_text(f'{head}\nversion = "{version}"\n{rest.partition(chr(10))[2]}')


@pytest.mark.timeout(900)
def test_a_new_user_installs_upgrades_dictates_and_uninstalls(desktop):
    home, saykey = desktop.home, desktop.saykey
    assert not list(home.iterdir())

    printed = install(desktop, "--model", "tiny")
    assert "no desktop" in printed and "root" not in printed
    (line,) = [line for line in printed.splitlines() if " transcribe /" in line.replace("'", "")]
    assert SAMPLE_WORDS in " ".join(words(desktop.run("sh", "-c", line).stdout))
    assert {
        ".config/autostart/io.github.saykey.Saykey.desktop",
        ".config/fish/completions/saykey.fish",
        ".local/share/applications/io.github.saykey.Saykey.desktop",
        ".local/share/bash-completion/completions/saykey",
        ".local/share/icons/hicolor/48x48/apps/io.github.saykey.Saykey.png",
        ".local/share/zsh/site-functions/_saykey",
    } <= files_in(home)

    desktop.start_x()
    desktop.start_bus()
    desktop.start_sound()
    keyboard, window = Keyboard(desktop), open_xterm(desktop)
    desktop.run(saykey, "config", "set", "hotkey.key", "f9")
    desktop.run(saykey, "service", "start")
    old_daemon = status(desktop)["pid"]
    settings, weights = (
        home / ".config/saykey/config.toml",
        home / ".local/share/saykey/models/tiny/model.bin",
    )
    before = settings.read_text(), weights.stat().st_mtime_ns
    change_version(desktop.source, "99.0")

    assert re.search("hotkey +f9", install(desktop))
    assert desktop.run(saykey, "--version").stdout.split()[-1] == "99.0"
    assert (settings.read_text(), weights.stat().st_mtime_ns) == before
    assert status(desktop)["pid"] != old_daemon
    wait_until(lambda: not status(desktop)["preparing"], "the model", timeout=120, interval=0.5)
    keyboard.down("f9")
    wait_until(lambda: status(desktop)["state"] == "recording", "the recording")
    play(desktop, sound("report")).wait(60)
    keyboard.up("f9")
    keyboard.close()
    wait_until(lambda: "report" in words(window.text), lambda: repr(window.text), 60)

    desktop.run(saykey, "service", "uninstall")
    install(desktop)
    assert not (home / ".config/autostart/io.github.saykey.Saykey.desktop").exists(), "switched back on"
    desktop.run(saykey, "service", "install")
    daemon = psutil.Process(status(desktop)["pid"])

    install(desktop, "--uninstall")
    wait_until(lambda: has_ended(daemon), "the daemon's end")
    assert weights.exists() and settings.read_text() == before[0]
    kept = (".config/saykey/", ".local/share/saykey/", ".cache/saykey/")
    assert {name for name in files_in(home) if not name.startswith(kept)} == set()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
