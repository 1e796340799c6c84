"""The focused window, from a script that Saykey has KWin run."""

import json
import logging
from contextlib import suppress
from importlib.resources import files
from tempfile import NamedTemporaryFile

from saykey import APP_ID
from saykey.desktop.interfaces import Window
from saykey.desktop.linux.display import runtime_dir
from saykey.desktop.linux.followed_focus import FollowedFocus
from saykey.desktop.linux.freedesktop.bus import Bus, Remote
from saykey.desktop.linux.freedesktop.objects import BusError, Interface, Method
from saykey.desktop.linux.processes import program_of
from saykey.events import within

log = logging.getLogger(__name__)

SCRIPTING = Remote("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting")
PATH, INTERFACE = "/Focus", f"{APP_ID}.Focus"
STARTING_S = 10.0
# In these, Enter runs a command.
LAUNCHERS = ("krunner", "plasmashell")


class KWinFocus(FollowedFocus):
    def __init__(self, bus: Bus) -> None:
        super().__init__()
        self._bus = bus
        self._active: Window | None = None
        self._has_reported = self._is_followed = False

    @property
    def _window(self) -> Window | None:
        return self._active

    def follow(self) -> None:
        """Loads the script. Only the daemon may, as a second process would replace the first one's."""
        self._is_followed = True
        self._bus.objects.export(
            PATH, Interface(INTERFACE, {"Activated": Method("s s s", "", self._on_activated)})
        )
        self._bus.watch_name(SCRIPTING.name, self._on_kwin)

    async def confirm(self) -> None:
        await super().confirm()
        # What KWin has reported by now arrives before its answer.
        with suppress(BusError):
            await self._bus.call(SCRIPTING, "isScriptLoaded", "s", APP_ID, returns="b")

    async def close(self) -> None:
        if self._is_followed:
            with suppress(BusError):
                await self._unload()

    def _on_kwin(self, owner: str | None) -> None:
        self._active, self._has_reported = None, False
        if owner:
            self._bus.spawn(self._load())

    def _on_activated(self, identity: str, app: str, pid: str) -> None:
        process, program = (int(pid), program_of(int(pid))) if pid.isdecimal() else (0, "")
        is_known = identity and program not in LAUNCHERS
        self._active = Window(hash(identity), app, program, process) if is_known else None
        self._has_reported = True
        self._changed.set()

    async def _load(self) -> None:
        address = json.dumps([self._bus.unique_name, PATH, INTERFACE])
        source = files(__package__).joinpath("focus.js").read_text(encoding="utf-8")
        with NamedTemporaryFile("w", suffix=".js", dir=runtime_dir()) as script:
            print(f"const ADDRESS = {address};", source, sep="\n", file=script, flush=True)
            # A daemon that was killed has left its own.
            await self._unload()
            await self._bus.call(SCRIPTING, "loadScript", "ss", script.name, APP_ID, returns="i")
            await self._bus.call(SCRIPTING, "start")
            await within(STARTING_S, self._until(lambda: self._has_reported))
        if not self._has_reported:
            log.warning("KWin does not tell which window has the focus.")

    async def _unload(self) -> None:
        await self._bus.call(SCRIPTING, "unloadScript", "s", APP_ID, returns="b", timeout=2)
