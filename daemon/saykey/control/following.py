"""What `follow` and `meter` send to a client, for as long as it stays."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from msgspec import to_builtins

from saykey.audio.microphone import Microphone
from saykey.control.request import Message, Request, Send
from saykey.dictation.status import Status, StatusBoard
from saykey.events import Events, Notice
from saykey.models.downloads import ModelsChanged
from saykey.settings.live import SettingsChanged
from saykey.transcription.events import Final, Interim, Level, Lull


@dataclass
class Following:
    board: StatusBoard
    microphone: Microphone
    events: Events

    def follow(self, request: Request, send: Send) -> Callable[[], None]:
        """Returns a function that stops the events."""
        power = self.board.status().power

        def on_status(status: Status) -> None:
            nonlocal power
            if status.power != power:
                send({"type": "power", "state": (power := status.power)})
            send({"type": "status", **to_builtins(status)})

        kinds: list[type[Any]] = [Interim, Final, Level, Lull] if request.text else []
        kinds += [SettingsChanged, ModelsChanged, Notice] if request.changes else []
        following = ExitStack()
        following.callback(self.board.follow(on_status))
        for kind in kinds:
            following.callback(self.events.subscribe(kind, lambda event: send(_as_message(event))))
        return following.close

    def meter(self, send: Send) -> Callable[[], None]:
        """Returns a function that stops the events."""

        def show(reading: float | str) -> None:
            if isinstance(reading, str):
                send({"type": "problem", "message": reading})
            else:
                send(_as_message(Level(reading)))

        return self.microphone.watch(show)


def _as_message(event: object) -> Message:
    match event:
        case Interim(text, behind_s):
            return {"type": "interim", "text": text, "behind_s": behind_s}
        case Final(text, language):
            return {"type": "final", "text": text, "language": language}
        case Level(peak):
            return {"type": "level", "peak": round(peak, 4)}
        case SettingsChanged():
            return {"type": "changed", "what": "settings"}
        case ModelsChanged():
            return {"type": "changed", "what": "models"}
        case Notice(summary, body):
            return {"type": "notice", "summary": summary, "body": body}
    return {"type": "lull"}
