"""A stand-in for a recent xdg-desktop-portal, written from its interface descriptions.

It holds callers to the rules there: register first, bind once a session, use a restore token once.
"""

import time
import uuid

from jeepney import DBusAddress, HeaderFields, new_signal
from Xlib import XK

from saykey.desktop.linux.keys import BLANK_CODE, NAMED
from tests.rig.desktop import wait_until
from tests.rig.notifications import StandIn

PATH = "/org/freedesktop/portal/desktop"
PREFIX = "org.freedesktop.portal."
NOT_ALLOWED = PREFIX + "Error.NotAllowed"
NOTHING = (None, ())
MODIFIERS = {XK.XK_Shift_L: "shift", XK.XK_Control_L: "ctrl", XK.XK_Alt_L: "alt", XK.XK_Super_L: "logo"}
KEYSYM_NAMES = {value: name[3:] for name, value in vars(XK).items() if name.startswith("XK_")}


class Portal(StandIn):
    """A version of 0 leaves the interface out. `user` is what becomes of a dialog: agrees, refuses or waits.

    `keys` grows with each (modifiers, key) pressed, which `on_key` is called with too.
    """

    def __init__(self, desktop, shortcuts=2, remote_desktop=2, on_key=lambda modifiers, key: None):
        self.versions = {PREFIX + "GlobalShortcuts": shortcuts, PREFIX + "RemoteDesktop": remote_desktop}
        self.user = "agrees"
        self.dialogs_shown = 0
        # The shortcuts that it has from before, and the words for a trigger.
        self.remembered, self.describe = [], str
        self.open_dialogs = {}
        self.app_ids = {}
        self.sessions = {}
        self.tokens = set()
        self.keys = []
        self.down = []
        self._on_key = on_key
        self._callers = set()
        super().__init__(desktop.env["DBUS_SESSION_BUS_ADDRESS"], PREFIX + "Desktop")

    def bound(self):
        """Each bound trigger's session and shortcut id."""
        return {
            details["preferred_trigger"][1]: (path, name)
            for path, session in list(self.sessions.items())
            for name, details in session.get("bound", ())
        }

    def trigger(self, trigger, down, stamp=None):
        """Unless it is given, the timestamp is as GNOME's."""
        session, name = wait_until(lambda: self.bound().get(trigger), lambda: f"{trigger} in {self.bound()}")
        member = "Activated" if down else "Deactivated"
        values = (session, name, int(time.monotonic() * 1000) % 2**32 if stamp is None else stamp, {})
        self._tell(self.sessions[session]["owner"], PATH, "GlobalShortcuts", member, "osta{sv}", *values)

    def answer_dialogs(self, agrees):
        while self.open_dialogs:
            self.open_dialogs.popitem()[1](agrees)

    def end_sessions(self):
        while self.sessions:
            path, session = self.sessions.popitem()
            self._tell(session["owner"], path, "Session", "Closed", "a{sv}", {})

    def _answer(self, call):
        self._sender = call.header.fields[HeaderFields.sender]
        self._interface = call.header.fields[HeaderFields.interface]
        if self._interface.startswith(PREFIX):
            self._callers.add(self._sender)
        return super()._answer(call)

    def _tell(self, owner, path, interface, member, signature, *values):
        signal = new_signal(DBusAddress(path, interface=PREFIX + interface), member, signature, values)
        signal.header.fields[HeaderFields.destination] = owner
        self._connection.send(signal)

    def _handle(self, kind, token):
        return f"{PATH}/{kind}/{self._sender[1:].replace('.', '_')}/{token[1]}"

    def _request(self, options, results, asks=False):
        """Without a dialog the response overtakes the reply, as it may."""
        owner, handle = self._sender, self._handle("request", options["handle_token"])

        def respond(agrees):
            self._tell(
                owner, handle, "Request", "Response", "ua{sv}", *((0, results()) if agrees else (1, {}))
            )

        self.dialogs_shown += asks
        if asks and self.user == "waits":
            self.open_dialogs[handle] = respond
        else:
            respond(not asks or self.user == "agrees")
        return "o", (handle,)

    def Register(self, app_id, _options):
        if self._sender in self.app_ids or self._sender in self._callers:
            return PREFIX + "Error.Failed"
        self.app_ids[self._sender] = app_id
        return NOTHING

    def Get(self, interface, _name):
        version = self.versions.get(interface)
        return ("v", (("u", version),)) if version else "org.freedesktop.DBus.Error.InvalidArgs"

    def CreateSession(self, options):
        if not self.versions[self._interface]:
            return "org.freedesktop.DBus.Error.UnknownMethod"
        if self._sender not in self.app_ids:
            return NOT_ALLOWED
        path = self._handle("session", options["session_handle_token"])
        self.sessions[path] = {"owner": self._sender}
        return self._request(options, lambda: {"session_handle": ("s", path)})

    def Close(self):
        self.sessions.pop(self.called_path, None)
        self.open_dialogs.pop(self.called_path, None)
        return NOTHING

    def ListShortcuts(self, _path, options):
        return self._request(options, lambda: {"shortcuts": ("a(sa{sv})", self.remembered)})

    def ConfigureShortcuts(self, _path, _parent, _options):
        self.dialogs_shown += 1
        return NOTHING

    def BindShortcuts(self, path, shortcuts, _parent, options):
        if (session := self.sessions.get(path)) is None or "bound" in session:
            return NOT_ALLOWED
        session["bound"] = []

        def bind():
            session["bound"] = shortcuts
            described = [
                (name, {"trigger_description": ("s", self.describe(each["preferred_trigger"][1]))})
                for name, each in shortcuts
            ]
            return {"shortcuts": ("a(sa{sv})", described)}

        return self._request(options, bind, asks=True)

    def SelectDevices(self, path, options):
        self.sessions[path] |= {name: value for name, (_, value) in options.items()}
        return self._request(options, dict)

    def Start(self, path, _parent, options):
        session = self.sessions[path]
        is_restored = session.get("restore_token") in self.tokens
        self.tokens.discard(session.get("restore_token"))

        def start():
            session["started"] = True
            results = {"devices": ("u", session["types"])}
            if session.get("persist_mode") == 2:
                self.tokens.add(token := str(uuid.uuid4()))
                results["restore_token"] = ("s", token)
            return results

        return self._request(options, start, asks=not is_restored)

    def NotifyKeyboardKeycode(self, path, options, code, state):
        if code == BLANK_CODE:
            return NOTHING
        return self.NotifyKeyboardKeysym(
            path, options, XK.string_to_keysym(dict(NAMED.values())[code]), state
        )

    def NotifyKeyboardKeysym(self, path, _options, keysym, state):
        if not self.sessions.get(path, {}).get("started"):
            return NOT_ALLOWED
        if state and keysym not in MODIFIERS:
            self.keys.append(([MODIFIERS[each] for each in self.down], KEYSYM_NAMES[keysym]))
            self._on_key(*self.keys[-1])
        (self.down.append if state else self.down.remove)(keysym)
        return NOTHING
