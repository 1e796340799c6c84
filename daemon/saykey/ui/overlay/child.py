"""The daemon's end of a process that shows or plays things. Nothing here ever waits for it."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress

import msgspec

from saykey.resources.interpreter import direct_interpreter

log = logging.getLogger(__name__)

PATIENCE_S = 8


class Child:
    """It gets JSON lines. It answers with one byte when it is ready, and one for each line it has handled."""

    def __init__(self, module: str, on_change: Callable[[], None] = lambda: None) -> None:
        """`on_change` is called when it becomes ready and when it has ended."""
        self.was_ready = False
        self.has_ended = False
        self._module = module
        self._on_change = on_change
        self._process: asyncio.subprocess.Process | None = None
        self._backlog = b""
        self._owed = 1
        self._closing = False
        self._watchdog: asyncio.TimerHandle | None = None
        self.task = asyncio.create_task(self._run())

    def send(self, message: object) -> None:
        if not self.has_ended:
            self._backlog += msgspec.json.encode(message) + b"\n"
            self._owed += 1
            self._flush()

    def close(self) -> None:
        """It ends once it has handled what it was sent."""
        self._closing = True
        self._flush()

    def kill(self) -> None:
        if self._process and not self.has_ended:
            with suppress(ProcessLookupError):
                self._process.kill()
        self.close()

    def _flush(self) -> None:
        if self.has_ended or not (self._process and (feed := self._process.stdin)):
            return
        backlog, self._backlog = self._backlog, b""
        if backlog and not feed.is_closing():
            feed.write(backlog)
        if self._closing:
            feed.close()
        if (self._owed or self._closing) and not self._watchdog:
            self._watchdog = asyncio.get_running_loop().call_later(PATIENCE_S, self.kill)

    def _call_off_watchdog(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
            self._watchdog = None

    async def _run(self) -> None:
        python, environment = direct_interpreter()
        try:
            self._process = process = await asyncio.create_subprocess_exec(
                *(python, "-P", "-m", self._module),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                # A traceback could quote dictated text.
                stderr=asyncio.subprocess.DEVNULL,
                env=os.environ | environment,
            )
            assert process.stdout
            self._flush()
            while answers := await process.stdout.read(4096):
                self._owed -= len(answers)
                self._call_off_watchdog()
                self._flush()
                if not self.was_ready:
                    self.was_ready = True
                    self._on_change()
            if (status := await process.wait()) and not self._closing:
                log.warning("%s ended with status %d", self._module, status)
        except OSError as error:
            log.warning("%s could not be started (%s)", self._module, error.strerror)
        finally:
            self.has_ended = True
            self._call_off_watchdog()
        self._on_change()
