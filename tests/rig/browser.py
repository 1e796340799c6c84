"""`saykey web`, a client of its protocol, and Chromium with a recording for a microphone."""

import contextlib
import http.client
import json
import shutil
from urllib.parse import parse_qs, urlsplit

import soundfile
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.rig.desktop import wait_until
from tests.rig.speech import RATE, SAYKEY, words

STOP = json.dumps({"type": "stop"})

expect.set_options(timeout=60_000)


def fetch(address, method="GET", body=None, **headers):
    """The response, with its `text`. Redirections are not followed."""
    parts = urlsplit(address)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request(method, f"{parts.path}?{parts.query}", body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
    return response


class Web:
    def __init__(self, saykey, flags=("--no-browser",), env=None):
        self.saykey = saykey
        command = (SAYKEY, "web", "--port", "0", *flags)
        self.process = saykey.desktop.spawn(*command, env=saykey.env | (env or {}))
        wait_until(lambda: "\n" in self.log, "the address")
        self.address = self.log.splitlines()[0]
        self.host = urlsplit(self.address).netloc
        self.token = parse_qs(urlsplit(self.address).query)["token"][0]
        assert fetch(self.address).status == 200

    @property
    def log(self):
        return self.process.log.read_text()

    def ask(self, command, **arguments):
        response = fetch(
            f"http://{self.host}/api/{command}?token={self.token}", "POST", json.dumps(arguments)
        )
        return json.loads(response.text)

    def connect(self, path="ws", token=None, **options):
        url = f"ws://{self.host}/{path}?token={self.token if token is None else token}"
        return connect(url, proxy=None, ping_interval=None, max_queue=None, **options)

    def exchange(self, *messages):
        """Sends them all, dictionaries as JSON, and returns all that comes back."""
        with self.connect() as socket:
            with contextlib.suppress(ConnectionClosed):
                for message in messages:
                    socket.send(json.dumps(message) if isinstance(message, dict) else message)
            return rest_of(socket)


def rest_of(socket):
    events = []
    with contextlib.suppress(ConnectionClosed):
        while True:
            events.append(json.loads(socket.recv(120)))
    return events


def next_of(socket, kind):
    while (event := json.loads(socket.recv(120)))["type"] != kind:
        assert event["type"] != "error", event
    return event


def finals(events):
    return [event["text"] for event in events if event["type"] == "final"]


def heard(events):
    return words(" ".join(finals(events)))


def a_browser(desktop):
    """Its environment, and a function that gives the addresses that it was asked to open."""
    script, opened = desktop.root / "browser", desktop.root / "opened"
    script.write_text(f'#!/bin/sh\necho "$1" >>{opened}\n')
    script.chmod(0o755)
    opened.touch()
    return {"BROWSER": str(script)}, lambda: opened.read_text().split()


@contextlib.contextmanager
def chromium(folder, audio, desktop=None):
    """Its microphone plays `audio` once each time that it is opened. On a `desktop` it has a window."""
    recording = folder / "microphone.wav"
    soundfile.write(recording, audio, RATE, "PCM_16")
    program = shutil.which("chromium")
    assert program, "chromium is not installed"
    flags = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={recording}%noloop",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=flags, headless=not desktop, env=desktop and desktop.env
        )
        yield browser
        browser.close()
