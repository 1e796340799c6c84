"""A stand-in for logind, which can't run in a container. It needs `desktop.start_bus("system-bus")`."""

from tests.rig.notifications import StandIn

NAME = "org.freedesktop.login1"
MANAGER = "/org/freedesktop/login1"
USER = f"{MANAGER}/user/_1000"
PROPERTIES = "org.freedesktop.DBus.Properties"


def session_path(session):
    return f"{MANAGER}/session/{session}"


class Logind(StandIn):
    """With `in_session=False` its callers are user services, which belong to no session."""

    def __init__(self, desktop, in_session=True, session="c1", locked=False):
        self.session = session
        self._in_session = in_session
        self._locked = {session_path(session)} if locked else set()
        # Set once a client knows its session, and so would hear of a lock.
        self.watched = False
        super().__init__(desktop.env["DBUS_SYSTEM_BUS_ADDRESS"], NAME)

    def lock(self, session=None):
        """What `loginctl lock-session` leads to on a desktop with a screen locker."""
        self.request("Lock", session)
        self.set_locked_hint(True, session)

    def unlock(self, session=None):
        self.request("Unlock", session)
        self.set_locked_hint(False, session)

    def suspend(self):
        self.emit(MANAGER, f"{NAME}.Manager", "PrepareForSleep", "b", True)

    def resume(self):
        self.emit(MANAGER, f"{NAME}.Manager", "PrepareForSleep", "b", False)

    def request(self, member, session=None):
        self.emit(session_path(session or self.session), f"{NAME}.Session", member)

    def set_locked_hint(self, locked, session=None):
        path = session_path(session or self.session)
        self._locked = self._locked | {path} if locked else self._locked - {path}
        self._changed(path, "Session", {"LockedHint": ("b", locked)})

    def log_in(self, session):
        self.session = session
        self.emit(MANAGER, f"{NAME}.Manager", "SessionNew", "so", session, session_path(session))
        self._changed(USER, "User", {"Display": self._display()})

    def _changed(self, path, kind, values):
        self.emit(path, PROPERTIES, "PropertiesChanged", "sa{sv}as", f"{NAME}.{kind}", values, [])

    def _display(self):
        return "(so)", (self.session, session_path(self.session)) if self.session else ("", "/")

    def GetSessionByPID(self, _pid):
        return ("o", (session_path(self.session),)) if self._in_session else f"{NAME}.NoSessionForPID"

    def GetUser(self, _uid):
        return "o", (USER,)

    def Get(self, interface, name):
        if (interface, name) == (f"{NAME}.User", "Display"):
            return "v", (self._display(),)
        if (interface, name) == (f"{NAME}.Session", "LockedHint"):
            self.watched = True
            return "v", (("b", self.called_path in self._locked),)
        return "org.freedesktop.DBus.Error.UnknownProperty"
