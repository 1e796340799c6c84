"""The control socket's requests, and what each does."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from saykey.app.daemon import Daemon, News
from saykey.app.status import Status
from saykey.dictation.events import Final, Interim


class Request(Struct):
    command: Literal[
        "status", "follow", "record", "sleep", "wake", "pause", "resume", "quit", "last", "use", "refresh"
    ]
    action: str = ""  # of record
    text: bool = False  # of follow
    type: bool = False  # of last
    model: str = ""  # of use


async def carry_out(daemon: Daemon, request: Request) -> dict[str, Any]:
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
            await daemon.dictator.type_last()
        case "last":
            return {"text": await daemon.dictator.last()}
        case "use":
            daemon.config.set("model", request.model)
        case "refresh":
            daemon.models.refresh(stay_awake=daemon.status().power != "sleep")
    return {}


def as_event(news: News) -> dict[str, Any]:
    if isinstance(news, Status):
        return {"type": "status", **msgspec.structs.asdict(news)}
    if isinstance(news, Interim):
        return {"type": "interim", "text": news.text}
    if isinstance(news, Final):
        return {"type": "final", "text": news.text, "language": news.language}
    return {"type": "power", "state": news}
