"""Code for one operating system stays in that system's files, and each process loads only what it needs."""

import re
import subprocess
import sys

import pytest

from tests.rig.speech import REPOSITORY

PACKAGE = REPOSITORY / "daemon/saykey"
CHOOSERS = {
    "desktop/system.py",
    "control/transport/__init__.py",
    "resources/hardware/__init__.py",
    "resources/limits/__init__.py",
    "engines/cuda.py",
    "child.py",
    "settings/hotkey.py",
}
PLATFORM_CHECK = re.compile(
    r"\b(sys\.platform|os\.name|os\.uname|platform\.(system|uname))\b"
    r"|from (sys|os|platform) import .*\b(platform|name|system)\b"
    r"|\b(has|get)attr\((os|sys|signal|_?socket|subprocess|ctypes|libc)\b"
)


def test_only_the_choosers_check_the_platform():
    checking = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if PLATFORM_CHECK.search(path.read_text(encoding="utf-8"))
    }
    assert checking == CHOOSERS


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("saykey.__main__", {"socket", "json", "typing", "pathlib", "contextlib", "enum"}),
        ("saykey.cli.main", {"asyncio"}),
        ("saykey.desktop.system", {"PIL", "Xlib", "jeepney"}),
    ],
)
def test_a_light_module_stays_light(module, unwanted):
    # With -S, nothing that the environment's own start-up loads can hide an import.
    program = f"import sys; sys.path += {sys.path!r}; import {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-S", "-c", program], capture_output=True, text=True, check=True)
    assert not unwanted & set(loaded.stdout.split())


@pytest.mark.parametrize("command", [["run"], ["service", "run"]])
def test_neither_way_to_be_the_daemon_loads_openssl_or_another_command(command):
    program = (
        "import atexit, sys, saykey.__main__ as m; atexit.register(lambda: print(*sys.modules)); m.main()"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, *command, "--help"], text=True)
    assert not {"_ssl", "saykey.cli.setup"} & set(loaded.split())
