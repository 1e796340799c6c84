"""A stand-in for the model hub, on the loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from saykey.models import store

READY, CHECKPOINT = "Systran/faster-whisper-tiny", "openai/whisper-tiny"
READY_FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"{}",
    "vocabulary.txt": b"word",
    "model.bin": b"\6\0\0\0\14\0WhisperSpec\0" + bytes(300_000),
}
# The hub's address is read once, at import, so each download has a process of its own.
FETCH = """
import sys
from saykey.models.download import fetch_model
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
        self.send_response(200)
        self.send_header("Content-Length", str(hub.claimed_size if name and hub.claimed_size else len(body)))
        self.send_header("ETag", hub.claimed_hash or hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET":
            if name == "model.bin":
                hub.sending.set()
                hub.may_send.wait()
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


class Hub(ThreadingHTTPServer):
    claimed_size = claimed_hash = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos, self.requests, self.processes = {READY: READY_FILES}, [], []
        self.sending, self.may_send = threading.Event(), threading.Event()
        self.may_send.set()

    def start(self, name="tiny", port=None):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{port or self.server_port}",
            "HF_HOME": str(store.store_dir().parents[1] / "hf"),
            "no_proxy": "127.0.0.1",
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.processes.append(subprocess.Popen([sys.executable, "-c", FETCH, name], env=environment, **pipes))
        return self.processes[-1]

    def fetch(self, name="tiny", port=None):
        """Its progress lines, and its error message."""
        output, error = self.start(name, port).communicate()
        return output.splitlines(), error
