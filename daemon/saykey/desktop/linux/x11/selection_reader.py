"""Reading all that another client's selection holds, so that it can be put back."""

import asyncio
from array import array
from collections.abc import Sequence
from contextlib import suppress

from Xlib import X, Xatom
from Xlib.error import XError

from saykey.desktop.interfaces import CannotLend
from saykey.desktop.linux.selections import MAX_BYTES, NOT_DATA
from saykey.desktop.linux.x11.connection import Connection, ConnectionLost, Event
from saykey.desktop.linux.x11.selection import STALLED_S, Content, Value


class SelectionReader:
    def __init__(self, connection: Connection, selection: int) -> None:
        self._connection = connection
        self._selection = selection
        self._room = MAX_BYTES

    async def read(self, targets: Sequence[int] = ()) -> Content | None:
        """In these formats, or else in all. None if it is too large, or its owner doesn't answer."""
        connection = self._connection
        with suppress(TimeoutError, CannotLend, ConnectionLost, XError):
            with connection.talking():
                if connection.display.get_selection_owner(self._selection) == X.NONE:
                    return {}
                skipped = {X.NONE, *(connection.atom(name) for name in NOT_DATA)}
                self._place = connection.atom("SAYKEY_SAVED")
                # A window of its own, so that a late answer can't be taken for another's.
                self._window = connection.hidden_window()
            try:
                wanted = targets or await self._offered(connection.atom("TARGETS"), skipped)
                return {target: value for target in wanted if (value := await self._read(target))}
            finally:
                with connection.talking():
                    self._window.destroy()
        return None

    async def _offered(self, targets: int, skipped: set[int]) -> list[int]:
        listing = await self._read(targets)
        offered = array("I", listing.data).tolist() if listing and listing.bits == 32 else [Xatom.STRING]
        return [target for target in dict.fromkeys(offered) if target not in skipped]

    async def _read(self, target: int) -> Value | None:
        connection = self._connection

        def is_piece(event: Event) -> bool:
            return bool(event.window == self._window and event.state == X.PropertyNewValue)

        with connection.expecting(
            X.SelectionNotify, lambda event: event.requestor == self._window
        ) as answers:
            with connection.talking():
                self._window.convert_selection(self._selection, target, self._place, X.CurrentTime)
            if (await asyncio.wait_for(answers.get(), STALLED_S)).property == X.NONE:
                return None
        with connection.expecting(X.PropertyNotify, is_piece) as arrivals:
            value = self._take_property()
            with connection.talking():
                in_pieces = value and value.type == connection.atom("INCR")
            if in_pieces:
                value = await self._read_pieces(arrivals)
        if self._room < 0:
            raise CannotLend("The selection is too large.")
        return value

    async def _read_pieces(self, arrivals: asyncio.Queue[Event]) -> Value:
        pieces: list[bytes] = []
        # Read to the end even past the limit: some owners serve nobody else until a transfer is over.
        while True:
            await asyncio.wait_for(arrivals.get(), STALLED_S)
            if not (piece := self._take_property()):
                continue
            if not piece.data:
                return piece._replace(data=b"".join(pieces))
            if self._room >= 0:
                pieces.append(piece.data)

    def _take_property(self) -> Value | None:
        with self._connection.talking():
            words = max(self._room, 0) // 4 + 1
            reply = self._window.get_property(self._place, X.AnyPropertyType, 0, words, delete=True)
            if not reply:
                return None
            if reply.bytes_after:
                self._window.delete_property(self._place)
        value = Value(reply.property_type, reply.format, bytes(reply.value))
        self._room -= len(value.data)
        return value
