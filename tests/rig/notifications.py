"""A stand-in notification server that remembers what it was sent."""

import html
import itertools
import threading

from jeepney import DBusAddress, HeaderFields, MessageType, new_error, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.threading import ReceiveStopped, open_dbus_connection

DO_NOT_QUEUE, REPLACE_EXISTING = 4, 2


class StandIn:
    """Owns a name on a test desktop's bus and answers calls on a thread, until it or the bus is stopped.

    A call goes to the method of the same name, which returns (signature, values) or an error's name.
    """

    def __init__(self, address, name):
        self._connection = open_dbus_connection(address)
        self._connection.send(message_bus.RequestName(name, DO_NOT_QUEUE | REPLACE_EXISTING), serial=9999)
        while (reply := self._connection.receive(timeout=30)).header.message_type is MessageType.signal:
            pass
        assert reply.body == (1,), f"{name} is already taken"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def stop(self):
        if self._thread.is_alive():
            self._connection.interrupt()
            self._thread.join()

    def emit(self, path, interface, member, signature=None, *values):
        self._connection.send(new_signal(DBusAddress(path, interface=interface), member, signature, values))

    def _serve(self):
        try:
            while True:
                call = self._connection.receive()
                if call.header.message_type is MessageType.method_call:
                    self._connection.send(self._answer(call))
        except (ReceiveStopped, OSError):
            self._connection.close()

    def _answer(self, call):
        self.called_path = call.header.fields[HeaderFields.path]
        method = getattr(self, call.header.fields[HeaderFields.member], None)
        result = method(*call.body) if method else "org.freedesktop.DBus.Error.UnknownMethod"
        return new_error(call, result) if isinstance(result, str) else new_method_return(call, *result)


class Notifications(StandIn):
    """`seen` lists every (summary, body) as a user would read it, and `raw` as it was sent.

    `showing` holds, by id, the notices that no later one replaced.
    """

    def __init__(self, desktop, capabilities=("body", "body-markup")):
        self.seen = []
        self.raw = []
        self.showing = {}
        self._capabilities = list(capabilities)
        self._ids = itertools.count(1)
        super().__init__(desktop.env["DBUS_SESSION_BUS_ADDRESS"], "org.freedesktop.Notifications")

    def GetCapabilities(self):
        return "as", (self._capabilities,)

    def Notify(self, _app, replaces, _icon, summary, body, _actions, _hints, _expiry):
        notice = (summary, html.unescape(body) if "body-markup" in self._capabilities else body)
        key = replaces or next(self._ids)
        self.showing[key] = notice
        self.raw.append((summary, body))
        self.seen.append(notice)
        return "u", (key,)
