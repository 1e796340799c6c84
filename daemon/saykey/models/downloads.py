"""The one download manager. Each download has a child, which keeps the hub's libraries out of here."""

import asyncio
import os
import sys
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from saykey.child import Child, Parent
from saykey.engines.interfaces import Kind, ModelError
from saykey.errors import SaykeyError
from saykey.events import Events, first_of

# Converting a large model holds the child's interpreter for a while.
_PATIENCE_S = 120


class Progress(Struct, frozen=True, tag=True):
    model: str
    # "waiting" for another process that is fetching the same model, "downloading" or "converting".
    stage: str = "downloading"
    # In bytes.
    done: int = 0
    total: int = 0

    @property
    def percent(self) -> int:
        return 100 * self.done // max(self.total, 1)

    def __str__(self) -> str:
        return f'{self.stage.capitalize()} "{self.model}": {self.percent} %'


class _Failure(Struct, tag=True):
    message: str


@dataclass(frozen=True)
class Installed:
    model: str


@dataclass(frozen=True)
class ModelsChanged:
    """What is installed, how far a download is, or how fast a model runs."""


@dataclass
class Download:
    task: asyncio.Task[None]
    progress: Progress
    cancelled: asyncio.Event
    # A user asked for it, so it goes on even if the daemon no longer needs it.
    is_requested: bool = False


class Downloads:
    def __init__(self, events: Events) -> None:
        self.running: dict[str, Download] = {}
        # The error of each model's last download.
        self.failures: dict[str, str] = {}
        self._events = events

    def start(self, model: str, kind: Kind | None = "recogniser") -> Download:
        """Or join the one that is running. Its task raises a ModelError if it fails."""
        if model not in self.running:
            self.failures.pop(model, None)
            cancelled = asyncio.Event()
            task = asyncio.create_task(first_of(self._download(model, kind), _fail_on(cancelled, model)))
            task.add_done_callback(lambda _: self._on_done(model, task))
            self.running[model] = Download(task, Progress(model), cancelled)
            self._events.publish(ModelsChanged())
        return self.running[model]

    def abandon(self, model: str) -> None:
        """What has arrived so far is kept, for the next download of that model."""
        if model in self.running and not self.running[model].is_requested:
            self.running.pop(model).task.cancel()

    async def cancel(self, model: str) -> None:
        """Whoever is waiting for it gets a ModelError."""
        if download := self.running.get(model):
            download.cancelled.set()
            await asyncio.wait([download.task])
            self.failures.pop(model, None)

    async def close(self) -> None:
        for task in (tasks := [download.task for download in self.running.values()]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _download(self, model: str, kind: Kind | None) -> None:
        child = Child(__name__, model, kind or "", patience_s=_PATIENCE_S)
        child.watch()
        problem = f'The download of "{model}" was interrupted. Run `saykey models download {model}`.'
        try:
            async for message in child.messages(_Message):
                if isinstance(message, _Failure):
                    problem = message.message
                elif download := self.running.get(model):
                    if str(download.progress) != str(message):
                        self._events.publish(ModelsChanged())
                    download.progress = message
                    self._events.publish(message)
        except OSError as error:
            problem = f'The download of "{model}" could not be started ({error.strerror}). Try again.'
        finally:
            child.kill()
            await child.wait()
        if child.status != 0:
            raise ModelError(problem)

    def _on_done(self, model: str, task: asyncio.Task[None]) -> None:
        if model in self.running and self.running[model].task is task:
            del self.running[model]
        self._events.publish(ModelsChanged())
        if task.cancelled():
            return
        if error := task.exception():
            self.failures[model] = str(error)
        else:
            self._events.publish(Installed(model))


async def _fail_on(cancelled: asyncio.Event, model: str) -> None:
    await cancelled.wait()
    raise ModelError(
        f'The download of "{model}" was cancelled. `saykey models download {model}` starts it again.'
    )


_Message: Any = Progress | _Failure


def _fetch(model: str, kind: Any) -> int:
    parent, sent = Parent(), None
    parent.when_gone(lambda: os._exit(1))

    def report(stage: str, done: int, total: int) -> None:
        nonlocal sent
        if sent != (sent := (stage, 1000 * done // max(total, 1))):
            parent.send(Progress(model, stage, done, total))

    try:
        from saykey.models.install import fetch_model

        fetch_model(model, report, kind or None)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"[:300]
        unforeseen = f'The download of "{model}" failed ({cause}). Try `saykey models download {model}`.'
        parent.send(_Failure(str(error) if isinstance(error, SaykeyError) else unforeseen))
        return 1
    return 0


if __name__ == "__main__":
    # At once: a thread is still reading from the parent, and the hub's libraries may have left others.
    os._exit(_fetch(*sys.argv[1:]))
