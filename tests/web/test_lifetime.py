import socket
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from tests.rig.browser import STOP, Web, a_browser, connect, fetch, heard, next_of, rest_of
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop, wait_until
from tests.rig.panel import Panel
from tests.rig.speech import install_model, pcm, said, sound


@pytest.fixture
def saykey():
    install_model("tiny")
    with Desktop() as desktop:
        saykey = Saykey(desktop)
        saykey.configure('model = "tiny"\n')
        yield saykey


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_with_no_daemon_it_starts_one_and_ends_it_again(saykey, ending):
    web = Web(saykey)
    status = saykey.status()
    assert not status["desktop"]
    assert "without the desktop" in saykey.ask("record", action="start")["error"]
    daemon = psutil.Process(status["pid"])
    assert "portaudio" not in str(daemon.memory_maps())
    getattr(web.process, ending)()
    wait_until(lambda: has_ended(daemon), "the daemon to end")
    assert web.process.wait(30) == (0 if ending == "terminate" else -9)
    assert "Traceback" not in web.log


def test_the_daemon_that_it_started_gives_way_to_the_real_one(saykey):
    web = Web(saykey)
    saykey.desktop.start_x()
    with web.connect() as stream:
        stream.send("{}")
        next_of(stream, "power")
        saykey.start(model=None)
        assert "starting again" in rest_of(stream)[-1]["message"]
    assert web.ask("status")["desktop"]
    assert heard(web.exchange({}, pcm(sound("report")), STOP)) == said("report")
    assert "already running" in saykey.cli("run", check=False).stderr
    web.process.terminate()
    web.process.wait(30)
    assert saykey.status()["desktop"]


def test_the_browser_is_given_an_address_that_works_once_and_has_no_token(saykey):
    environment, opened = a_browser(saykey.desktop)
    web = Web(saykey, flags=(), env=environment)
    [address] = wait_until(opened, "the browser")
    assert web.token not in address
    assert fetch(address).headers["Location"] == f"/?token={web.token}"
    assert fetch(address).status == 403


def test_a_port_that_is_taken_is_one_clear_error(saykey):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = saykey.cli("web", "--no-browser", "--port", taken.getsockname()[1], check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.endswith("Address already in use. Choose another with --port.\n")


def test_the_tray_starts_one_server_which_ends_with_the_daemon(saykey):
    environment, opened = a_browser(saykey.desktop)
    saykey.env |= environment
    saykey.desktop.start_x()
    saykey.desktop.start_bus()
    panel = Panel(saykey.desktop)
    saykey.start(model=None)
    for label in ("Settings", "Add a word…", "What can I say", "Getting started"):
        panel.choose(label)
    wait_until(lambda: len(opened()) == 4, "four tabs")
    assert {urlsplit(address).fragment for address in opened()} == {
        "settings",
        "words",
        "commands",
        "welcome",
    }
    assert len({fetch(address).headers["Location"] for address in opened()}) == 1
    [server] = [each for each in saykey.processes() if "saykey.web.from_tray" in each.cmdline()]
    saykey.cli("quit")
    wait_until(lambda: has_ended(server), "the server to end")
    assert "Traceback" not in saykey.log


def test_the_trays_server_stays_for_a_tab_and_ends_after_it(saykey):
    environment, opened = a_browser(saykey.desktop)
    saykey.start("--no-desktop", model=None)
    command = (sys.executable, "-m", "saykey.web.from_tray", "5")
    server = saykey.desktop.spawn(*command, env=environment, stdin=subprocess.PIPE, bufsize=0)
    with server.stdin:
        server.stdin.write(b'"settings"\n')
        [address] = wait_until(opened, "the browser")
        query = fetch(address).headers["Location"][1:]
        with connect(f"ws://{urlsplit(address).netloc}/events{query}", proxy=None) as tab:
            next_of(tab, "status")
            with pytest.raises(subprocess.TimeoutExpired):
                server.wait(6)
        assert server.wait(30) == 0


def test_the_daemon_and_the_command_line_load_no_web_library():
    program = "import sys, saykey.app.launch, saykey.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"fastapi", "starlette", "uvicorn", "websockets", "pydantic"} & set(loaded.stdout.split())
