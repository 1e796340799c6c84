"""A stand-in for the model hub, and proxies in front of it, on the loopback."""

import hashlib
import json
import os
import random
import select
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from saykey.engines.manifest import MANIFEST, store_dir
from tests.rig.speech import install_model

READY, CHECKPOINT = "Systran/faster-whisper-tiny", "openai/whisper-tiny"
READY_FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"{}",
    "vocabulary.txt": b"word",
    "model.bin": b"\6\0\0\0\14\0WhisperSpec\0" + bytes(12) + random.Random(0).randbytes(300_000),
}
# The hub's address is read once, at import, so each download has a process of its own.
FETCH = """
import sys
from saykey.models.install import fetch_model
from saykey.engines.interfaces import ModelError
try:
    fetch_model(sys.argv[1], lambda *progress: print(*progress, flush=True))
except ModelError as error:
    sys.exit(str(error))
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        repo, _, rest = self.path.removeprefix("/api/models")[1:].partition("?")[0].partition("/resolve/")
        name, files = rest.partition("/")[2], hub.repos.get(repo)
        if files is None:
            self.send_error(403)
            return
        listing = {"id": repo, "sha": "a" * 40, "siblings": [{"rfilename": file} for file in files]}
        body = files[name] if name else json.dumps(listing).encode()
        is_weights = self.command == "GET" and name in ("model.bin", "model.safetensors")
        # The real one sends large files from another address.
        if is_weights and "?" not in self.path:
            self.answer(302, {"Location": f"{self.path}?signed", "Content-Length": 0})
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.knows_ranges else 0
        headers = {
            "Content-Length": hub.claimed_size if name and hub.claimed_size else len(body) - start,
            "ETag": hub.claimed_hash or hashlib.sha256(body).hexdigest(),
            "X-Repo-Commit": "a" * 40,
        }
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        self.answer(206 if start else 200, headers)
        if is_weights:
            hub.starts.append(start)
            self.wfile.write(body[start : hub.held_at])
            hub.sending.set()
            hub.may_send.wait()
            body = body[max(start, hub.held_at) : hub.cuts.pop(0) if hub.cuts else None]
            start = 0
        if self.command == "GET":
            with suppress(OSError):
                self.wfile.write(body[start:])

    do_HEAD = do_GET

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *args):
        pass


class Hub(ThreadingHTTPServer):
    """Of the weights it sends `held_at` bytes, waits for `may_send`, and hangs up at the next of `cuts`."""

    claimed_size = claimed_hash = None
    held_at = 0
    knows_ranges = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos, self.requests, self.processes = {READY: READY_FILES}, [], []
        self.starts, self.cuts = [], []
        self.sending, self.may_send = threading.Event(), threading.Event()
        self.may_send.set()

    def server_close(self):
        self.may_send.set()
        for process in self.processes:
            process.kill()
            process.wait()
        super().server_close()

    def environment(self):
        ours = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HOME": str(store_dir().parents[1] / "hf"),
        }
        return {k: v for k, v in os.environ.items() if k[:3] != "HF_" and k[-6:].lower() != "_proxy"} | ours

    def start(self, name="tiny", **variables):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", FETCH, name]
        self.processes.append(subprocess.Popen(command, env=self.environment() | variables, **pipes))
        return self.processes[-1]

    def fetch(self, name="tiny", **variables):
        """Its progress lines, and its error message."""
        output, error = self.start(name, **variables).communicate()
        return output.splitlines(), error


def add_broken_parakeet(hub):
    """Enough of it to be downloaded for a while. Its conversion fails."""
    hub.repos["nvidia/parakeet-tdt-0.6b-v3"] = {
        "config.json": b"{}",
        "tokenizer.json": b"{}",
        "model.safetensors": bytes(30_000_000),
    }


def hub_with_real(name):
    """It has that model's real weights, and no other model."""
    hub, files = Hub(), [file for file in install_model(name).iterdir() if file.name != MANIFEST]
    hub.repos = {f"Systran/faster-whisper-{name}": {file.name: file.read_bytes() for file in files}}
    return hub


class Proxy(socketserver.ThreadingTCPServer):
    """Speaks SOCKS 5 and HTTP. Whatever host is asked for, it notes it, and connects only to the hub."""

    daemon_threads = True

    def __init__(self, hub):
        super().__init__(("127.0.0.1", 0), None)
        self.hub, self.asked = hub, set()
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def finish_request(self, client, _address):
        first = client.recv(65536)
        if first[0] == 5:
            client.sendall(b"\5\0")
            request = client.recv(300)
            self.asked.add(("socks", request[5:-2].decode()))
            client.sendall(b"\5\0\0\1" + bytes(6))
            first = b""
        else:
            host = first.split(b"/")[2]
            self.asked.add(("http", host.decode()))
            first = first.replace(b"http://" + host, b"", 1)
        with socket.create_connection(self.hub.server_address) as upstream, suppress(OSError):
            upstream.sendall(first)
            other = {client: upstream, upstream: client}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
