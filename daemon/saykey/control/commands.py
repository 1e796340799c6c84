"""The control socket's requests, and what each does."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from saykey.app.daemon import Daemon, News
from saykey.app.performance import performance_of
from saykey.audio.listing import microphone_names
from saykey.control.editor import Editor
from saykey.dictation.status import Status
from saykey.models.downloads import Catalogue
from saykey.transcription.events import Final, Interim, Level, Lull


class Request(Struct):
    command: Literal[
        "status", "follow", "record", "sleep", "wake", "pause", "resume", "quit", "last", "undo", "history",
        "use", "refresh", "stream", "meter", "settings", "set", "models", "download", "microphones",
        "performance", "give_way",
    ]  # fmt: skip
    action: str = ""  # of record
    text: bool = False  # of follow
    type: bool = False  # of last
    model: str = ""  # of use, download and stream
    # Of stream.
    language: str | list[str] | None = None
    silence: float | None = None
    # Of set.
    key: str = ""
    value: Any = None
    was: Any = None
    # Of history.
    search: str = ""
    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    clear: bool = False


async def carry_out(daemon: Daemon, catalogue: Catalogue, request: Request) -> dict[str, Any]:
    match request.command:
        case "status":
            return msgspec.structs.asdict(daemon.status())
        case "record":
            daemon.record(request.action)
        case "sleep":
            await daemon.sleep()
        case "wake":
            await daemon.wake()
        case "pause":
            await daemon.pause()
        case "resume":
            daemon.resume()
        case "quit":
            daemon.quitting.set()
        case "last" if request.type:
            await daemon.controller.type_last(daemon.config.settings)
        case "last":
            return {"text": await daemon.controller.last()}
        case "undo":
            await daemon.undo()
        case "history":
            if request.clear:
                await daemon.clear_history()
            return {
                "items": [
                    item._asdict() for item in await daemon.memory.search(request.search, request.limit)
                ]
            }
        case "use":
            await daemon.choose("model", request.model)
        case "refresh":
            daemon.models.refresh(stay_awake=daemon.status().power != "sleep")
        case "settings" | "set":
            editor = Editor(daemon.config, catalogue.allowed)
            if request.command == "set":
                await daemon.config.off_loop(lambda: editor.set(request.key, request.value, request.was))
            return await daemon.config.off_loop(editor.view)
        case "models":
            return {"models": catalogue.listing()}
        case "download":
            catalogue.download(catalogue.allowed(request.model))
        case "microphones":
            return {"names": await microphone_names()}
        case "performance":
            return performance_of(daemon)
    return {}


def as_event(news: News) -> dict[str, Any]:
    if isinstance(news, Status):
        return {"type": "status", **msgspec.structs.asdict(news)}
    if isinstance(news, Interim):
        return {"type": "interim", "text": news.text, "behind_s": news.behind_s}
    if isinstance(news, Final):
        return {"type": "final", "text": news.text, "language": news.language}
    if isinstance(news, Level):
        return {"type": "level", "peak": round(news.peak, 4)}
    if isinstance(news, Lull):
        return {"type": "lull"}
    return {"type": "power", "state": news}
