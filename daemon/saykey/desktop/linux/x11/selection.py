"""Owning a selection (CLIPBOARD or PRIMARY), and serving what it holds."""

import asyncio
from array import array
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple

from Xlib import X, Xatom
from Xlib.protocol.event import SelectionNotify
from Xlib.xobject.drawable import Window

from saykey.desktop.linux.x11.connection import Connection, ConnectionLost, Event
from saykey.events import within

# Well under the 256 KiB that one request can carry.
CHUNK_BYTES = 128 * 1024
STALLED_S = 10.0


class Value(NamedTuple):
    type: int
    bits: int
    data: bytes


# By target, the atom that names a format.
Content = dict[int, Value]


class Selection:
    def __init__(self, connection: Connection, name: str) -> None:
        self.atom = connection.atom(name)
        self.content: Content = {}
        # Called with the asking window and the target, when some of the content has been sent.
        self.on_fetch: Callable[[int, int], None] = lambda requestor, target: None
        # Given a request, it returns the text of an earlier paste, if the asker has yet to read that.
        self.late_content: Callable[[Event], Content | None] = lambda request: None
        self._connection = connection
        self._window = connection.hidden_window()
        self._since = X.CurrentTime
        self._transfers: set[asyncio.Task[None]] = set()
        connection.on(X.SelectionRequest, self._on_request)
        connection.on(X.SelectionClear, self._on_clear)

    def is_ours(self) -> bool:
        owner: object = self._connection.display.get_selection_owner(self.atom)
        return owner == self._window

    def own(self, content: Content, time: int) -> bool:
        """The server refuses if anyone has taken the selection since `time`."""
        self._window.set_selection_owner(self.atom, time)
        self._since = time
        self.content = content if self.is_ours() else {}
        return self.content is content

    def replace(self, expected: Content, content: Content) -> None:
        """Swap what we hold, unless something else has been copied since."""
        if self.content is not expected or not self.is_ours():
            return
        if content:
            self.own(content, self._since)
        else:
            # Destroying the owner's window empties a selection, and can't touch a newer owner's.
            self._window.destroy()
            self._window, self.content = self._connection.hidden_window(), {}

    def close(self) -> None:
        for transfer in self._transfers:
            transfer.cancel()

    def _on_clear(self, event: Event) -> None:
        if event.atom == self.atom and not self.is_ours():
            self.content = {}

    def _on_request(self, event: Event) -> None:
        if event.selection != self.atom:
            return
        place = event.property or event.target
        served = self._serve(event.requestor, event.target, place, self.late_content(event) or self.content)
        fields = {"time": event.time, "selection": self.atom, "target": event.target}
        answer = SelectionNotify(requestor=event.requestor, property=place if served else X.NONE, **fields)
        event.requestor.send_event(answer)

    def _serve(self, requestor: Window, target: int, place: int, content: Content) -> bool:
        targets, timestamp = self._connection.atom("TARGETS"), self._connection.atom("TIMESTAMP")
        if target == targets:
            requestor.change_property(place, Xatom.ATOM, 32, [targets, timestamp, *content])
        elif target == timestamp:
            requestor.change_property(place, Xatom.INTEGER, 32, [self._since])
        elif not (value := content.get(target)):
            return False
        else:
            if len(value.data) <= CHUNK_BYTES:
                _write(requestor, place, value)
            else:
                self._start_transfer(requestor, place, value)
            self.on_fetch(requestor.id, target)
        return True

    def _start_transfer(self, requestor: Window, place: int, value: Value) -> None:
        """Large data goes in pieces, each once the reader has deleted the last (INCR)."""
        connection = self._connection
        deletion = (requestor, place, X.PropertyDelete)

        async def transfer(deletions: asyncio.Queue[Event]) -> None:
            for start in (*range(0, len(value.data), CHUNK_BYTES), len(value.data)):
                if await within(STALLED_S, deletions.get()) is None:
                    return
                with suppress(ConnectionLost), connection.talking():
                    _write(requestor, place, value._replace(data=value.data[start : start + CHUNK_BYTES]))

        watch = ExitStack()
        deletions = watch.enter_context(
            connection.expecting(
                X.PropertyNotify, lambda event: (event.window, event.atom, event.state) == deletion
            )
        )
        requestor.change_attributes(event_mask=X.PropertyChangeMask)
        requestor.change_property(place, connection.atom("INCR"), 32, [len(value.data)])
        task = asyncio.create_task(transfer(deletions))
        self._transfers.add(task)
        task.add_done_callback(self._transfers.discard)
        task.add_done_callback(lambda _: watch.close())


def _write(window: Window, place: int, value: Value) -> None:
    data = value.data if value.bits == 8 else array("H" if value.bits == 16 else "I", value.data)
    window.change_property(place, value.type, value.bits, data)
