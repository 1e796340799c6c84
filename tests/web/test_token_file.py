import json
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from saykey.cli.web import web
from saykey.errors import SaykeyError
from saykey.web import server, token_file
from saykey.web.token_file import read_token, usual_file
from tests.rig.browser import fetch
from tests.rig.desktop import Desktop, wait_until

TOKEN = "kT4-wq9_Zr2mVb7xYp0sLd"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    usual_file().parent.mkdir()
    usual_file().touch(0o600)
    return usual_file()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line", ["{}", "{}\n", "{}\r\n", " {} \r\n\r\n", '"{}" \r\n'])
def test_it_is_read_as_people_save_it(file, encoding, line):
    file.write_bytes(line.format(TOKEN).encode(encoding))
    assert read_token(None) == read_token(file) == TOKEN


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("\n", "is empty"),
        ("secret", "too easy to guess"),
        ("ab" * 20, "too easy to guess"),
        (f"Bearer {TOKEN}", "only the token"),
        (f"{TOKEN}é", "only the token"),
        (TOKEN * 500, "only the token"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_token_is_refused_with_the_way_out_and_is_not_quoted(file, text, told):
    file.write_text(text)
    with pytest.raises(SaykeyError, match=f"{told}.*--new-token") as raised:
        read_token(None)
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize("mode", [0o644, 0o640, 0o602])
def test_a_file_that_is_not_private_is_refused(file, mode):
    file.write_text(TOKEN)
    file.chmod(mode)
    with pytest.raises(SaykeyError, match="chmod 600"):
        read_token(None)


def test_where_modes_say_nothing_the_file_must_be_in_the_users_profile(file, tmp_path, monkeypatch):
    file.write_text(TOKEN)
    file.chmod(0o666)
    monkeypatch.setattr(token_file, "TemporaryFile", file.open)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read_token(None) == TOKEN
    monkeypatch.setenv("HOME", str(tmp_path / "elsewhere"))
    with pytest.raises(SaykeyError, match="Move it into"):
        read_token(None)


def test_only_a_file_that_was_named_must_exist(file):
    file.unlink()
    assert read_token(None) is None
    with pytest.raises(SaykeyError, match=r"No such file.*--new-token --token-file"):
        read_token(file)


def test_a_new_token_replaces_the_old_one_but_no_other_kind_of_file(file, tmp_path):
    file.write_text(TOKEN)
    file.chmod(0o644)
    assert CliRunner().invoke(web, "--new-token").stdout.strip() == read_token(None) != TOKEN
    other = tmp_path / "new/key"
    assert CliRunner().invoke(web, ["--new-token", "--token-file", other]).stdout.strip() == read_token(other)
    old = read_token(other)
    assert CliRunner().invoke(web, ["--new-token", "--token-file", other]).stdout.strip() == read_token(other)
    assert read_token(other) != old
    (link := tmp_path / "link").symlink_to(other)
    (key := tmp_path / "key").write_text(foreign := "0123456789abcdef" * 2 + "\n")
    for path, told in (
        (key, "not a token"),
        (link, "not a token"),
        (tmp_path, "not a token"),
        (key / "x", "Can't"),
    ):
        assert told in str(CliRunner().invoke(web, ["--new-token", "--token-file", path]).exception)
    assert key.read_text() == foreign and link.is_symlink()


def test_with_a_fixed_token_the_port_is_fixed_too(file, monkeypatch):
    file.write_text(TOKEN)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "USUAL_PORT", taken.getsockname()[1])
        assert "Address already in use" in str(CliRunner().invoke(web, "--no-browser").exception)


def trays_server(desktop, mode, linger_s):
    """The process, and the address of its API. There is no daemon."""
    (file := desktop.home / ".config/saykey/token.txt").parent.mkdir(parents=True, exist_ok=True)
    file.write_text(TOKEN)
    file.chmod(mode)
    browser, opened = desktop.root / "browser", desktop.root / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" >{opened}\n')
    browser.chmod(0o755)
    opened.touch()
    command = (sys.executable, "-m", "saykey.web.from_tray", str(linger_s))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    process = desktop.spawn(*command, env={"BROWSER": str(browser)}, **pipes)
    process.stdin.write(b'"settings"\n')
    return process, f"http://{urlsplit(wait_until(opened.read_text, 'the browser')).netloc}/v1"


def test_the_trays_server_has_the_token_and_stays_while_the_api_is_called():
    with Desktop() as desktop:
        process, address = trays_server(desktop, 0o600, linger_s=5)
        with process:
            for _ in range(14):
                answer = fetch(f"{address}/models", Authorization=f"Bearer {TOKEN}")
                assert (answer.status, "Saykey is not running" in answer.text) == (503, True)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
            assert process.wait(30) == 0


def test_a_bad_token_file_does_not_keep_the_tray_from_its_page():
    with Desktop() as desktop:
        process, address = trays_server(desktop, 0o644, linger_s=60)
        with process:
            assert "chmod 600" in json.loads(process.stdout.readline())
            assert fetch(f"{address}/models", Authorization=f"Bearer {TOKEN}").status == 401
