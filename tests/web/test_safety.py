import os
import re
import socket

import psutil
import pytest
from websockets.exceptions import InvalidStatus

from saykey.control.editor import EDITABLE
from saykey.desktop.system import system
from tests.rig.browser import Web, fetch


def test_it_listens_on_loopback_only(headless):
    connections = psutil.Process(headless.process.pid).net_connections()
    assert [each.laddr.ip for each in connections if each.status == "LISTEN"] == ["127.0.0.1"]


def test_without_the_token_nothing_is_served(headless):
    script = re.search(r'src="([^"]+main.js)"', fetch(headless.address).text)[1]
    assert fetch(f"http://{headless.host}{script}").status == 200
    paths = ("/", "/?token=", "/?token=%C3%A9", "/?ticket=", "/files/", "/docs", "/api/status")
    for path in (*paths, script.replace(headless.token, "wrong"), f"/?token={headless.token[:-1]}"):
        for method in ("GET", "POST"):
            assert fetch(f"http://{headless.host}{path}", method).status == 403, path
    for path in ("ws", "events", "meter", "bench"):
        with pytest.raises(InvalidStatus, match="403"):
            headless.connect(path, token="wrong")


def test_a_script_keeps_its_type_where_the_system_calls_it_plain_text(headless, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import mimetypes; mimetypes.add_type('text/plain', '.js')")
    web = Web(headless.saykey, env={"PYTHONPATH": str(tmp_path)})
    script = fetch(f"http://{web.host}/files/{web.token}/main.js")
    assert script.headers["Content-Type"].startswith("text/javascript")


@pytest.mark.parametrize("origin", ["https://example.org", "null", "http://127.0.0.1:1"])
def test_a_foreign_origin_is_refused_even_with_the_token(headless, origin):
    address = f"http://{headless.host}/api/status?token={headless.token}"
    assert fetch(address, "POST", Origin=f"http://{headless.host}").status == 200
    assert fetch(address, "POST", Origin=origin).status == 403
    with pytest.raises(InvalidStatus, match="403"):
        headless.connect(origin=origin)


def test_a_foreign_host_is_refused_even_with_the_token(headless):
    assert fetch(headless.address, Host=headless.host.replace("127.0.0.1", "localhost")).status == 200
    assert fetch(headless.address, Host=headless.host.replace("127.0.0.1", "example.org")).status == 403


def test_the_page_may_load_nothing_foreign_and_tells_nobody_its_address(headless):
    headers = fetch(headless.address).headers
    assert headers["Referrer-Policy"] == "no-referrer"
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "Set-Cookie" not in headers


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *((key, "true") for key in ("text.hook", "Text.Hook", " text.hook", "text. hook", "hook")),
        ("text", {"hook": "true"}),
        ("", {"text": {"hook": "true"}}),
    ],
)
def test_the_page_cannot_set_the_hook(headless, key, value):
    before = headless.saykey.config.read_text()
    assert "can't be set from here" in headless.ask("set", key=key, value=value, was="")["error"]
    assert headless.saykey.config.read_text() == before


def test_a_value_cannot_smuggle_in_another_setting(headless):
    smuggled = 'x"]\nhook = "true'
    saved = headless.ask("set", key="text.vocabulary", value=[smuggled], was=[])["saved"]
    assert saved["text.vocabulary"] == [smuggled]
    assert 'hook = ""' in headless.saykey.cli("config", "show").stdout
    assert not {"text", "text.hook"} & set(EDITABLE)


def test_the_page_cannot_name_a_folder_or_a_repo(headless, tmp_path):
    for name in (str(tmp_path), "someone/whisper", '"someone/whisper"'):
        assert "neither" in headless.ask("set", key="model", value=name, was="base")["error"]
        assert "neither" in headless.ask("download", model=name)["error"]
    for command in ("use", "record", "last", "quit"):
        assert fetch(f"http://{headless.host}/api/{command}?token={headless.token}", "POST").status == 404
    address = f"http://{headless.host}/api/status?token={headless.token}"
    assert '"model":"base"' in fetch(address, "POST", '{"command": "use", "model": "someone/whisper"}').text


def test_a_request_that_is_too_long_or_not_an_object_is_refused(headless):
    address = f"http://{headless.host}/api/status?token={headless.token}"
    assert "64 KiB at most" in fetch(address, "POST", " " * 70_000).text
    assert "one JSON object" in fetch(address, "POST", "[").text


def test_a_connection_of_another_user_is_told_from_ones_own(monkeypatch):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as own,
    ):
        ports = (own.getsockname()[1], server.getsockname()[1])
        assert not system.is_another_users(*ports)
        someone_else = os.getuid() + 1
        monkeypatch.setattr(os, "getuid", lambda: someone_else)
        assert system.is_another_users(*ports)
