"""Waiting for a daemon to end. This one lets go of the lock only once it is being waited for."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from saykey.control import client, instance
from saykey.control.transport import transport


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setattr(client, "request", lambda *_, **__: {})
    monkeypatch.setattr(client, "follow", lambda: iter([{}]))
    with ExitStack() as lock:
        lock.enter_context(instance.only_instance())
        monkeypatch.setattr(instance.time, "sleep", lambda _: lock.close())
        yield lock


def test_once_it_has_been_stopped_another_can_start(daemon):
    instance.stop_daemon()
    with instance.only_instance():
        pass


def test_one_that_takes_over_waits_for_the_lock(daemon):
    with instance.taking_over():
        pass


def test_a_successor_is_not_waited_for(daemon, monkeypatch):
    def succeed(*_):
        Path(transport.folder(), "daemon.lock").write_text("1\n")

    monkeypatch.setattr(client, "request", succeed)
    monkeypatch.setattr(instance.time, "sleep", lambda _: pytest.fail("it waited"))
    instance.stop_daemon()
