"""A D-Bus connection that comes back by itself, with its subscriptions and exported objects."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageFlag,
    MessageType,
    message_bus,
    new_method_call,
    new_signal,
)

from saykey.desktop.linux.freedesktop.objects import ERROR, PROPERTIES, BusError, Objects
from saykey.desktop.linux.freedesktop.wire import BusKind, Wire, socket_address
from saykey.desktop.linux.inotify import watching_for
from saykey.events import within

log = logging.getLogger(__name__)

TIMEOUT_S = 5.0
# After the last of these, only a new socket or the next use of the bus leads to another attempt.
RETRY_DELAYS_S = (0.05, 0.2, 1.0, 4.0)
# Keeps a bus that accepts and then hangs up from making this spin.
RECONNECT_PAUSE_S = 0.2


class Remote(NamedTuple):
    """An interface of another program's object."""

    name: str
    path: str
    interface: str


DAEMON = Remote("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")


class Signal(NamedTuple):
    path: str
    body: tuple[Any, ...]
    sender: str = ""


class Bus:
    """Connects on first use. Callbacks run on the loop, in the order in which messages arrived."""

    def __init__(self, kind: BusKind, address: str = "") -> None:
        """`address` is for a bus that the environment does not name."""
        self.unique_name: str | None = None
        self._kind = kind
        self._address = address
        self._wire: Wire | None = None
        self.objects = Objects()
        self._replies: dict[int, asyncio.Future[Message | None]] = {}
        # What handles a signal, and the rule by which the bus sends it.
        self._subscriptions: dict[Callable[[Message], None], str] = {}
        self._owners = {DAEMON.name: DAEMON.name}
        self._name_watchers: dict[str, list[Callable[[str | None], None]]] = {}
        self._tasks: set[asyncio.Task[object]] = set()
        self._connector: asyncio.Task[None] | None = None
        self._try_now = asyncio.Event()
        self._tried = asyncio.Event()
        self._absence_logged = False

    async def call(
        self,
        remote: Remote,
        method: str,
        signature: str = "",
        *arguments: object,
        returns: str = "",
        timeout: float | None = None,
        autostart: bool = False,
    ) -> tuple[Any, ...]:
        """The reply's values, which are sure to have the signature `returns`. Any failure is a BusError."""
        address = DBusAddress(remote.path, remote.name, remote.interface)
        message = new_method_call(address, method, signature or None, arguments)
        if not autostart:
            message.header.flags |= MessageFlag.no_auto_start
        try:
            async with asyncio.timeout(timeout or TIMEOUT_S):
                if self._wire is None:
                    self.connect_soon()
                    await self._tried.wait()
                reply = await self._exchange(message)
        except TimeoutError:
            raise BusError(f"{remote.name} did not answer {method}.", ERROR + "NoReply") from None
        if reply is None:
            raise BusError(f"The {self._kind} bus is not running.", ERROR + "Disconnected")
        if reply.header.message_type is MessageType.error:
            name = reply.header.fields[HeaderFields.error_name]
            raise BusError(f"{remote.name} refused {method}: {name}.", name)
        if reply.header.fields.get(HeaderFields.signature, "") != returns:
            raise BusError(f"{remote.name} gave {method} an answer of the wrong type.")
        return tuple(reply.body)

    async def get(self, remote: Remote, name: str, signature: str) -> Any:
        properties = remote._replace(interface=PROPERTIES)
        ((found, value),) = await self.call(properties, "Get", "ss", remote.interface, name, returns="v")
        if found != signature:
            raise BusError(f"{remote.name} has a {name} of the wrong type.")
        return value

    async def has_owner(self, name: str) -> bool:
        with suppress(BusError):
            return bool((await self.call(DAEMON, "NameHasOwner", "s", name, returns="b"))[0])
        return False

    def emit(self, path: str, interface: str, member: str, signature: str = "", *arguments: object) -> None:
        if self._wire:
            emitter = DBusAddress(path, interface=interface)
            self._wire.send(new_signal(emitter, member, signature or None, arguments))

    def subscribe(
        self,
        sender: str | None,
        interface: str,
        member: str,
        signature: str | None,
        on_signal: Callable[[Signal], None],
        first_argument: str | None = None,
    ) -> None:
        """Hear a signal of this signature from whoever owns `sender`. None stands for any."""
        # A signal carries only its sender's unique name, so the rule that is checked here names none.
        rule, local_rule = (
            MatchRule(type="signal", sender=name, interface=interface, member=member)
            for name in (sender, None)
        )
        if first_argument is not None:
            rule.add_arg_condition(0, first_argument)
            local_rule.add_arg_condition(0, first_argument)

        def handle(message: Message) -> None:
            fields = message.header.fields
            if (
                (sender is None or fields.get(HeaderFields.sender) == self._owners.get(sender))
                and signature in (None, fields.get(HeaderFields.signature, ""))
                and local_rule.matches(message)
            ):
                on_signal(Signal(fields[HeaderFields.path], message.body, fields[HeaderFields.sender]))

        self._subscriptions[handle] = rule.serialise()
        self._add_match(rule.serialise())
        if sender and sender != DAEMON.name:
            self._track(sender)
        self.connect_soon()

    def watch_properties(self, sender: str | None, interface: str, handle: Callable[[Signal], None]) -> None:
        self.subscribe(sender, PROPERTIES, "PropertiesChanged", "sa{sv}as", handle, interface)

    def watch_name(self, name: str, on_owner: Callable[[str | None], None]) -> None:
        """Report the owner of `name` and each new one, and None when it or the bus goes."""
        self._track(name)
        self._name_watchers[name].append(on_owner)
        if name in self._owners:
            on_owner(self._owners[name])

    def owner(self, name: str) -> str | None:
        """Who owns a name that is watched or subscribed to."""
        return self._owners.get(name)

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `work` in the background until it ends, a call of its fails, or the bus is closed."""

        def finished(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                if isinstance(error, BusError):
                    log.debug("%s", error)
                else:
                    log.error("Work on the %s bus failed", self._kind, exc_info=error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(finished)
        return task

    def connect_soon(self) -> None:
        if self._connector is None:
            self._connector = asyncio.create_task(self._keep_connected())
        elif self._wire is None and not self._connector.done():
            self._tried.clear()
            self._try_now.set()

    async def settled(self) -> None:
        """Wait for the attempt to connect, and for all the work given to `spawn`."""
        if self._connector:
            await self._tried.wait()
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self) -> None:
        self._name_watchers.clear()
        # With a finished task in place, a later use can't connect again.
        self._connector = self._connector or asyncio.create_task(self._keep_connected())
        tasks = [self._connector, *self._tasks]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        self._tried.set()

    async def _keep_connected(self) -> None:
        address = socket_address(self._kind, self._address)
        if address is None:
            self._note_absence()
            return
        while True:
            wire = await self._connect(address)
            try:
                await self._serve(wire)
            finally:
                self._drop(wire)
            self._note_absence()
            await asyncio.sleep(RECONNECT_PAUSE_S)

    async def _connect(self, address: str) -> Wire:
        if wire := await self._attempt(address):
            return wire
        abstract = address.startswith("\0")
        with nullcontext() if abstract else closing(watching_for(Path(address), self._try_now.set)):
            delays = iter(RETRY_DELAYS_S)
            # The first of these attempts covers a socket that was made before the watch began.
            while (wire := await self._attempt(address)) is None:
                if await within(next(delays, None), self._try_now.wait()):
                    # A new socket exists a moment before it listens.
                    delays = iter(RETRY_DELAYS_S)
            return wire

    async def _attempt(self, address: str) -> Wire | None:
        self._try_now.clear()
        try:
            async with asyncio.timeout(TIMEOUT_S):
                return await Wire.open(address)
        except (OSError, EOFError, ValueError) as error:
            log.debug("Connecting to the %s bus failed: %r", self._kind, error)
            self._note_absence()
            return None

    def _note_absence(self) -> None:
        if not self._absence_logged:
            log.info("The %s bus is not running; carrying on without it.", self._kind)
        self._absence_logged = True
        self._tried.set()

    async def _serve(self, wire: Wire) -> None:
        self._wire, self.unique_name = wire, wire.unique_name
        self._absence_logged = False
        for rule in self._subscriptions.values():
            self._add_match(rule)
        for name in self._name_watchers:
            self.spawn(self._find_owner(name))
        self._tried.set()
        with suppress(OSError, EOFError):
            while True:
                message = await wire.receive()
                try:
                    self._dispatch(wire, message)
                except Exception:
                    log.exception("A message on the %s bus could not be handled", self._kind)
                # Whoever awaits a reply sees it before any later signal, and a flood can't starve the loop.
                await asyncio.sleep(0)

    def _drop(self, wire: Wire) -> None:
        wire.close()
        self._wire = self.unique_name = None
        for reply in self._replies.values():
            if not reply.done():
                reply.set_result(None)
        for name in list(self._name_watchers):
            self._set_owner(name, "")

    def _dispatch(self, wire: Wire, message: Message) -> None:
        header = message.header
        if header.message_type is MessageType.method_call:
            answer = self.objects.answer(message)
            if not header.flags & MessageFlag.no_reply_expected:
                wire.send(answer)
        elif header.message_type is MessageType.signal:
            for handle in list(self._subscriptions):
                handle(message)
        elif (reply := self._replies.get(header.fields[HeaderFields.reply_serial])) and not reply.done():
            reply.set_result(message)

    async def _exchange(self, message: Message) -> Message | None:
        if self._wire is None:
            return None
        serial = self._wire.send(message)
        self._replies[serial] = asyncio.get_running_loop().create_future()
        try:
            return await self._replies[serial]
        finally:
            del self._replies[serial]

    def _add_match(self, rule: str) -> None:
        if self._wire:
            self._wire.send(message_bus.AddMatch(rule))

    def _track(self, name: str) -> None:
        def on_change(signal: Signal) -> None:
            self._set_owner(name, signal.body[2])

        if name not in self._name_watchers:
            self._name_watchers[name] = []
            self.subscribe(DAEMON.name, DAEMON.interface, "NameOwnerChanged", "sss", on_change, name)
            if self._wire:
                self.spawn(self._find_owner(name))

    async def _find_owner(self, name: str) -> None:
        (owner,) = await self.call(DAEMON, "GetNameOwner", "s", name, returns="s")
        self._set_owner(name, owner)

    def _set_owner(self, name: str, owner: str) -> None:
        if owner == self._owners.get(name, ""):
            return
        if owner:
            self._owners[name] = owner
        else:
            del self._owners[name]
        for on_owner in self._name_watchers.get(name, ()):
            on_owner(owner or None)
