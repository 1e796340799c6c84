"""Completion in real shells, and the lines for Waybar."""

import json
import os
from pathlib import Path

import pytest

from saykey.cli.waybar import waybar_line
from tests.rig.desktop import Desktop
from tests.rig.speech import SAYKEY

# Each prints what Tab offers after `saykey service `. zsh gets a _describe that prints.
SCRIPTS = {
    "bash": """source <(saykey completion bash); COMP_WORDS=(saykey service ""); COMP_CWORD=2
        $(complete -p saykey | sed -E 's/.*-F (\\S+).*/\\1/') saykey; printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """autoload compinit; compinit -uD; source <(saykey completion zsh)
        _describe() { print -l ${(P)3} }; words=(saykey service ""); CURRENT=3; $_comps[saykey]; true""",
    "fish": "saykey completion fish | source; complete -C 'saykey service '",
}


@pytest.fixture
def desktop():
    with Desktop() as desktop:
        desktop.env["PATH"] = f"{Path(SAYKEY).parent}{os.pathsep}{desktop.env['PATH']}"
        yield desktop


@pytest.mark.parametrize("shell", SCRIPTS)
def test_tab_offers_the_subcommands(desktop, shell):
    offered = desktop.run(shell, "-c", SCRIPTS[shell]).stdout.replace(":", " ").splitlines()
    assert {line.split()[0] for line in offered} == {"install", "uninstall", "status", "start", "run"}


def test_an_error_reaches_waybar_as_text_not_markup():
    status = {"state": "error", "error": "<b> & co", "download": None, "model": "small"}
    line = json.loads(waybar_line(status))
    assert (line["class"], line["tooltip"]) == ("error", "&lt;b&gt; &amp; co\nModel: small")


def test_a_sleeping_saykey_reads_as_ready_and_keeps_its_class():
    line = json.loads(waybar_line({"state": "sleep", "error": None, "download": None, "model": "small"}))
    assert (line["text"], line["alt"], line["class"]) == ("○ ready", "sleep", "sleep")


def test_with_no_daemon_waybar_shows_off(desktop):
    assert json.loads(desktop.run(SAYKEY, "status", "--follow", "--waybar").stdout)["class"] == "off"
