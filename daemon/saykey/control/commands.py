"""What each request on the control socket does."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import to_builtins

from saykey.audio.device import microphone_names
from saykey.control.editor import Editor
from saykey.control.request import Message, Request
from saykey.desktop.headless import NO_DESKTOP
from saykey.dictation.controller import PAUSED, DictationController
from saykey.dictation.history import History
from saykey.dictation.status import StatusBoard
from saykey.errors import SaykeyError
from saykey.models.add_ons import translation_targets
from saykey.models.catalogue import Catalogue
from saykey.models.manager import ModelManager
from saykey.models.offer import Offer
from saykey.settings.languages import language_label, one_language
from saykey.settings.live import LiveConfig
from saykey.settings.schema import HotkeyRule
from saykey.settings.values import read_setting
from saykey.transcription.timing import TimingMonitor


@dataclass
class Commands:
    config: LiveConfig
    editor: Editor
    controller: DictationController
    history: History
    models: ModelManager
    catalogue: Catalogue
    offer: Offer
    monitor: TimingMonitor
    board: StatusBoard
    # The hotkey in words, and a function that opens the welcome.
    advice: Callable[[], Message]
    welcome: Callable[[], None]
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
                return {"items": [item._asdict() for item in items], **await self.history.storage()}
            case "use":
                await self.config.set("model", request.model)
                self.models.retry()
            case "refresh":
                self.models.refresh()
            case "settings":
                return await self.editor.view(request.in_force)
            case "set_entry":
                return await self.editor.set_entry(request.key, request.value, request.was, request.at)
            case "set":
                await self.editor.set(request.key, request.value, request.was)
                return await self.editor.view()
            case "models":
                return {
                    "models": self.catalogue.listing(),
                    "add_ons": self.catalogue.add_ons(),
                    "unused_add_ons": self.catalogue.unused_add_ons(),
                    "targets": {code: language_label(code) for code in translation_targets()},
                }
            case "download":
                self.catalogue.request(request.model)
            case "cancel":
                await self._cancel_download(request.model)
            case "remove":
                await self.catalogue.remove(request.model)
            case "measure":
                if self.controller.paused:
                    raise SaykeyError(PAUSED)
                await self.models.measure_current()
            case "advice":
                return self.advice()
            case "welcome":
                self.welcome()
            case "skip":
                await self.offer.skip()
            case "microphones":
                return {"names": await microphone_names()}
            case "performance":
                return performance_of(self.models, self.monitor)
        return {}

    async def _cancel_download(self, model: str) -> None:
        """A speech model is no longer wanted then. An add-on is fetched again when it is next needed."""
        if self.offer.progress and self.offer.progress.model == model:
            await self.offer.skip()
            return
        self.catalogue.require_downloading(model)
        if model == self.config.settings.model:
            await self.config.take_back("model", self.models.earlier_choice)
        await self.catalogue.cancel(model)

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
