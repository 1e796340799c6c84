"""A keyboard of Saykey's own, through zwp_virtual_keyboard_v1, with a layout made for the text."""

import asyncio
import os
import time
from contextlib import suppress

from saykey.desktop.linux.keys import (
    BLANK_CODE,
    BLANK_KEYSYM,
    NAMED,
    US_CODES,
    XKB_OFFSET,
    codes_of,
    keysym_name,
    modifiers_of,
)
from saykey.desktop.linux.wayland.connection import Connection, ConnectionLost, request
from saykey.desktop.typist import Keyboard
from saykey.settings.hotkey import Hotkey

MANAGER = "zwp_virtual_keyboard_manager_v1"
CREATE = 0
KEYMAP, KEY, MODIFIERS = 0, 1, 2
XKB_V1 = 1
MODIFIER_MAP = {"Shift": "shift_l", "Control": "ctrl_l", "Mod1": "alt_l", "Mod4": "super_l"}
MASKS = {"shift": 1, "ctrl": 4, "alt": 8, "super": 64}
# On a seat that had no keyboard, applications ask for keys only once they have heard of this one.
ANNOUNCING_S = 0.3
# An X11 application looks a key up when it gets round to the event, so the layout must outlast that.
READING_S = 0.4
# A compositor disconnects an application that falls too far behind with its events.
BATCH_PAUSE_S = 0.02
LONGEST_TYPED = 1000

# Chromium goes by a key's place unless it gives a letter or a digit: a comma on the place of Backspace
# deletes, and a space on the place of Escape is lost. So characters go only on the keys of characters.
TEXT_CODES = frozenset(US_CODES.values())
SPACE = NAMED["space"][0]
FIXED = {code: keysym for name, (code, keysym) in NAMED.items() if name != "alt_gr"} | {
    BLANK_CODE: BLANK_KEYSYM
}


def is_offered(connection: Connection) -> bool:
    return MANAGER in connection.globals and "wl_seat" in connection.globals


def _fits_one_layout(text: str) -> bool:
    return len(set(text) - {" "}) <= len(TEXT_CODES)


class VirtualKeyboard(Keyboard):
    """It joins the seat at its first use and stays."""

    def __init__(self, connection: Connection, types_while_held: bool) -> None:
        self.types_while_held = types_while_held
        self._connection = connection
        self._id = 0
        self._ready_at = 0.0
        self._typed_at = -READING_S
        self._codes: dict[str, int] = {}

    def prepare(self) -> None:
        with suppress(ConnectionLost):
            self._plug_in()

    def break_lone_tap(self) -> None:
        with suppress(ConnectionLost):
            self._plug_in()
            self._connection.send(b"".join(request(self._id, KEY, 0, BLANK_CODE, down) for down in (1, 0)))

    def is_better_pasted(self, text: str) -> bool:
        # Chromium keeps only 16 bits of a key's character.
        return max(text) > "\uffff" or len(text) > LONGEST_TYPED or not _fits_one_layout(text)

    def _plug_in(self) -> None:
        if not self._id:
            seat, manager = self._connection.bind("wl_seat"), self._connection.bind(MANAGER)
            self._id = self._connection.new_id()
            self._connection.send(request(manager, CREATE, seat, self._id))
            self._upload(dict(US_CODES))
            self._ready_at = time.monotonic() + ANNOUNCING_S

    async def ready(self, characters: str) -> None:
        """Afterwards at least the first character has a key, and all have if they fit."""
        self._plug_in()
        await asyncio.sleep(self._ready_at - time.monotonic())
        text = characters[:LONGEST_TYPED]
        missing = set(text) - {" ", *self._codes}
        if missing and (text[0] in missing or _fits_one_layout(text)):
            await asyncio.sleep(self._typed_at + READING_S - time.monotonic())
            self._upload(_layout_for(text))

    async def type(self, text: str) -> int:
        codes = []
        for character in text:
            if (code := SPACE if character == " " else self._codes.get(character)) is None:
                break
            codes.append(code)
        await self._tap(codes, 0)
        return len(codes)

    async def press(self, chord: Hotkey, times: int) -> None:
        code = self._codes[chord.key] if len(chord.key) == 1 else min(codes_of(chord.key))
        await self._tap([code] * times, sum(MASKS[name] for name in modifiers_of(chord)))

    async def pause(self) -> None:
        await asyncio.sleep(BATCH_PAUSE_S)

    async def _tap(self, codes: list[int], modifiers: int) -> None:
        # In one write, so that no key stays down long enough to repeat, even if Saykey is killed.
        self._typed_at = time.monotonic()
        now = int(self._typed_at * 1000) & 0xFFFFFFFF
        keys = b"".join(request(self._id, KEY, now, code, down) for code in codes for down in (1, 0))
        held, lifted = (request(self._id, MODIFIERS, mask, 0, 0, 0) for mask in (modifiers, 0))
        self._connection.send(held + keys + lifted)
        await self._connection.round_trip()

    def _upload(self, codes: dict[str, int]) -> None:
        keymap = _keymap(codes).encode() + b"\0"
        with os.fdopen(os.memfd_create("keymap"), "wb") as file:
            file.write(keymap)
            file.flush()
            self._connection.send(request(self._id, KEYMAP, XKB_V1, len(keymap)), [file.fileno()])
        self._codes = codes


def _layout_for(text: str) -> dict[str, int]:
    """Keys for as much of the text as fits, each in its US place if it has one."""
    wanted = list(dict.fromkeys(text.replace(" ", "") + "".join(US_CODES)))[: len(TEXT_CODES)]
    codes = {character: US_CODES[character] for character in wanted if character in US_CODES}
    free = iter(sorted(TEXT_CODES - set(codes.values())))
    return {character: codes.get(character) or next(free) for character in wanted}


def _keymap(codes: dict[str, int]) -> str:
    keysyms = FIXED | {code: keysym_name(character) for character, code in codes.items()}
    names = "".join(f"<K{code}> = {code + XKB_OFFSET};" for code in keysyms)
    keys = "".join(f'key <K{code}> {{ type = "ONE_LEVEL", [ {name} ] }};' for code, name in keysyms.items())
    modifiers = "".join(f"modifier_map {bit} {{ <K{NAMED[key][0]}> }};" for bit, key in MODIFIER_MAP.items())
    return (
        f'xkb_keymap {{ xkb_keycodes "saykey" {{ minimum = 8; maximum = 255; {names} }};'
        'xkb_types "saykey" { include "complete" }; xkb_compatibility "saykey" { include "complete" };'
        f'xkb_symbols "saykey" {{ {keys} {modifiers} }}; }};'
    )
