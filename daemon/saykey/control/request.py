"""A request on the control socket. docs/protocol.md says what each command does."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Message = dict[str, Any]
Send = Callable[[Message], None]


class Request(Struct):
    command: Literal[
        "status", "follow", "record", "sleep", "wake", "pause", "resume", "quit", "last", "undo", "history",
        "use", "refresh", "stream", "meter", "settings", "set", "set_entry", "models", "download", "cancel",
        "remove", "measure", "microphones", "performance", "give_way", "skip", "read", "advice", "welcome",
    ]  # fmt: skip
    # Of record and read. `time` is when it was sent, as Unix time.
    action: str = ""
    time: float | None = None
    # Of follow.
    text: bool = False
    changes: bool = False
    type: bool = False  # of last
    model: str = ""  # of use, download, cancel, remove and stream
    language: str | list[str] | None = None  # of record, read and stream
    words: str | None = None  # of read
    translate_to: str = ""  # of record
    task: Literal["", "transcribe", "translate"] = ""  # of record, and of stream with `file`
    # Of stream.
    silence: float | None = None
    file: bool = False
    vocabulary: tuple[str, ...] = ()
    in_force: bool = False  # of settings
    # Of set and set_entry.
    key: str = ""
    value: Any = None
    was: Any = None
    at: Annotated[int, Meta(ge=0, le=1_000_000)] | None = None
    # Of history.
    search: str = ""
    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    clear: bool = False
