"""Every setting and its default. Values here are already checked and normalised."""

import math
from typing import Literal

from msgspec import Struct, field

from saykey.settings.hotkey import Hotkey

NEVER = math.inf


class HotkeySettings(Struct, frozen=True):
    key: Hotkey = Hotkey("ctrl_r")
    mode: Literal["hold", "toggle"] = "hold"
    toggle_silence_s: float = 60.0
    max_recording_s: float = 3600.0


class AudioSettings(Struct, frozen=True):
    device: str = "default"
    keep_open: bool = False


class CommitSettings(Struct, frozen=True):
    interim_s: float = 0.6
    silence_s: float = 0.8
    max_phrase_s: float = 20.0


class SleepSettings(Struct, frozen=True):
    idle_s: float = 45.0
    deep_s: float = 120.0


class EngineSettings(Struct, frozen=True):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    window: Literal["auto", "full"] = "auto"
    budget_s: float = 1.0
    preview_model: str = "auto"


class LimitSettings(Struct, frozen=True):
    """Zero means no limit."""

    threads: int = 0
    ram_mb: int = 0


class TypingSettings(Struct, frozen=True):
    method: Literal["auto", "type", "paste"] = "auto"


class Settings(Struct, frozen=True):
    model: str = "auto"
    # "system", "auto", one Whisper code, or the codes to choose among.
    language: str | tuple[str, ...] = "system"
    hotkey: HotkeySettings = field(default_factory=HotkeySettings)
    audio: AudioSettings = field(default_factory=AudioSettings)
    commit: CommitSettings = field(default_factory=CommitSettings)
    sleep: SleepSettings = field(default_factory=SleepSettings)
    engine: EngineSettings = field(default_factory=EngineSettings)
    limits: LimitSettings = field(default_factory=LimitSettings)
    typing: TypingSettings = field(default_factory=TypingSettings)
