"""What the daemon tells the tray and its clients about itself."""

from msgspec import Struct

from saykey.desktop.interfaces import TrayState
from saykey.resources.scheduler import Power


class Status(Struct, frozen=True):
    """Its fields are public: add to them, never rename."""

    # What the tray icon shows.
    state: TrayState
    power: Power
    recording: bool
    # A dictation is being recorded, decoded or typed.
    busy: bool
    # The model is being fetched, checked or measured.
    preparing: bool
    paused: bool
    locked: bool
    model: str | None
    profile: str | None
    profile_reason: str
    language: str | tuple[str, ...]
    task: str
    hotkey: str
    download: str | None
    error: str | None
    slow_phrases: int
    slow_cause: str | None
    pid: int
    worker_pid: int | None
    # False under `saykey run --no-desktop`.
    desktop: bool = True
