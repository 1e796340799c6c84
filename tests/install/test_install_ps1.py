"""install.ps1 under PowerShell 7 from conda-forge. What needs Windows itself is not run."""

import os
import shutil
import subprocess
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


@pytest.fixture
def problems_in(tmp_path):
    if not (KEPT / "bin/pwsh").exists():
        if not shutil.which("micromamba"):
            pytest.skip("install.ps1 is not parsed: PowerShell comes from conda-forge, through micromamba")
        subprocess.run(
            ("micromamba", "create", "-qy", "-p", KEPT, "-c", "conda-forge", "powershell"), check=True
        )

    def problems_in(script):
        environment = {
            "PATH": f"{KEPT}/bin:{os.environ['PATH']}",
            "HOME": str(tmp_path),
            "DOTNET_ROOT": str(KEPT / "lib/dotnet"),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
            "SCRIPT": str(script),
        }
        command = ("pwsh", "-NoProfile", "-NonInteractive", "-Command", PARSE)
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert not done.stderr
        return done.stdout

    return problems_in


def test_powershell_parses_it_and_knows_every_command(problems_in, tmp_path):
    assert problems_in(SCRIPT) == ""
    (tmp_path / "broken.ps1").write_text("Remove-Itme x\nif ($true) {")
    found = problems_in(tmp_path / "broken.ps1")
    assert "line 2" in found and "unknown command Remove-Itme" in found


def test_it_is_ascii_since_windows_powershell_reads_it_in_the_local_code_page():
    assert SCRIPT.read_bytes().isascii()
