import shutil

import pytest

from saykey.desktop.linux.freedesktop import bus, session
from tests.rig.desktop import wait_until
from tests.rig.logind import Logind
from tests.rig.notifications import StandIn


class ScreenSaver(StandIn):
    def __init__(self, desktop, maker, active=False):
        self._name = f"org.{maker}.ScreenSaver"
        self._active = active
        super().__init__(desktop.env["DBUS_SESSION_BUS_ADDRESS"], self._name)

    def set_active(self, active):
        self._active = active
        self.emit("/" + self._name.replace(".", "/"), self._name, "ActiveChanged", "b", active)

    def GetActive(self):
        return "b", (self._active,)


@pytest.fixture
def buses(desktop):
    return desktop.start_bus(), desktop.start_bus("system-bus")


def expect(events, *names):
    wait_until(lambda: len(events) >= len(names), lambda: f"{names} in {events}")
    assert events == list(names)


@pytest.mark.parametrize("maker", ["freedesktop", "gnome", "xfce", "mate", "cinnamon"])
def test_a_screen_saver_locks_and_unlocks(desktop, buses, app, maker):
    saver = ScreenSaver(desktop, maker)
    events = app.watch_session()
    saver.set_active(True)
    saver.set_active(False)
    expect(events, "LOCKED", "UNLOCKED")


def test_a_screen_saver_that_dies_leaves_no_lock_behind(desktop, buses, app):
    saver = ScreenSaver(desktop, "xfce", active=True)
    events = app.watch_session()
    expect(events, "LOCKED")
    saver.stop()
    expect(events, "LOCKED", "UNLOCKED")


@pytest.mark.parametrize("in_session", [True, False])
def test_logind_reports_a_lock_that_was_there_and_sleep(desktop, buses, app, in_session):
    logind = Logind(desktop, in_session, locked=True)
    events = app.watch_session()
    expect(events, "LOCKED")
    logind.unlock()
    logind.lock()
    logind.suspend()
    logind.resume()
    logind.set_locked_hint(False)
    expect(events, "LOCKED", "UNLOCKED", "LOCKED", "SUSPENDING", "RESUMED", "UNLOCKED")


def test_another_session_s_lock_is_ignored(desktop, buses, app):
    logind = Logind(desktop)
    events = app.watch_session()
    logind.lock("c2")
    logind.suspend()
    expect(events, "SUSPENDING")


def test_a_user_service_follows_a_later_login(desktop, buses, app):
    logind = Logind(desktop, in_session=False, session=None)
    events = app.watch_session()
    logind.log_in("c7")
    logind.lock()
    expect(events, "LOCKED")


def test_a_lock_request_that_no_locker_confirms_wears_off(desktop, buses, app, monkeypatch):
    monkeypatch.setattr(session, "UNCONFIRMED_LOCK_S", 0.05)
    logind = Logind(desktop)
    events = app.watch_session()
    logind.request("Lock")
    expect(events, "LOCKED", "UNLOCKED")


def test_the_screen_stays_locked_until_every_locker_lets_go(desktop, buses, app):
    logind, saver = Logind(desktop), ScreenSaver(desktop, "gnome", active=True)
    events = app.watch_session()
    expect(events, "LOCKED")
    logind.lock()
    logind.unlock()
    logind.suspend()
    expect(events, "LOCKED", "SUSPENDING")
    saver.set_active(False)
    expect(events, "LOCKED", "SUSPENDING", "UNLOCKED")


def test_a_late_or_restarted_bus_is_found_without_any_timer(desktop, app, monkeypatch):
    monkeypatch.setattr(bus, "RETRY_DELAYS_S", ())
    shutil.rmtree(desktop.runtime)
    events = app.watch_session()
    desktop.runtime.mkdir()
    for count in (0, 1):
        # Moved into place once it listens, since nothing would try a second time.
        server = desktop.start_bus("starting")
        wait_until(
            lambda: desktop.succeeds(
                "dbus-send", f"--bus=unix:path={desktop.runtime}/starting", "/", "a.b.C"
            ),
            "it",
        )
        (desktop.runtime / "starting").rename(desktop.runtime / "system-bus")
        Logind(desktop, locked=True)
        expect(events, *["LOCKED", "UNLOCKED"] * count, "LOCKED")
        desktop.stop(server)
        expect(events, *["LOCKED", "UNLOCKED"] * (count + 1))
