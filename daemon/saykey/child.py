"""The one way to run another process.

`run` and `run_async` wait for a program's output, and `spawn` only starts one. `Child` is a module of
Saykey's that keeps running and exchanges lines of JSON. Inside it, `Parent` is the other end.
"""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, NamedTuple, TypeVar

import msgspec

from saykey.events import within

T = TypeVar("T")

_PING, _PONG = b"?\n", b"!\n"
_LONGEST_LINE = 1 << 26
# How long a killed program gets to end.
_DYING_S = 0.5
# Windows gives a program a console window of its own unless it is told not to.
_NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Result(NamedTuple):
    status: int
    output: bytes
    errors: bytes = b""


class OutputTooLong(OSError):
    """The program printed more than was allowed, and was ended."""


def python_command(module: str, *arguments: str) -> list[str]:
    # With -P, a stray module in the working directory is not imported.
    return [sys.executable, "-P", "-m", module, *arguments]


def spawn(command: Sequence[str], *, detached: bool = False, **options: Any) -> "subprocess.Popen[bytes]":
    """Its streams lead nowhere unless `options` say so. A `detached` one outlives this terminal."""
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) if detached else 0
    options = {"stdin": DEVNULL, "stdout": DEVNULL, "stderr": DEVNULL} | options
    return subprocess.Popen(command, start_new_session=detached, creationflags=flags | _NO_CONSOLE, **options)


def run(*command: str, timeout_s: float = 5) -> Result:
    """Raises OSError if it can't be started, and TimeoutError, which is one too, if it hangs."""
    process = spawn(command, stdout=PIPE, stderr=PIPE)
    try:
        output, errors = process.communicate(timeout=timeout_s)
    except subprocess.TimeoutExpired:
        process.kill()
        # Stuck in a wedged driver it outlives even that, and subprocess.run would wait for ever.
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_DYING_S)
        raise TimeoutError(f"it took more than {timeout_s:g} s") from None
    return Result(process.returncode, output, errors)


def output_of(*command: str, timeout_s: float = 5) -> str | None:
    """What it prints, or None if it is missing, fails or hangs."""
    with suppress(OSError):
        result = run(*command, timeout_s=timeout_s)
        return None if result.status else os.fsdecode(result.output).strip()
    return None


async def run_async(
    *command: str | Path,
    feed: bytes = b"",
    timeout_s: float | None = 5,
    max_bytes: int = _LONGEST_LINE,
    **options: Any,
) -> Result:
    """Like `run`, but done when the program exits, even if it leaves a child that holds its output open.

    What it prints as errors is dropped, as it may quote dictated text.
    """
    loop = asyncio.get_running_loop()
    output = bytearray()
    closed, exited, done = asyncio.Event(), asyncio.Event(), asyncio.Event()

    class Collector(asyncio.SubprocessProtocol):
        def pipe_data_received(self, fd: int, data: bytes) -> None:
            output.extend(data)
            if len(output) > max_bytes:
                done.set()

        def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
            if fd == 1:
                closed.set()

        def process_exited(self) -> None:
            exited.set()
            done.set()

    process, _ = await loop.subprocess_exec(
        Collector,
        *map(str, command),
        stderr=DEVNULL,
        start_new_session=True,
        creationflags=_NO_CONSOLE,
        **options,
    )
    try:
        stdin: Any = process.get_pipe_transport(0)
        stdin.write(feed)
        stdin.close()
        await asyncio.wait_for(done.wait(), timeout_s)
        # Its exit can be reported before the last of its output arrives.
        await within(0.05, closed.wait())
        if len(output) > max_bytes or (status := process.get_returncode()) is None:
            raise OutputTooLong(f"it printed more than {max_bytes} bytes")
        return Result(status, bytes(output))
    finally:
        with closing(process):
            if process.get_returncode() is None and (kill_group := getattr(os, "killpg", None)):
                with suppress(OSError):
                    kill_group(process.get_pid(), 9)
                # Or closing may reap it behind asyncio's back.
                await within(_DYING_S, exited.wait())


class Child:
    """A module of Saykey's in a process of its own.

    With `patience_s`, it is killed once it has ignored that many pings, a second apart. It is pinged after
    each message, and from `watch()` until `watch(False)`.
    """

    def __init__(
        self,
        module: str,
        *arguments: str,
        environment: Mapping[str, str] | None = None,
        patience_s: int | None = None,
        logs: bool = True,
    ) -> None:
        self.patience_s = patience_s
        self._busy = False
        self.hung = False
        self._command = python_command(module, *arguments)
        self._environment = {**os.environ, **(environment or {})}
        if sys.platform == "win32":
            # The log is UTF-8, whatever the system's code page.
            self._environment["PYTHONIOENCODING"] = "utf-8"
        if sys.platform == "win32" and sys.prefix != sys.base_prefix:
            # A virtual environment's python.exe only starts the real one, which limits and kills would miss.
            self._command[0] = getattr(sys, "_base_executable", sys.executable)
            self._environment["__PYVENV_LAUNCHER__"] = sys.executable
        self._logs = logs
        self._process: asyncio.subprocess.Process | None = None
        self._unsent = bytearray()
        self._closed = self._killed = self._wants_ping = False
        self._unanswered = 0
        self._watchdog: asyncio.TimerHandle | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def status(self) -> int | None:
        return self._process.returncode if self._process else None

    async def start(self) -> None:
        """Raises OSError. Any earlier `send`, `close` or `kill` takes effect now."""
        if self._process is None:
            self._process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=PIPE,
                stdout=PIPE,
                # Not descriptor 2, which leads nowhere while ALSA is being silenced.
                stderr=sys.stderr if self._logs and sys.stderr else DEVNULL,
                env=self._environment,
                limit=_LONGEST_LINE,
                creationflags=_NO_CONSOLE,
            )
            self._write(b"")
            if self._killed:
                self.kill()

    async def messages(self, kind: type[T]) -> AsyncIterator[T]:
        """Starts it if need be, and yields its messages until it ends."""
        await self.start()
        assert self._process and self._process.stdout
        while (line := await self._process.stdout.readline()).endswith(b"\n"):
            self._unanswered = 0
            try:
                message = msgspec.json.decode(line, type=kind)
            except msgspec.DecodeError:
                continue  # A pong, or something that Python's start-up files printed.
            yield message
        await self.wait()

    def send(self, message: object) -> None:
        self._write(msgspec.json.encode(message) + b"\n")
        self._wants_ping = True
        self._ping_soon()

    def watch(self, busy: bool = True) -> None:
        self._busy = busy
        self._ping_soon()

    def close(self) -> None:
        """It ends once it has handled what it was sent."""
        self._closed = True
        self._write(b"")
        self.watch()

    def kill(self) -> None:
        self._killed = self._closed = True
        self._write(b"")
        if self._process and self._process.returncode is None:
            # Not Process.kill, which may reap it behind asyncio's back.
            with suppress(OSError):
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    async def wait(self) -> None:
        if self._process:
            self._closed = True
            self._write(b"")
            await self._process.wait()

    def _write(self, data: bytes) -> None:
        self._unsent += data
        if self._process and (stdin := self._process.stdin):
            if self._unsent and not stdin.is_closing():
                stdin.write(bytes(self._unsent))
            self._unsent.clear()
            if self._closed:
                stdin.close()

    def _ping_soon(self) -> None:
        if self.patience_s and self._watchdog is None:
            self._watchdog = asyncio.get_running_loop().call_later(1, self._ping)

    def _ping(self) -> None:
        # Pings are counted rather than timed, so that a suspended machine is not taken for a hung child.
        self._watchdog = None
        if (
            self._killed
            or self.status is not None
            or not (self._busy or self._wants_ping or self._unanswered)
        ):
            return
        if self.patience_s and self._unanswered >= self.patience_s:
            self.hung = True
            self.kill()
            return
        self._wants_ping = False
        self._unanswered += 1
        self._write(_PING)
        self._ping_soon()


class Parent:
    """In a child, the process that started it."""

    def __init__(self) -> None:
        # Ctrl+C in a terminal is for the parent, which may still have work for this process.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # On descriptors of their own: a library's print must not land among the messages, a browser must not
        # inherit them, and on Windows, loading a library blocks for as long as descriptor 0 is being read.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._writing = threading.Lock()

    def __iter__(self) -> Iterator[bytes]:
        """Its lines, until it hangs up or dies. Pings are answered only while the next is being awaited."""
        return filter(self.is_message, self.lines())

    def lines(self) -> Iterator[bytes]:
        """Its lines with the pings, for a child that reads on one thread and answers pings on another."""
        with suppress(OSError):
            yield from (line for line in self._input if line.endswith(b"\n"))

    def is_message(self, line: bytes) -> bool:
        """False for a ping, which it answers."""
        if line == _PING:
            self._write(_PONG)
        return line != _PING

    def send(self, message: object) -> None:
        self._write(msgspec.json.encode(message) + b"\n")

    def when_gone(self, callback: Callable[[], object]) -> None:
        """For a child that expects no messages. `callback` runs on a thread of its own."""

        def wait() -> None:
            for _ in self:
                pass
            callback()

        threading.Thread(target=wait, daemon=True).start()

    def _write(self, data: bytes) -> None:
        with self._writing, suppress(OSError):
            self._output.write(data)
            self._output.flush()
