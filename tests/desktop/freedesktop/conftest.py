"""The back ends run on a loop of their own, as in the daemon, while the test plays the user."""

import asyncio
import inspect
import logging
import os
import threading
from unittest import mock

import pytest

from saykey.desktop.interfaces import TrayView
from saykey.desktop.linux.freedesktop.backends import FreedesktopBackends
from tests.rig.desktop import Desktop


class App:
    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.backends = self.do(FreedesktopBackends)
        self.happened = []

    def do(self, function, *arguments, **options):
        async def on_loop():
            result = function(*arguments, **options)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(on_loop(), self.loop).result(60)

    def action(self, name):
        return lambda: self.happened.append(name if threading.current_thread() is self.thread else "off loop")

    def show(self, state="sleep", tooltip="Asleep", menu=()):
        self.do(self.backends.tray.show, TrayView(state, tooltip, menu, self.action("click")))

    def notify(self, summary, body=""):
        self.do(self.backends.notifier.notify, summary, body)

    def watch_session(self):
        events = []
        self.do(self.backends.session.watch, lambda event: events.append(event.name))
        return events

    def close(self):
        self.do(self.backends.close)
        left_running = asyncio.all_tasks(self.loop)
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
        assert not [task for task in left_running if not task.done()]


@pytest.fixture
def desktop():
    """Nothing is started. This process takes on the desktop's environment, and sees later changes to it."""
    with Desktop() as desktop, mock.patch.dict(os.environ, desktop.env, clear=True):
        desktop.env = os.environ
        yield desktop


@pytest.fixture
def app(desktop, caplog):
    caplog.set_level(logging.INFO)
    app = App()
    yield app
    app.close()
    assert [record.getMessage() for record in caplog.get_records("call") if record.exc_info] == []
