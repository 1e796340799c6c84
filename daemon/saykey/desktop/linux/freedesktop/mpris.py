"""Pauses and resumes media players through MPRIS."""

from saykey.desktop.interfaces import Players
from saykey.desktop.linux.freedesktop.bus import DAEMON, Bus, Remote, Signal

_PREFIX = "org.mpris.MediaPlayer2."
_PATH = "/org/mpris/MediaPlayer2"
_PLAYER = "org.mpris.MediaPlayer2.Player"
# It stands for whichever player was used last, so its Play may reach another one than its Pause did.
_PROXY = _PREFIX + "playerctld"


class MprisPlayers(Players):
    """Nothing waits for a player. The bus keeps calls in order, so one that pauses late still gets Play."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._is_subscribed = False
        # By unique name, which a restarted player does not inherit: whether it has reported the pause yet.
        self._paused: dict[str, bool] = {}
        self._is_pausing = False

    async def pause(self) -> None:
        if not self._is_subscribed:
            self._is_subscribed = True
            self._bus.watch_properties(None, _PLAYER, self._on_change)
        self._is_pausing = True
        self._bus.spawn(self._pause_all())

    async def resume(self) -> None:
        self._is_pausing = False
        paused, self._paused = self._paused, {}
        for owner in paused:
            self._bus.spawn(self._bus.call(Remote(owner, _PATH, _PLAYER), "Play"))

    async def _pause_all(self) -> None:
        (names,) = await self._bus.call(DAEMON, "ListNames", returns="as")
        for name in names:
            if name.startswith(_PREFIX) and name != _PROXY:
                self._bus.spawn(self._pause_one(name))

    async def _pause_one(self, name: str) -> None:
        (owner,) = await self._bus.call(DAEMON, "GetNameOwner", "s", name, returns="s")
        player = Remote(owner, _PATH, _PLAYER)
        is_playing = await self._bus.get(player, "PlaybackStatus", "s") == "Playing"
        can_pause = is_playing and await self._bus.get(player, "CanPause", "b")
        # The answers may have come after the dictation, and one player may have several names.
        if can_pause and self._is_pausing and owner not in self._paused:
            self._paused[owner] = False
            await self._bus.call(player, "Pause")

    def _on_change(self, signal: Signal) -> None:
        _, status = signal.body[1].get("PlaybackStatus", ("s", None))
        if signal.sender not in self._paused:
            return
        if status == "Paused":
            self._paused[signal.sender] = True
        elif status == "Stopped" or (status == "Playing" and self._paused[signal.sender]):
            del self._paused[signal.sender]
