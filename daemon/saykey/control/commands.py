"""The control socket's requests, and what each does."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, to_builtins

from saykey.audio.device import microphone_names
from saykey.audio.microphone import Microphone
from saykey.control.editor import Editor
from saykey.desktop.headless import NO_DESKTOP
from saykey.dictation.controller import DictationController
from saykey.dictation.history import History
from saykey.dictation.status import Status, StatusBoard
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.models.add_ons import translation_targets
from saykey.models.catalogue import Catalogue
from saykey.models.manager import ModelManager
from saykey.models.offer import Offer
from saykey.settings.languages import language_label, one_language
from saykey.settings.live import LiveConfig
from saykey.settings.schema import HotkeyRule
from saykey.settings.values import read_setting
from saykey.transcription.events import Final, Interim, Level, Lull
from saykey.transcription.timing import TimingMonitor

Message = dict[str, Any]
Send = Callable[[Message], None]


class Request(Struct):
    command: Literal[
        "status", "follow", "record", "sleep", "wake", "pause", "resume", "quit", "last", "undo", "history",
        "use", "refresh", "stream", "meter", "settings", "set", "models", "download", "microphones",
        "performance", "give_way", "skip", "read",
    ]  # fmt: skip
    # Of record and read. `time` is when it was sent, as Unix time.
    action: str = ""
    time: float | None = None
    text: bool = False  # of follow
    type: bool = False  # of last
    model: str = ""  # of use, download and stream
    language: str | list[str] | None = None  # of record, read and stream
    words: str | None = None  # of read
    translate_to: str = ""  # of record
    task: Literal["", "transcribe", "translate"] = ""  # of record, and of stream with `file`
    # Of stream.
    silence: float | None = None
    file: bool = False
    vocabulary: tuple[str, ...] = ()
    # Of set.
    key: str = ""
    value: Any = None
    was: Any = None
    # Of history.
    search: str = ""
    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    clear: bool = False


@dataclass
class Commands:
    config: LiveConfig
    editor: Editor
    controller: DictationController
    history: History
    microphone: Microphone
    models: ModelManager
    catalogue: Catalogue
    offer: Offer
    monitor: TimingMonitor
    board: StatusBoard
    events: Events
    quitting: asyncio.Event
    # Set to make room for another daemon. None for one that does not give way.
    giving_way: asyncio.Event | None

    async def carry_out(self, request: Request) -> Message:
        match request.command:
            case "status":
                return dict(to_builtins(self.board.status()))
            case "record":
                self._record(request)
            case "sleep":
                await self.controller.sleep()
            case "wake":
                await self.controller.wake()
            case "pause":
                await self.controller.pause()
            case "resume":
                self.controller.resume()
            case "quit":
                self.quitting.set()
            case "give_way":
                if not self.giving_way:
                    raise SaykeyError(
                        "Only the daemon that `saykey web` started gives way. `saykey quit` ends any."
                    )
                self.giving_way.set()
            case "last" if request.type:
                await self.controller.type_last()
            case "last":
                return {
                    "text": (text := await self.controller.last()),
                    "language": self.history.language_of(text),
                }
            case "read" if request.action == "stop":
                self.controller.read_aloud.stop()
            case "read":
                await self.controller.read(
                    request.words, one_language(str(request.language)) if request.language else ""
                )
            case "undo":
                await self.controller.undo()
            case "history":
                if request.clear:
                    await self.history.clear()
                items = await self.history.search(request.search, request.limit)
                return {"items": [item._asdict() for item in items]}
            case "use":
                await self.config.set("model", request.model)
                self.models.retry()
            case "refresh":
                self.models.refresh()
            case "settings":
                return await self.editor.view()
            case "set":
                await self.editor.set(request.key, request.value, request.was)
                return await self.editor.view()
            case "models":
                return {
                    "models": self.catalogue.listing(),
                    "add_ons": self.catalogue.add_ons(),
                    "targets": {code: language_label(code) for code in translation_targets()},
                }
            case "download":
                self.catalogue.request(request.model)
            case "skip":
                await self.offer.skip()
            case "microphones":
                return {"names": await microphone_names()}
            case "performance":
                return performance_of(self.models, self.monitor)
        return {}

    def follow(self, send: Send, text: bool) -> Callable[[], None]:
        """Returns a function that stops the events."""
        power = self.models.resources.power

        def on_status(status: Status) -> None:
            nonlocal power
            if status.power != power:
                send({"type": "power", "state": (power := status.power)})
            send({"type": "status", **to_builtins(status)})

        following = ExitStack()
        following.callback(self.board.follow(on_status))
        for kind in (Interim, Final, Level, Lull) if text else ():
            following.callback(self.events.subscribe(kind, lambda event: send(_as_message(event))))
        return following.close

    def meter(self, send: Send) -> Callable[[], None]:
        """Returns a function that stops the events."""

        def show(reading: float | str) -> None:
            send(
                {"type": "problem", "message": reading}
                if isinstance(reading, str)
                else _as_message(Level(reading))
            )

        return self.microphone.watch(show)

    def _record(self, request: Request) -> None:
        if request.action not in ("start", "stop", "toggle", "cancel"):
            raise SaykeyError('"action" must be start, stop, toggle or cancel.')
        if not self.board.has_desktop:
            raise SaykeyError(self.board.problem or NO_DESKTOP)
        age_s = max(0, time.time() - request.time) if request.time else 0
        language = read_setting("language", request.language)[1] if request.language else ""
        target = read_setting("translation.to", request.translate_to)[1]
        rule = HotkeyRule(self.config.settings.hotkey.key, language, request.task, target)
        self.controller.record(request.action, asyncio.get_running_loop().time() - age_s, rule)


def _as_message(event: object) -> Message:
    match event:
        case Interim(text, behind_s):
            return {"type": "interim", "text": text, "behind_s": behind_s}
        case Final(text, language):
            return {"type": "final", "text": text, "language": language}
        case Level(peak):
            return {"type": "level", "peak": round(peak, 4)}
    return {"type": "lull"}


def performance_of(models: ModelManager, monitor: TimingMonitor) -> Message:
    hardware, model = models.resources.hardware, models.current
    return {
        "hardware": {
            "cpu": hardware.cpu_name,
            "cores": hardware.cores,
            "ram_mb": hardware.ram_mb,
            "gpus": [{"name": gpu.name, "memory_mb": gpu.memory_mb} for gpu in hardware.gpus],
        },
        "engine": model
        and {"device": model.device, "compute_type": model.compute_type, "threads": model.threads},
        "waits": [
            {
                "time": wait.time,
                "model": wait.timing.model,
                "audio_s": round(wait.timing.audio_s, 3),
                "wait_s": round(wait.timing.total_s, 3),
                "slow": wait.slow,
                "cause": wait.timing.likely_cause if wait.slow else None,
            }
            for wait in monitor.recent
        ],
    }
