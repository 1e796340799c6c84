"""One object in an application's tree of accessible objects."""

from enum import IntEnum
from typing import Any, NamedTuple

from saykey.desktop.linux.freedesktop.bus import DAEMON, Bus, Remote

PREFIX = "org.a11y.atspi."
ROOT = "/org/a11y/atspi/accessible/root"
NOTHING = "/org/a11y/atspi/null"
REGISTRY = Remote(PREFIX + "Registry", "/org/a11y/atspi/registry", PREFIX + "Registry")


class State(IntEnum):
    """Each is the number of its bit."""

    ACTIVE = 1
    EDITABLE = 7
    FOCUSED = 12
    MULTI_LINE = 17
    VISIBLE = 30
    MANAGES_DESCENDANTS = 31


class Role(IntEnum):
    PASSWORD = 40
    TERMINAL = 60
    PARAGRAPH = 73
    WEB_PAGE = 95


class Node(NamedTuple):
    bus: Bus
    # The application's connection.
    name: str
    path: str = ROOT

    async def call(
        self, method: str, returns: str, signature: str = "", *arguments: object, timeout: float | None = None
    ) -> Any:
        """`method` is such as "Text.GetText". A lone value comes without its tuple."""
        interface, _, member = method.partition(".")
        remote = Remote(self.name, self.path, PREFIX + interface)
        values = await self.bus.call(remote, member, signature, *arguments, returns=returns, timeout=timeout)
        return values[0] if len(values) == 1 else values

    async def get(self, name: str, signature: str) -> Any:
        interface, _, member = name.partition(".")
        return await self.bus.get(Remote(self.name, self.path, PREFIX + interface), member, signature)

    async def states(self, timeout: float | None = None) -> set[State]:
        words = await self.call("Accessible.GetState", "au", timeout=timeout)
        return {state for state in State if words and words[0] >> state & 1}

    async def children(self) -> list["Node"]:
        return [Node(self.bus, *each) for each in await self.call("Accessible.GetChildren", "a(so)")]

    async def offers(self, interface: str) -> bool:
        return PREFIX + interface in await self.call("Accessible.GetInterfaces", "as")

    async def pid(self) -> int:
        """The bus answers this, so a frozen application has one too."""
        (pid,) = await self.bus.call(DAEMON, "GetConnectionUnixProcessID", "s", self.name, returns="u")
        return int(pid)

    @property
    def application(self) -> "Node":
        return Node(self.bus, self.name)


async def applications(bus: Bus) -> list[Node]:
    return await Node(bus, REGISTRY.name).children()


async def ask_for_event(bus: Bus, event: str) -> None:
    """Applications send only the events that someone has asked for. It lasts as long as the connection."""
    await bus.call(REGISTRY, "RegisterEvent", "sass", event, [], "")
