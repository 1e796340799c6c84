import threading

import pytest

from saykey.desktop.linux.freedesktop import bus as bus_module
from tests.rig.desktop import wait_until
from tests.rig.notifications import Notifications


@pytest.fixture
def bus(desktop):
    # The bus would start whatever notification server is installed.
    services = desktop.home / ".local/share/dbus-1/services"
    services.mkdir(parents=True)
    (services / "org.freedesktop.Notifications.service").write_text(
        "[D-BUS Service]\nName=org.freedesktop.Notifications\nExec=/bin/false\n"
    )
    return desktop.start_bus()


@pytest.mark.parametrize(
    ("capabilities", "sent"), [(["body-markup"], "&lt;i&gt;a &amp; b\ufffd"), (["body"], "<i>a & b\ufffd")]
)
def test_a_body_is_shown_as_plain_text(desktop, bus, app, capabilities, sent):
    server = Notifications(desktop, capabilities)
    app.notify("A & B\udc80", "<i>a & b\0")
    assert wait_until(lambda: server.raw, "the notice") == [("A & B\ufffd", sent)]


def test_a_repeated_notice_replaces_the_earlier_one(desktop, bus, app):
    server = Notifications(desktop)
    app.notify("No microphone", "first")
    wait_until(lambda: server.seen, "the first notice")
    app.notify("Text kept")
    for count in range(50):
        app.notify("No microphone", str(count))
    wait_until(lambda: ("No microphone", "49") in server.seen, "the last notice")
    assert sorted(server.showing.values()) == [("No microphone", "49"), ("Text kept", "")]


def test_notices_wait_for_a_late_server_with_one_log_line(desktop, bus, app, caplog):
    for summary in ("One", "Two"):
        app.notify(summary)
        app.do(app.backends.session_bus.settled)
    assert len(caplog.messages) == 1
    server = Notifications(desktop)
    wait_until(lambda: server.seen == [("One", ""), ("Two", "")], lambda: server.seen)


def test_notices_go_on_after_the_bus_restarts(desktop, bus, app):
    server = Notifications(desktop)
    app.notify("Other")
    app.notify("Same", "before")
    wait_until(lambda: len(server.seen) == 2, "the notices")
    desktop.stop(bus)
    desktop.start_bus()
    server = Notifications(desktop)
    app.notify("Same", "after")
    assert wait_until(lambda: server.showing, "the notice") == {1: ("Same", "after")}


def test_a_server_that_hung_gets_its_notices_with_the_next_one(desktop, bus, app, caplog, monkeypatch):
    awake = threading.Event()

    class Hanging(Notifications):
        def GetCapabilities(self):
            awake.wait()
            return super().GetCapabilities()

    server = Hanging(desktop)
    app.watch_session()
    with monkeypatch.context() as patch:
        patch.setattr(bus_module, "TIMEOUT_S", 0.3)
        app.notify("One")
        wait_until(lambda: "did not answer" in caplog.text, "the call to be given up")
    awake.set()
    app.notify("Two")
    wait_until(lambda: server.seen == [("One", ""), ("Two", "")], lambda: server.seen)


def test_a_real_server_is_started_and_shows_one_notice_for_each_summary(desktop, app):
    desktop.start_x()
    desktop.start_bus()
    for summary in ("No microphone", "No microphone", "Text kept"):
        app.notify(summary, "<b>unclosed & plain")
        app.do(app.backends.session_bus.settled)
    wait_until(lambda: desktop.run("dunstctl", "count", "displayed").stdout.strip() == "2", "two notices")
