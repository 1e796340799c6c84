"""A keyboard through the RemoteDesktop portal, and the user's consent to it."""

import asyncio
import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from saykey.checks import Check, failure
from saykey.desktop.findings import Findings
from saykey.desktop.interfaces import DesktopError, Focus, TypingError
from saykey.desktop.linux.display import is_desktop
from saykey.desktop.linux.freedesktop.bus import Remote
from saykey.desktop.linux.freedesktop.gnome_shell import wait_for_shell
from saykey.desktop.linux.freedesktop.input_methods import wait_for_ibus
from saykey.desktop.linux.freedesktop.objects import BusError, Variant
from saykey.desktop.linux.keys import BLANK_CODE, codes_of, modifiers_of
from saykey.desktop.linux.portal.client import PATH, REMOTE_DESKTOP, SHORTCUTS, Portal, Refused
from saykey.desktop.linux.x11.keysyms import NAMED, keysym_of
from saykey.desktop.typist import Keyboard
from saykey.events import within
from saykey.settings.hotkey import Hotkey
from saykey.settings.paths import data_dir

log = logging.getLogger(__name__)

GNOME_BACK_END = Remote(
    "org.freedesktop.impl.portal.desktop.gnome", PATH, "org.freedesktop.impl.portal.RemoteDesktop"
)
BY_CODE, BY_KEYSYM = "NotifyKeyboardKeycode", "NotifyKeyboardKeysym"
KEYBOARD = 1
UNTIL_REVOKED = 2
CONSENT_S = 60.0
# GNOME shows a mark during a session, so one that can be restored is not kept for long. KDE would announce
# each new one.
IDLE_S = 60.0
# Saykey can't see modifiers. This is the time that fingers get to leave those of a hotkey.
LETTING_GO_S = 0.4
# KWin applies a modifier a moment after it has taken it.
MODIFIER_S = 0.02
# GNOME 43 passes a key through IBus, and the release of its modifiers overtakes it. GNOME 48 keeps the order.
INPUT_METHOD_S, INPUT_METHOD_STEPS = 0.1, 5
# The modifiers come up after this long, even if the key is still on its way.
HELD_UP_S = 25.0
INSTALL = "Install xdg-desktop-portal and your desktop's back end for it, such as xdg-desktop-portal-gnome."
REFUSED = (
    "The desktop did not let Saykey use the keyboard. "
    "Dictate again, and allow remote interaction in the dialog that opens."
)


def token_file() -> Path:
    return data_dir() / "remote-desktop-token"


class RemoteKeyboard(Keyboard):
    # The desktop drops the characters that the layout lacks.
    types_characters = False
    batch_size = 1

    def __init__(self, portal: Portal, focus: Focus, findings: Findings, is_kde: bool) -> None:
        # When it last sent a key, and when its Shift was last down.
        self.pressed_at = self.shifted_at = -math.inf
        self._is_free_at = 0.0
        self._may_be_in_menu = self._is_old_gnome = False
        self._findings = findings
        self._is_kde = is_kde
        self._focus = focus
        self._portal = portal
        self._session: str | None = None
        # Gives what went wrong, or "".
        self._opening: asyncio.Task[str] | None = None
        self._is_restorable = False
        self._idle: asyncio.TimerHandle | None = None

    @property
    def is_open(self) -> bool:
        return self._session is not None

    def prepare(self) -> None:
        """Open the session, if need be with a dialog. A refusal stands until this is called again."""
        if self._session is None and (self._opening is None or self._opening.done()):
            self._opening = asyncio.create_task(self._open_and_tell())
        self._postpone_closing()

    def break_lone_tap(self) -> None:
        if self._session:
            self._portal.bus.spawn(self._tap(self._session, BY_CODE, [BLANK_CODE]))

    def note_release(self, hotkey: Hotkey) -> None:
        """A shortcut was released. Alt's menu is averted only now, as a key would have ended the hold."""
        if hotkey.modifiers:
            self._is_free_at = time.monotonic() + LETTING_GO_S
        if "alt" in modifiers_of(hotkey):
            self._may_be_in_menu = True
            self.break_lone_tap()

    async def ready(self, characters: str) -> None:
        """Returns once keys can be sent, and no dialog of Saykey's would get them."""
        if self._opening is None:
            self.prepare()
        try:
            async with asyncio.timeout(CONSENT_S):
                if self._opening and (problem := await asyncio.shield(self._opening)):
                    raise TypingError(problem)
                await self._portal.no_dialog()
        except TimeoutError:
            raise TypingError("The desktop is still asking for your consent. Answer its dialog.") from None
        self._postpone_closing()

    def is_free(self) -> bool:
        return time.monotonic() >= self._is_free_at

    async def pause(self) -> None:
        """None is needed, as the portal has answered for each key."""

    async def press(self, chord: Hotkey, times: int) -> None:
        if (session := self._session) is None:
            raise TypingError(
                "The desktop has ended Saykey's use of the keyboard. Dictate again to allow it."
            )
        self._postpone_closing()
        self.pressed_at = time.monotonic()
        if self._may_be_in_menu:
            # Alt may have come up before the blank key. Pressing it again closes Firefox's menu.
            self._may_be_in_menu = False
            await self._tap(session, BY_CODE, [min(codes_of("alt")), BLANK_CODE])
        with self._noting_shift() if "shift" in modifiers_of(chord) else nullcontext():
            await self._tap(session, *_keys_of(chord))

    async def close(self) -> None:
        if self._opening and self._opening.cancel():
            await asyncio.wait([self._opening])
        if session := self._session:
            self._forget_session()
            await self._portal.close_session(session)

    @contextmanager
    def _noting_shift(self) -> Iterator[None]:
        self.shifted_at = math.inf
        try:
            yield
        finally:
            self.shifted_at = time.monotonic()

    async def _tap(self, session: str, method: str, keys: list[int]) -> None:
        async with AsyncExitStack() as releases:
            for number, key in enumerate(keys):
                if number and self._is_kde:
                    await asyncio.sleep(MODIFIER_S)
                if number and key == keys[-1] and self._is_old_gnome:
                    releases.push_async_callback(lambda: within(HELD_UP_S, self._let_key_pass()))
                releases.push_async_callback(self._send, session, method, key, 0)
                await self._send(session, method, key, 1)

    async def _let_key_pass(self) -> None:
        """Time counts only while the portal, the Shell and IBus answer: the key waits in one that doesn't."""
        for _ in range(INPUT_METHOD_STEPS):
            with suppress(BusError):
                await self._portal.bus.get(GNOME_BACK_END, "AvailableDeviceTypes", "u")
            with suppress(BusError):
                await wait_for_shell(self._portal.bus)
            with suppress(BusError):
                await wait_for_ibus()
            await asyncio.sleep(INPUT_METHOD_S / INPUT_METHOD_STEPS)

    async def _send(self, session: str, method: str, key: int, state: int) -> None:
        try:
            await self._portal.bus.call(REMOTE_DESKTOP, method, "oa{sv}iu", session, {}, key, state)
        except BusError:
            # The end of a session releases its keys.
            await self.close()
            raise

    def _forget_session(self) -> None:
        if self._session:
            self._session = self._opening = None
            self._findings.forget("typist")
        if self._idle:
            self._idle.cancel()

    def _postpone_closing(self) -> None:
        if self._idle:
            self._idle.cancel()
        if self._session and self._is_restorable and not self._is_kde:
            self._idle = asyncio.get_running_loop().call_later(
                IDLE_S, lambda: self._portal.bus.spawn(self.close())
            )

    async def _open_and_tell(self) -> str:
        if problem := await self._open():
            self._findings.note(failure("typist", problem))
        else:
            self._findings.note(Check("typist", "ok", "the RemoteDesktop portal, with your consent"))
        return problem

    async def _open(self) -> str:
        session = None
        try:
            if not (version := await self._portal.version(REMOTE_DESKTOP)):
                return f"This desktop offers Saykey no way to type. {INSTALL}"
            self._is_old_gnome = is_desktop("GNOME") and not await self._portal.version(SHORTCUTS)
            session = await self._portal.open_session(REMOTE_DESKTOP, self._forget_session)
            await self._start(session, version)
            self._session = session
            self._postpone_closing()
        except Refused:
            return REFUSED
        except DesktopError as error:
            return f"{error} Dictate again, or run `saykey doctor`."
        finally:
            if session and not self._session:
                await self._portal.close_session(session)
        return ""

    async def _start(self, session: str, version: int) -> None:
        options: dict[str, Variant] = {"types": ("u", KEYBOARD)}
        if version >= 2:
            options["persist_mode"] = ("u", UNTIL_REVOKED)
            if token := _take_token():
                options["restore_token"] = ("s", token)
        await self._portal.request(REMOTE_DESKTOP, "SelectDevices", "o", session, **options)
        async with self._focus.lent():
            results = await self._portal.request(REMOTE_DESKTOP, "Start", "os", session, "")
        if not results.get("devices", 0) & KEYBOARD:
            raise Refused("The keyboard was left out.")
        self._is_restorable = _keep_token(results.get("restore_token", ""))


def _keys_of(chord: Hotkey) -> tuple[str, list[int]]:
    """Key codes for keys that no layout moves, as some KWins drop the modifiers around a keysym."""
    names = (*modifiers_of(chord), chord.key)
    if set(names) <= {"shift", "insert", "enter", "backspace"}:
        return BY_CODE, [min(codes_of(name)) for name in names]
    keysyms = [keysym_of(name) if len(name) == 1 else NAMED.get(name) or NAMED[f"{name}_l"] for name in names]
    return BY_KEYSYM, keysyms


def _take_token() -> str:
    """A token works once, and the portal refuses a damaged one outright, so none is offered twice."""
    with suppress(OSError, ValueError):
        data = token_file().read_bytes()
        token_file().unlink()
        token = data.decode("ascii").strip()
        return token if token.isprintable() else ""
    return ""


def _keep_token(token: str) -> bool:
    if not token:
        return False
    try:
        token_file().parent.mkdir(parents=True, exist_ok=True)
        with open(token_file(), "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(token)
    except OSError as error:
        log.warning("The desktop will ask for consent again, as it could not be saved: %s", error)
        return False
    return True
