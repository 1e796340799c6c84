"""install.ps1 under PowerShell 7 from conda-forge, with stand-ins for Windows and its programs."""

import os
import pty
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.rig.speech import REPOSITORY, STORE

SCRIPT = REPOSITORY / "installers/install.ps1"
KEPT = Path(STORE["XDG_CACHE_HOME"]).with_name("powershell")
PARSE = """
$problems = $null
$tree = [Management.Automation.Language.Parser]::ParseFile($env:SCRIPT, [ref] $null, [ref] $problems)
$problems | ForEach-Object { "line $($_.Extent.StartLineNumber): $($_.Message)" }
$own = $tree.FindAll({ $args[0] -is [Management.Automation.Language.FunctionDefinitionAst] }, $true).Name
$tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true) |
    ForEach-Object { $_.GetCommandName() } |
    Where-Object { $_ -and $_ -notin $own -and -not (Get-Command $_ -ErrorAction Ignore) } |
    ForEach-Object { "unknown command $_" }
"""
# An alias goes before a function of the same name.
RUN = """
function Test-Stand { [bool] $env:ELEVATED }
function Skip-It {}
Set-Alias Test-Elevated Test-Stand
'Set-OnPath', 'Set-InStartMenu', $env:SKIPPED | Where-Object { $_ } | ForEach-Object { Set-Alias $_ Skip-It }
# Like the ISE's handling of standard error, it makes an error of what a program does.
$PSNativeCommandUseErrorActionPreference = $true
& $env:SCRIPT """
# It is every program, by the name that it is called by.
PROGRAM = r"""#!/bin/sh
name=$(basename "$0" .exe)
echo "$name $*" >>"$HOME/calls"
for last; do :; done
copy() { mkdir -p "$(dirname "$1")" && cp "$0" "$1"; }
version=0.13.0
[ "$0" != "$HOME/programs/uv" ] || version=${UV_ON_PATH:-$version}
case "$name $*" in
    "uv --version") echo "uv $version (x86_64-pc-windows-msvc)" ;;
    "uv python install"*)
        [ "$FAILING" != python ] || { echo "error: Failed to download" >&2; exit 2; }
        copy "$6/cpython-3.12.9-windows-x86_64-none/python.exe"
        [ "$FAILING" != junction ] || { echo "error: os error 448" >&2; exit 2; }
        copy "$6/cpython-3.12-windows-x86_64-none/python.exe" ;;
    "uv venv"*)
        copy "$last/Scripts/python.exe"
        printf 'home = C:\\cpython-3.12.9-windows-x86_64-none\nuv = %s\n' "$version" >"$last/pyvenv.cfg" ;;
    "uv export"*) echo "numpy==2.0" ;;
    "uv pip"*)
        cat >"$HOME/constraints"
        [ "$FAILING" != packages ] || exit 2
        copy "$LOCALAPPDATA/Programs/Saykey/venv/Scripts/saykey.exe" ;;
    "py -m venv"*) [ -n "$FROM_STORE" ] || copy "$last/Scripts/python.exe" ;;
    "python -m pip"*) copy "$(dirname "$0")/uv.exe" ;;
    "python "*onnxruntime*) [ ! -e "$HOME/no runtime" ] || { echo "DLL load failed" >&2; exit 1; } ;;
    "winget "*VCRedist*) rm "$HOME/no runtime" ;;
    "winget "*astral-sh.uv*) copy "$LOCALAPPDATA/Microsoft/WinGet/Links/uv.exe" ;;
    "nvidia-smi "*) [ -z "$WEDGED" ] || exec sleep 600; echo "GPU 0: NVIDIA GeForce RTX 4060" ;;
    "saykey service status") exit 4 ;;
esac
"""


class Machine:
    def __init__(self, home):
        self.home, self.prefix = home, home / "App Data/Programs/Saykey"
        (home / "programs").mkdir()
        for tool in ("basename", "dirname", "mkdir", "cp", "cat", "rm", "sleep"):
            (home / "programs" / tool).symlink_to(shutil.which(tool))
        self.env = {
            "PATH": f"{home}/programs:{KEPT}/lib/dotnet",
            "HOME": str(home),
            "LOCALAPPDATA": str(home / "App Data"),
            "TERM": "dumb",
            "DOTNET_ROOT": str(KEPT / "lib/dotnet"),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "SCRIPT": str(SCRIPT),
        }

    def has(self, *programs):
        for name in programs:
            (self.home / "programs" / name).write_text(PROGRAM)
            (self.home / "programs" / name).chmod(0o755)

    def has_environment(self, made):
        (self.prefix / "venv/Scripts").mkdir(parents=True)
        shutil.copy(self.home / "programs/uv", self.prefix / "venv/Scripts/python.exe")
        (self.prefix / "venv/pyvenv.cfg").write_text(made)

    def powershell(self, code, **env):
        """Nobody is there, and its input never ends."""
        (self.home / "calls").write_text("")
        reader, writer = os.pipe()
        with os.fdopen(reader), os.fdopen(writer, "w"):
            return subprocess.run(
                self._command(code), env=self.env | env, stdin=reader, capture_output=True, text=True
            )

    def install(self, options="", **env):
        done = self.powershell(RUN + options, **env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def install_at_a_console(self, answer, **env):
        """Returns what was shown. Every question gets the answer."""
        (self.home / "calls").write_text("")
        ours, its = pty.openpty()
        process = subprocess.Popen(self._command(RUN), env=self.env | env, stdin=its, stdout=its, stderr=its)
        os.close(its)
        shown, answered = b"", 0
        with os.fdopen(ours, "r+b", buffering=0) as console, suppress(OSError):
            while data := console.read(4096):
                shown += data
                console.write(answer * (shown.count(b"[Y/n]") - answered))
                answered = shown.count(b"[Y/n]")
        assert process.wait() == 0, shown
        return shown.decode()

    def calls(self, start):
        return [line for line in (self.home / "calls").read_text().splitlines() if line.startswith(start)]

    def _command(self, code):
        return (KEPT / "bin/pwsh", "-NoProfile", "-Command", code)


@pytest.fixture
def machine(tmp_path):
    if not (KEPT / "bin/pwsh").exists():
        if not shutil.which("micromamba"):
            pytest.skip("install.ps1 is not run: PowerShell comes from conda-forge, through micromamba")
        subprocess.run(
            ("micromamba", "create", "-qy", "-p", KEPT, "-c", "conda-forge", "powershell"), check=True
        )
    return Machine(tmp_path)


def test_powershell_parses_it_and_knows_every_command(machine, tmp_path):
    done = machine.powershell(PARSE)
    assert done.stdout + done.stderr == ""
    (tmp_path / "broken.ps1").write_text("Remove-Itme x\nif ($true) {")
    found = machine.powershell(PARSE, SCRIPT=str(tmp_path / "broken.ps1")).stdout
    assert "line 2" in found and "unknown command Remove-Itme" in found


def test_it_installs_on_uvs_own_python_then_upgrades_and_uninstalls(machine):
    machine.has("uv", "py")
    assert "NVIDIA" not in machine.install("-Model tiny -Extras cuda")
    (make,) = machine.calls("uv venv")
    assert f"--python {machine.prefix}/python/cpython-3.12.9-windows-x86_64-none/python.exe " in make
    assert (machine.home / "constraints").read_text() == "numpy==2.0\n"
    assert machine.calls("saykey setup") == ["saykey setup --model tiny"]

    # In quotes, as a list arrives after `powershell -File`.
    machine.install("-Extras 'Voice,denoise'")
    assert not machine.calls("uv venv")
    assert ".[cuda,denoise,voice]" in machine.calls("uv pip")[0]
    assert machine.calls("saykey setup") == ["saykey setup --no-login"]
    assert machine.calls("saykey models") == ["saykey models download deepfilter"]

    machine.install("-Uninstall", ELEVATED="1")
    assert not machine.prefix.exists()


@pytest.mark.parametrize(
    "made", ["home = C:\\Python315\nuv = 0.13.0", "home = C:\\cpython-3.12-windows-x86_64-none\nuv = 0.9.5"]
)
def test_an_environment_of_another_python_or_an_old_uv_is_made_again(machine, made):
    machine.has("uv")
    machine.has_environment(made)
    machine.install()
    assert machine.calls("uv venv") and not (machine.prefix / "venv.old").exists()


def test_a_machine_that_refuses_uvs_junction_is_installed_on_without_a_word_of_it(machine):
    machine.has("uv")
    done = machine.powershell(RUN, FAILING="junction")
    assert (done.returncode, done.stderr) == (0, "") and "448" not in done.stdout
    assert "cpython-3.12.9-" in machine.calls("uv venv")[0]


@pytest.mark.parametrize(
    ("failing", "message"), [("python", "Failed to download"), ("packages", "could not be installed")]
)
def test_an_upgrade_that_cannot_fetch_leaves_the_old_environment(machine, failing, message):
    machine.has("uv")
    machine.has_environment("home = C:\\Python313")
    done = machine.powershell(RUN, FAILING=failing)
    assert done.returncode == 1 and message in done.stderr
    assert (machine.prefix / "venv/pyvenv.cfg").read_text() == "home = C:\\Python313"
    assert bool(machine.calls("python -P -m saykey quit")) == (failing == "packages")


@pytest.mark.parametrize("from_store", ["", "1"])
def test_an_old_uv_is_passed_over_for_one_from_pip_or_else_winget(machine, from_store):
    machine.has("uv", "py", "winget")
    machine.install(UV_ON_PATH="0.12.3", FROM_STORE=from_store)
    assert "uv = 0.13.0" in (machine.prefix / "venv/pyvenv.cfg").read_text()
    assert bool(machine.calls("winget install")) == bool(from_store)


@pytest.mark.parametrize(
    ("options", "env", "advice"),
    [
        ("", {}, "needs uv 0.12.4"),
        ("", {"ELEVATED": "1"}, "not as administrator"),
        ("-Extras voice,gpu", {}, "no extra gpu"),
    ],
)
def test_it_stops_with_no_way_to_uv_as_administrator_and_at_a_wrong_extra(machine, options, env, advice):
    done = machine.powershell(RUN + options, **env)
    assert done.returncode == 1 and advice in done.stderr
    assert not (machine.prefix / "venv").exists()


def test_with_nobody_there_it_asks_nothing_and_says_what_to_run(machine):
    machine.has("uv", "winget", "nvidia-smi")
    (machine.home / "no runtime").touch()
    done = machine.powershell(RUN + "-Extras voice")
    assert "-Extras cuda" in done.stdout and " .[voice] " in machine.calls("uv pip")[0]
    assert done.returncode == 1 and "DLL load failed" in done.stderr
    assert "`winget install --exact --id Microsoft.VCRedist.2015+.x64" in done.stderr
    assert not machine.calls("winget install") and not machine.calls("saykey setup")


def test_at_a_console_it_offers_the_gpus_libraries_and_the_runtime(machine):
    machine.has("uv", "winget", "nvidia-smi")
    (machine.home / "no runtime").touch()
    assert machine.install_at_a_console(b"y").count("[Y/n]") == 2
    assert ".[cuda]" in machine.calls("uv pip")[0]
    assert (machine.prefix / "installed").read_text() == "cuda\n"


@pytest.mark.parametrize(("answer", "skipped"), [(b"n", ""), (b"", "Start-Sleep")])
def test_a_no_or_no_answer_leaves_the_gpus_libraries_out(machine, answer, skipped):
    machine.has("uv", "nvidia-smi")
    assert "[Y/n]" in machine.install_at_a_console(answer, SKIPPED=skipped)
    assert "cuda" not in machine.calls("uv pip")[0]


def test_a_wedged_driver_does_not_hang_it(machine):
    machine.has("uv", "nvidia-smi")
    assert "NVIDIA" not in machine.install(WEDGED="1")


def test_it_is_ascii_since_windows_powershell_reads_it_in_the_local_code_page():
    assert SCRIPT.read_bytes().isascii()
