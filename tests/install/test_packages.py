"""A wheel and a git URL, each in an empty environment outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.install.support import copy_source
from tests.rig.desktop import Desktop, wait_until
from tests.rig.speech import CLIPS, STORE, install_model, said, words
from tests.rig.user import User

pytestmark = pytest.mark.timeout(600)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def desktop():
    install_model("base")
    with Desktop() as desktop:
        desktop.env |= STORE
        yield desktop


def installed(desktop, requirement):
    """The source is deleted afterwards, so nothing can be read from it."""
    environment = desktop.root / "empty environment"
    run("uv", "venv", "--python", sys.executable, environment, cwd=desktop.root)
    run("uv", "pip", "install", "--python", environment / "bin/python", requirement, cwd=desktop.root)
    shutil.rmtree(desktop.root / "source")
    return str(environment / "bin/saykey")


def transcribed(desktop, saykey):
    command = (saykey, "transcribe", "--model", "base", str(CLIPS / "report.flac"))
    return words(desktop.run(*command, cwd=desktop.home).stdout)


def test_a_wheel_built_from_the_sdist_transcribes_and_dictates(desktop):
    source = copy_source(desktop.root / "source")
    run("uv", "build", cwd=source)
    saykey = installed(desktop, *source.glob("dist/*.whl"))
    assert transcribed(desktop, saykey) == said("report")

    user = User(desktop)
    desktop.run(saykey, "config", "set", "model", "base")
    desktop.run(saykey, "service", "install", "--no-start")
    user.saykey.process = desktop.spawn(saykey, cwd=desktop.home)
    wait_until(user.saykey.socket_path.exists, lambda: user.saykey.log)
    user.saykey.wait_for(preparing=False, timeout=120)
    user.dictates("report")
    user.sees("report")
    user.close()


def test_a_git_url_transcribes(desktop):
    source = copy_source(desktop.root / "source")
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for command in (("init",), ("add", "."), ("commit", "-m", "Everything")):
        desktop.run("git", *author, *command, cwd=source)
    assert transcribed(desktop, installed(desktop, f"git+file://{source}")) == said("report")
