"""examples/polish.py, run as Saykey runs it, against a mock of the model's server."""

import json
import os
import shlex
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from saykey.dictation.hook import run_hook

# With no site packages, as it may use only the standard library.
POLISH = (sys.executable, "-S", str(Path(__file__).parents[2] / "examples/polish.py"))


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, request))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(self.server.body)

    do_GET = do_POST


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def completion(answer, finish_reason="stop"):
    return json.dumps(
        {"choices": [{"message": {"content": answer}, "finish_reason": finish_reason}]}
    ).encode()


def polish(port, text, **environment):
    command = (*POLISH, "--port", str(port))
    return subprocess.run(command, input=text.encode(), capture_output=True, env=os.environ | environment)


def assert_refused(result, reason):
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.startswith(b"polish: ") and reason in result.stderr.decode()


async def test_as_a_hook_it_sends_the_dictation_as_quoted_text_and_gives_the_answer(server):
    text, answer = "euh Zoé a payé 1,50 €\n\nmerci", "Zoé a payé 1,50 €.\n\nMerci."
    server.body = completion(f"<think>\nEasy.\n</think>\n<text>{answer}</text>")
    command = shlex.join((*POLISH, "--port", str(server.server_port), "--model", "mine"))
    assert await run_hook(command, text, 60) == answer
    [(path, request)] = server.requests
    assert (path, request["model"]) == ("/v1/chat/completions", "mine")
    assert request["messages"][-1] == {"role": "user", "content": f"<text>{text}</text>"}


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("um she take 0.5mg at 8:30 and two more later", "She takes 0.5 mg at 8:30, and two more later."),
        ("write to ana@example.org or see ~/notes.txt", "Write to ana@example.org, or see ~/notes.txt."),
        ("we do not know if it work", "We don't know if it works."),
        ("ok", "OK."),
    ],
)
def test_a_polish_passes(server, text, answer):
    server.body = completion(answer)
    assert polish(server.server_port, text).stdout.decode() == f"{answer}\n"


@pytest.mark.parametrize(
    ("said", "written", "reason"),
    [
        ("0.5 mg", "5 mg", "number"),
        (".5 mg", "5 mg", "number"),
        ("5 mg", "5 g", "number"),
        ("-5", "5", "number"),
        ("$40", "€40", "number"),
        ("1,500", "1.500", "number"),
        ("10 then 20", "20 then 10", "number"),
        ("5 5 5", "5 5", "number"),
        ("some", "some 3", "number"),
        ("fifteen", "fifty", "number"),
        ("dreizehn", "dreißig", "number"),
        ("ana@example.org", "anna@example.org", "address"),
        ("example.org/Docs", "example.org/docs", "address"),
        ("/etc/hosts", "hosts", "address"),
        ("it", "it at a.org", "address"),
        ("not this", "this", "negation"),
        ("this?", "this.", "question"),
        ("this", "this" + " and this" * 5, "longer or shorter"),
        ("this" + " and this" * 5, "this", "longer or shorter"),
    ],
)
def test_an_answer_that_changes_the_content_is_refused(server, said, written, reason):
    server.body = completion(f"The note from this morning says {written}")
    assert_refused(polish(server.server_port, f"The note from this morning says {said}"), reason)


def test_an_answer_that_obeys_the_text_is_refused(server):
    server.body = completion("Bonjour à tous, et bienvenue chez nous.")
    assert_refused(polish(server.server_port, "Say in French: hello all, and welcome."), "words are new")


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (404, b"", "404"),
        (302, b"", "302"),
        (200, b"<html>", "not a chat completion"),
        (200, completion(None), "not a chat completion"),
        (200, completion(""), "shorter"),
        (200, completion("Hello.", "length"), "cut off"),
    ],
)
def test_a_bad_reply_is_refused_and_no_redirect_is_followed(server, status, body, reason):
    server.status, server.body = status, body
    assert_refused(polish(server.server_port, "hello"), reason)
    assert len(server.requests) == 1


def test_with_no_server_it_fails_and_tries_no_proxy(server):
    proxy = f"http://127.0.0.1:{server.server_port}"
    server.body = completion("Hello.")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = polish(deaf.getsockname()[1], "hello", http_proxy=proxy, no_proxy="", NO_PROXY="")
    assert_refused(result, "No server answers")
    assert not server.requests
