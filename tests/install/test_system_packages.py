"""install.sh's dealings with package managers and root. The managers and sudo are stand-ins."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

from tests.rig.speech import REPOSITORY

QUERIES = {"apt-get": "dpkg-query", "dnf": "rpm", "zypper": "rpm"}
TOOLS = ("cat", "dirname", "grep", "ln", "mkdir", "mktemp", "mv", "readlink", "rm", "sed", "sh", "timeout")
# Its environments have a `saykey` that does nothing, and `python` as their interpreter.
UV = """[ "$1" != "$FAILING" ] || exit 2
[ "$1" != "$INTERRUPTED" ] || kill -TERM $PPID
case $1 in
    python) echo "$HOME/bin/python" ;;
    pip) echo "$*" >>"$HOME/calls" ;;
    venv)
        echo "$*" >>"$HOME/calls"
        for venv; do :; done
        mkdir -p "$venv/bin"
        ln -s "$HOME/bin/python" "$venv/bin/python"
        ln -s "$HOME/bin/true" "$venv/bin/saykey" ;;
esac"""
# The real one, but for what it says of itself.
PYTHON = """#!{real} -I
import sys, sysconfig
sys.version_info, sys.base_prefix = {version}, {base!r}
sysconfig.get_config_var = {{"Py_GIL_DISABLED": {free_threaded}}}.get
code, sys.argv = sys.argv[3], sys.argv[3:]
exec(code)
"""


class Machine:
    """Has no Python and no uv, so the installer stops after the system packages."""

    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "bin"
        self.bin.mkdir()
        for tool in TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.program("id", "echo 1000")
        self.program("uname", "case $1 in -m) echo x86_64;; *) echo Linux;; esac")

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

    def is_a_mac(self, release="15.4", apple_silicon=True):
        self.program("uname", "case $1 in -m) echo x86_64;; *) echo Darwin;; esac")
        self.program("sw_vers", f"echo {release}")
        self.program("sysctl", "echo 1" if apple_silicon else "exit 1")

    def has_uv(self, version=(3, 12, 0), base="pyenv/3.12", free_threaded=0):
        """With that, the installer runs to its end."""
        self.program("uv", UV)
        self.program("true", "")
        self.program("python", "")
        facts = {"version": version, "base": str(self.folder / base), "free_threaded": free_threaded}
        (self.bin / "python").write_text(PYTHON.format(real=sys.executable, **facts))

    def has_gpu(self):
        self.program("nvidia-smi", "echo 'GPU 0: NVIDIA GeForce RTX 3060 (UUID: GPU-1)'")

    def install(self, *options, terminal=None, **variables):
        environment = {"HOME": str(self.folder), "PATH": str(self.bin), "XDG_RUNTIME_DIR": str(self.folder)}
        return subprocess.run(
            (REPOSITORY / "installers/install.sh", *options),
            env=environment | variables,
            stdin=terminal or subprocess.DEVNULL,
            stdout=terminal or subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def install_in_a_terminal(self, typed, *options):
        keyboard, terminal = os.openpty()
        try:
            os.write(keyboard, typed)
            return self.install(*options, terminal=terminal)
        finally:
            os.close(keyboard)
            os.close(terminal)

    def calls_of(self, command):
        return [call for call in self.calls if call.startswith(command)]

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
    machine.is_a_mac()
    machine.install()
    assert machine.calls == ["brew install uv"]


@pytest.mark.parametrize("manager", ["apt-get", "dnf", "pacman", "zypper", "brew"])
def test_with_nothing_missing_root_is_not_asked_for(machine, manager):
    machine.uses(manager, lacking="nothing")
    assert "Saykey, into" in machine.install().stdout
    assert machine.calls == []


def test_wayland_needs_no_package_of_its_own(machine):
    machine.uses("dnf", lacking="w*")
    assert "Saykey, into" in machine.install(WAYLAND_DISPLAY="wayland-1").stdout
    assert machine.calls == []


@pytest.mark.parametrize("manager", ["apt-get", "dnf", "pacman", "zypper"])
def test_alsa_gets_the_plugin_of_the_sound_server_that_runs(machine, monkeypatch, manager):
    def plugins():
        machine.install()
        asked = [call.split()[-1] for call in machine.calls if call.endswith("-alsa")]
        (machine.folder / "calls").unlink(missing_ok=True)
        return asked

    machine.uses(manager, lacking="*-alsa")
    assert plugins() == []
    monkeypatch.chdir(machine.folder)
    with socket.socket(socket.AF_UNIX) as pipewire:
        pipewire.bind("pipewire-0")
    assert plugins() == ["pipewire-alsa"]
    machine.program("pulseaudio", "")
    assert plugins() == (["pulseaudio-alsa"] if manager == "pacman" else [])


@pytest.mark.parametrize(
    ("python", "is_taken"),
    [
        ({"version": (3, 11, 2)}, True),
        ({"version": (3, 14, 9)}, True),
        ({"version": (3, 15, 0)}, False),
        ({"version": (3, 14, 9), "free_threaded": 1}, False),
    ],
)
def test_on_linux_a_python_that_lacks_wheels_is_passed_over_and_not_kept(machine, python, is_taken):
    machine.has_uv(**python)
    for _ in range(2):
        assert machine.install().returncode == 0
    choice = f"--python {machine.bin}/python " if is_taken else "only-managed --python 3.12 "
    assert [choice in call for call in machine.calls_of("venv")] == [True] * (1 if is_taken else 2)


@pytest.mark.parametrize(("base", "made"), [(".local/lib/saykey/python/cpython-3.12.9", 1), ("miniconda", 2)])
def test_a_mac_gets_a_native_python_of_its_own_in_place_of_any_other(machine, base, made):
    machine.is_a_mac()
    machine.has_uv(base=base)
    for _ in range(2):
        assert machine.install().returncode == 0
    choice = "only-managed --python cpython-3.12-macos-aarch64-none "
    assert [choice in call for call in machine.calls_of("venv")] == [True] * made


@pytest.mark.parametrize("mishap", [{"FAILING": "venv"}, {"FAILING": "pip"}, {"INTERRUPTED": "venv"}])
def test_an_upgrade_keeps_the_old_environment_until_the_new_one_is_whole(machine, mishap):
    prefix = machine.folder / ".local/lib/saykey"
    machine.has_uv(version=(3, 15, 0))
    assert machine.install().returncode == 0
    (prefix / "venv/mark").touch()
    assert machine.install(**mishap).returncode == 1
    assert list(prefix.glob("*/mark")) == [prefix / "venv/mark"]
    assert machine.install().returncode == 0
    assert not list(prefix.glob("*/mark")) and (prefix / "venv/bin/saykey").exists()


@pytest.mark.parametrize(
    ("release", "apple_silicon", "has_rust", "status", "message"),
    [
        ("12.7.6", True, False, 1, "needs macOS 13 or later"),
        ("13.6", True, False, 0, "older versions of onnxruntime and av"),
        ("15.4", False, False, 1, "Install Rust"),
        ("15.4", False, True, 0, "older onnxruntime"),
    ],
)
def test_the_limits_of_older_macs_are_named(machine, release, apple_silicon, has_rust, status, message):
    machine.is_a_mac(release, apple_silicon)
    machine.has_uv()
    machine.program("cargo", f"exit {int(not has_rust)}")
    done = machine.install()
    assert message in done.stdout + done.stderr
    assert (done.returncode, bool(machine.calls)) == (status, not status)


def test_a_mac_with_no_developer_tools_is_told_what_to_install(machine):
    machine.is_a_mac()
    machine.program("xcode-select", "exit 2")
    refusal = machine.install().stderr
    assert "xcode-select --install" in refusal and "Debian" not in refusal


@pytest.mark.parametrize(
    ("typed", "options", "is_added"),
    [
        (b"\n", (), True),
        (b"y\n", (), True),
        (b"n\n", (), False),
        (b"\x04", (), False),
        (b"y\n", ("--yes",), False),
    ],
)
def test_nvidias_libraries_are_offered_once_where_there_is_a_gpu(machine, typed, options, is_added):
    machine.has_uv()
    machine.has_gpu()
    assert machine.install_in_a_terminal(typed, *options).returncode == 0
    assert machine.install_in_a_terminal(b"y\n").returncode == 0
    assert [" .[cuda] " in call for call in machine.calls_of("pip")] == [is_added] * 2


def test_an_offer_that_nobody_answers_runs_out(machine):
    machine.has_uv()
    machine.has_gpu()
    (machine.bin / "timeout").unlink()
    hurry = '[ "$1" != --foreground ] || { shift 2; set -- --foreground 0.2 "$@"; }'
    machine.program("timeout", f'{hurry}; exec {shutil.which("timeout")} "$@"')
    assert machine.install_in_a_terminal(b"").returncode == 0
    assert [" .[cuda] " in call for call in machine.calls_of("pip")] == [False]


def test_with_no_terminal_the_offer_is_only_printed_and_only_for_a_gpu_that_could_be_used(machine):
    machine.has_uv()
    machine.has_gpu()
    printed = machine.install().stdout
    assert "RTX 3060\n" in printed and "--cuda" in printed
    machine.program("nvidia-smi", "echo 'No devices were found'; exit 6")
    assert "--cuda" not in machine.install().stdout
    machine.has_gpu()
    machine.program("uname", "case $1 in -m) echo aarch64;; *) echo Linux;; esac")
    assert "--cuda" not in machine.install().stdout
    assert [" .[cuda] " in call for call in machine.calls_of("pip")] == [False] * 3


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


def packages_of(machine):
    return [call.partition(" saykey ")[2].split()[0] for call in machine.calls_of("pip")]


@pytest.mark.parametrize(("record", "kept"), [("\n", ""), ("cuda\n", "cuda,")])
def test_extras_are_added_to_those_of_an_earlier_install_and_kept_by_an_upgrade(machine, record, kept):
    machine.has_uv()
    (prefix := machine.folder / ".local/lib/saykey").mkdir(parents=True)
    (prefix / "installed").write_text(record)
    for options in (["--voice"], ["--denoise", "--voice"], []):
        assert machine.install(*options).returncode == 0
    assert packages_of(machine) == [f".[{kept}voice]", *[f".[{kept}voice,denoise]"] * 2]


def test_the_denoiser_is_fetched_on_request_and_a_refusal_does_not_spoil_the_install(machine):
    machine.has_uv()
    machine.program("true", 'echo "$*" >>"$HOME/calls"; [ "$1" != models ]')
    assert machine.install().returncode == 0 and not machine.calls_of("models")
    done = machine.install("--denoise")
    assert (done.returncode, machine.calls_of("models")) == (0, ["models download deepfilter"])
    assert "without the denoiser" in done.stdout


def test_other_extras_do_not_hide_the_offer_of_nvidias_libraries(machine):
    machine.has_uv()
    machine.has_gpu()
    assert machine.install_in_a_terminal(b"y\n", "--voice").returncode == 0
    assert "--cuda" not in machine.install().stdout
    (machine.folder / ".local/lib/saykey/installed").write_text("voice\n")
    assert "--cuda" in machine.install().stdout
    assert machine.install("--cuda").returncode == 0
    assert packages_of(machine) == [".[voice,cuda]", ".[voice,cuda]", ".[voice]", ".[voice,cuda]"]


def test_a_saykey_from_elsewhere_is_left_alone(machine):
    (machine.folder / ".local/bin").mkdir(parents=True)
    machine.program("../.local/bin/saykey", "echo mine")
    assert "not put there by this installer" in machine.install().stderr
    assert "echo mine" in (machine.folder / ".local/bin/saykey").read_text()


def test_under_sudo_it_refuses_to_install_for_root(machine):
    machine.program("id", "echo 0")
    assert "without sudo" in machine.install(SUDO_USER="someone").stderr
    assert not (machine.folder / ".local").exists()
