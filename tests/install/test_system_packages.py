"""install.sh's dealings with package managers and root. The managers and sudo are stand-ins."""

import shutil
import subprocess

import pytest

from tests.rig.speech import REPOSITORY

QUERIES = {"apt-get": "dpkg-query", "dnf": "rpm", "zypper": "rpm"}


class Machine:
    """Has no Python and no uv, so the installer stops after the system packages."""

    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "bin"
        self.bin.mkdir()
        for tool in ("cat", "dirname", "grep", "ln", "mkdir", "readlink", "rm"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.program("id", "echo 1000")
        self.program("uname", "echo Linux")

    def program(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def uses(self, manager, lacking="*"):
        query = f"for last; do :; done; case $last in {lacking}) exit 1;; esac; echo installed; exit"
        log = 'echo "${0##*/} $*" >> "$HOME/calls"'
        self.program(manager, f"case $1 in -T | list) {query};; esac; {log}")
        self.program("sudo", log)
        if manager in QUERIES:
            self.program(QUERIES[manager], query)

    def install(self, *options, **variables):
        environment = {"HOME": str(self.folder), "PATH": str(self.bin), **variables}
        command = (REPOSITORY / "installers/install.sh", *options)
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    @property
    def calls(self):
        calls = self.folder / "calls"
        return calls.read_text().splitlines() if calls.exists() else []


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("manager", "sound"),
    [
        ("apt-get", "libportaudio2 libasound2-plugins pulseaudio-utils"),
        ("dnf", "portaudio alsa-plugins-pulseaudio pulseaudio-utils"),
        ("pacman", "portaudio alsa-plugins libpulse"),
        ("zypper", "libportaudio2 alsa-plugins-pulse pulseaudio-utils"),
    ],
)
def test_root_is_asked_for_the_packages_alone_and_they_are_named(machine, manager, sound):
    machine.uses(manager)
    printed = machine.install().stdout
    assert all(call.startswith(f"sudo {manager} ") for call in machine.calls)
    assert machine.calls[-1].endswith(f"{sound} xdg-utils")
    assert f"needs root: {machine.calls[-1].removeprefix('sudo ')}" in printed


def test_homebrew_is_never_run_as_root(machine):
    machine.uses("brew")
    machine.program("uname", "echo Darwin")
    machine.install()
    assert machine.calls == ["brew install uv"]


@pytest.mark.parametrize("manager", ["apt-get", "dnf", "pacman", "zypper", "brew"])
def test_with_nothing_missing_root_is_not_asked_for(machine, manager):
    machine.uses(manager, lacking="nothing")
    assert "Saykey, into" in machine.install().stdout
    assert machine.calls == []


def test_wayland_adds_its_own_packages(machine):
    machine.uses("dnf", lacking="w*")
    machine.install()
    assert machine.calls == []
    machine.install(WAYLAND_DISPLAY="wayland-1")
    assert machine.calls == ["sudo dnf install -y wl-clipboard"]


@pytest.mark.parametrize("options", [(), ("--no-system-packages",)])
def test_without_root_it_goes_on_and_gives_the_command_for_an_administrator(machine, options):
    machine.uses("dnf", lacking="portaudio")
    if not options:
        (machine.bin / "sudo").unlink()
    done = machine.install(*options)
    assert "administrator run: dnf install -y portaudio\n" in done.stdout
    assert machine.calls == []
    assert "Python 3 with its venv module is needed" in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--gpu"], "no option --gpu"),
        (["--model"], "needs a name"),
        (["--purge"], "goes with --uninstall"),
        (["--uninstall"], "not installed"),
    ],
)
def test_a_wrong_option_is_refused_before_anything_is_done(machine, options, message):
    machine.uses("dnf")
    done = machine.install(*options)
    assert (done.returncode, machine.calls) == (1, [])
    assert message in done.stderr


def test_the_cuda_extra_is_kept_by_an_upgrade(machine):
    machine.program("uv", 'case $1 in pip) echo "$*" >>"$HOME/calls";; esac')
    (machine.folder / ".local/lib/saykey/venv/bin").mkdir(parents=True)
    for name in ("saykey", "python"):
        machine.program(f"../.local/lib/saykey/venv/bin/{name}", "")
    for options in (["--cuda"], []):
        assert machine.install(*options).returncode == 0
    assert [" .[cuda] " in call for call in machine.calls] == [True, True]


def test_a_saykey_from_elsewhere_is_left_alone(machine):
    (machine.folder / ".local/bin").mkdir(parents=True)
    machine.program("../.local/bin/saykey", "echo mine")
    assert "not put there by this installer" in machine.install().stderr
    assert "echo mine" in (machine.folder / ".local/bin/saykey").read_text()


def test_under_sudo_it_refuses_to_install_for_root(machine):
    machine.program("id", "echo 0")
    assert "without sudo" in machine.install(SUDO_USER="someone").stderr
    assert not (machine.folder / ".local").exists()
