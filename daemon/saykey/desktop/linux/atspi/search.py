"""Finds the active window of a process, and in it the object that has the focus."""

import asyncio
from collections.abc import Awaitable, Iterable
from contextlib import suppress
from typing import TypeVar

from saykey.desktop.linux.atspi.node import Node, State, applications
from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.processes import SANDBOX_PROXY, program_of
from saykey.events import within

T = TypeVar("T")

# A wider object is a list or a table, which has to build each child that is asked for.
MAX_CHILDREN = 200
# Each of several candidates gets this long, so that a frozen one does not hold up the rest.
ONE_OF_MANY_S = 0.3
MATCH_ALL, IN_ORDER = 1, 1
# States, attributes, roles and interfaces, each with how it must match; and whether to invert the whole.
IS_FOCUSED: object = ([1 << State.FOCUSED, 0], MATCH_ALL, {}, MATCH_ALL, [], MATCH_ALL, [], MATCH_ALL, False)


async def applications_of(bus: Bus, pid: int) -> list[Node]:
    """The applications with this process id, or else all sandboxed ones, which can't be told apart."""

    async def with_pid(application: Node) -> tuple[Node, int]:
        return application, await application.pid()

    found = await _answers(map(with_pid, await applications(bus)))
    return [application for application, its_pid in found if its_pid == pid] or [
        application for application, its_pid in found if program_of(its_pid) == SANDBOX_PROXY
    ]


async def active_frame(candidates: list[Node]) -> Node | None:
    patience_s = ONE_OF_MANY_S if len(candidates) > 1 else None
    found = await _answers(within(patience_s, _active_frames(each)) for each in candidates)
    active = [frame for frames in found for frame in frames or ()]
    return active[0] if len(active) == 1 else None


async def focused_in(frame: Node) -> Node | None:
    if not await frame.offers("Collection"):
        return await _walk(frame)
    signature = "(aiia{ss}iaiiasib)uib"
    found = await frame.call("Collection.GetMatches", "a(so)", signature, IS_FOCUSED, IN_ORDER, 1, True)
    return Node(frame.bus, *found[0]) if found else None


async def _active_frames(application: Node) -> list[Node]:
    frames = await _answers(map(_with_states, await application.children()))
    return [frame for frame, states in frames if State.ACTIVE in states]


async def _walk(frame: Node) -> Node | None:
    """A level at a time, so that a field is found before its own parts."""
    parents = [frame]
    while parents:
        level = [child for children in await _answers(map(_few_children, parents)) for child in children]
        parents = []
        for node, states in await _answers(map(_with_states, level)):
            if {State.FOCUSED, State.VISIBLE} <= states:
                return node
            if State.VISIBLE in states and State.MANAGES_DESCENDANTS not in states:
                parents.append(node)
    return None


async def _few_children(node: Node) -> list[Node]:
    return await node.children() if 0 < await node.get("Accessible.ChildCount", "i") <= MAX_CHILDREN else []


async def _with_states(node: Node) -> tuple[Node, set[State]]:
    return node, await node.states()


async def _answers(questions: Iterable[Awaitable[T]]) -> list[T]:
    """All are asked at once. Those that fail are left out, as objects come and go."""

    async def answer(question: Awaitable[T]) -> list[T]:
        with suppress(BusError):
            return [await question]
        return []

    return [each for found in await asyncio.gather(*map(answer, questions)) for each in found]
