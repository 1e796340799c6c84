"""The focused window, where the compositor does not tell but applications do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from saykey.desktop.interfaces import Window
from saykey.desktop.linux.atspi.launcher import LAUNCHER, accessibility_bus
from saykey.desktop.linux.atspi.node import PREFIX, REGISTRY, Node, State, applications, ask_for_event
from saykey.desktop.linux.followed_focus import FollowedFocus
from saykey.desktop.linux.freedesktop.bus import DAEMON, Bus, Signal
from saykey.desktop.linux.freedesktop.gnome_shell import GNOME_SHELL
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.processes import SANDBOX_PROXY, program_of
from saykey.events import within

# How long an application gets to answer.
PATIENCE_S = 1.0
# A frozen application's answer still counts when it comes.
FROZEN_PATIENCE_S = 24 * 3600.0
# One that was busy answers first, and then works through its events.
CATCHING_UP_S = 0.02


class AtspiFocus(FollowedFocus):
    """Follows applications' events. If the new one sends none, the old one still says it lost the focus."""

    def __init__(self, session: Bus) -> None:
        super().__init__()
        self._session = session
        self._is_enabled = self._is_watching = self._in_overview = False
        self._following: asyncio.Task[None] | None = None
        # The window that was last active, and whether it still is.
        self._last: tuple[Node, Window] | None = None
        self._is_active = self._is_silent = False

    def current(self) -> Window | None:
        return super().current() if self._is_enabled else None

    @property
    def _window(self) -> Window | None:
        return self._last[1] if self._last and self._is_active and not self._in_overview else None

    async def confirm(self) -> None:
        """A frozen application does not say that it has lost the focus, so it must show that it is alive."""
        await super().confirm()
        if self._last and self._is_active:
            frame, answered = self._last[0], asyncio.Event()
            frame.bus.spawn(self._ask_again(frame, answered))
            if not await within(PATIENCE_S, answered.wait()):
                self._set_active(frame, False)
                self._is_silent = True

    @asynccontextmanager
    async def lent(self) -> AsyncIterator[None]:
        """A busy application tells of the loss late, and that must not pass for a move."""
        async with super().lent():
            yield
            if self._last and self._lent_from:
                with suppress(BusError):
                    await self._last[0].states(PATIENCE_S)
                await asyncio.sleep(CATCHING_UP_S)

    @property
    def is_in_doubt(self) -> bool:
        return self._is_silent and self._last is not None

    def set_enabled(self, enabled: bool) -> None:
        if enabled == self._is_enabled:
            return
        self._is_enabled = enabled
        if self._is_watching:
            self._on_launcher(self._session.owner(LAUNCHER.name))
            return
        self._is_watching = True
        self._session.watch_name(LAUNCHER.name, self._on_launcher)
        self._session.watch_properties(GNOME_SHELL.name, GNOME_SHELL.interface, self._on_shell_change)

    async def close(self) -> None:
        following = self._following
        self.set_enabled(False)
        if following:
            await asyncio.wait([following])

    def _on_shell_change(self, signal: Signal) -> None:
        """A window may stay active under GNOME's overview, which has the keys."""
        if shown := signal.body[1].get("OverviewActive"):
            self._in_overview = shown == ("b", True)
            self._changed.set()

    def _on_launcher(self, owner: str | None) -> None:
        if self._following:
            self._following.cancel()
        self._last = None
        self._following = asyncio.create_task(self._follow()) if owner and self._is_enabled else None

    async def _follow(self) -> None:
        try:
            bus = await accessibility_bus(self._session)
        except BusError:
            return
        try:
            # GTK 4.8 sends only the change of state, and Firefox sends that from another object.
            bus.subscribe(None, PREFIX + "Event.Window", "Activate", None, partial(self._on_event, bus, True))
            bus.subscribe(
                None, PREFIX + "Event.Window", "Deactivate", None, partial(self._on_event, bus, False)
            )
            bus.subscribe(
                None,
                PREFIX + "Event.Object",
                "StateChanged",
                None,
                lambda signal: self._on_event(bus, signal.body[1:2] == (1,), signal),
                "active",
            )
            bus.subscribe(DAEMON.name, DAEMON.interface, "NameOwnerChanged", "sss", self._on_name)
            bus.watch_name(REGISTRY.name, partial(self._on_registry, bus))
            await asyncio.Event().wait()
        finally:
            await bus.close()

    def _on_registry(self, bus: Bus, owner: str | None) -> None:
        async def start() -> None:
            for event in ("window:activate", "window:deactivate", "object:state-changed:active"):
                await ask_for_event(bus, event)
            for application in await applications(bus):
                bus.spawn(look_at(application))

        async def look_at(application: Node) -> None:
            for frame in await application.children():
                bus.spawn(self._adopt(frame))

        self._last = None
        if owner:
            bus.spawn(start())

    def _on_name(self, signal: Signal) -> None:
        name, _, owner = signal.body
        if self._last and self._last[0].name == name and not owner:
            self._set_active(self._last[0], False)

    def _on_event(self, bus: Bus, is_active: bool, signal: Signal) -> None:
        node = Node(bus, signal.sender, signal.path)
        if self._last and self._last[0] == node:
            self._set_active(node, is_active)
        elif is_active:
            bus.spawn(self._adopt(node))

    async def _adopt(self, node: Node) -> None:
        """Takes the node for the focused window, if it is a window: other objects can be active too."""
        if node not in await node.application.children():
            return
        pid, name = await node.pid(), await node.application.get("Accessible.Name", "s")
        program = program_of(pid)
        if State.ACTIVE in await node.states() and self._is_enabled:
            window = Window(hash(node[1:]), name, "" if program == SANDBOX_PROXY else program, pid)
            # In the Shell's own dialogs, Enter runs a command.
            self._last = None if program == "gnome-shell" else (node, window)
            self._set_active(node, True)

    async def _ask_again(self, frame: Node, answered: asyncio.Event) -> None:
        states: set[State] = set()
        with suppress(BusError):
            states = await frame.states(FROZEN_PATIENCE_S)
        self._set_active(frame, State.ACTIVE in states)
        answered.set()

    def _set_active(self, frame: Node, is_active: bool) -> None:
        if self._last and self._last[0] == frame:
            self._is_active, self._is_silent = is_active, False
        self._changed.set()
