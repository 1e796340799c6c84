"""Every setting and its default. Values here are already checked and normalised."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Struct, field
from msgspec.structs import force_setattr, replace

from saykey.settings.hotkey import DEFAULT_HOTKEY, Hotkey, parse_chord, parse_hotkey
from saykey.settings.languages import language_code, parse_language, parse_target
from saykey.settings.problems import BadValue

Channel = int | Literal["auto", "all"]

NEVER = math.inf
_DAY_S = 86_400
# For a default that depends on whether the user wrote the key.
_UNWRITTEN: Any = None


@dataclass(frozen=True)
class Range:
    """The bounds of a number. `also` is one value allowed beyond them: 0 or NEVER."""

    low: float
    high: float
    also: float | None = None


@dataclass(frozen=True)
class Parsed:
    """Reads a text that has many spellings. On a table that the user fills, it reads the keys."""

    parse: Callable[[str], object]
    takes_list: bool = False
    takes_number: bool = False


@dataclass(frozen=True)
class ModelName(Parsed):
    """Stands for the parser that the caller hands in, as only `models` knows their names."""

    parse: Callable[[str], object] = str
    kind: str = "recogniser"


_VoiceName = Annotated[str, ModelName(kind="voice")]
_Target = Annotated[str, Parsed(parse_target)]
_OptionalLanguage = Annotated[str | tuple[str, ...], Parsed(lambda text: text and parse_language(text), True)]


def _parse_line_break(text: str) -> Hotkey | str:
    return text.lower() if text.lower() in ("", "none") else parse_chord(text)


def _parse_language_key(text: str) -> str:
    if code := language_code(text):
        return code
    raise BadValue('is not under a language that Saykey knows. Use a code such as "fr".')


def parse_channel(text: str) -> Channel:
    if text.isascii() and text.isdigit() and len(text) <= 3 and int(text):
        return int(text)
    if text.lower() in ("auto", "all"):
        return "all" if text.lower() == "all" else "auto"
    raise BadValue('must be "auto", "all", or the number of a channel, counted from 1.')


class HotkeyRule(Struct, frozen=True):
    """A hotkey, and what differs for its dictations. An empty value leaves things as they are."""

    key: Annotated[Hotkey, Parsed(parse_hotkey)]
    language: _OptionalLanguage = ""
    task: Literal["", "transcribe", "translate"] = ""
    translate_to: _Target = ""


class HotkeySettings(Struct, frozen=True):
    key: Annotated[Hotkey, Parsed(parse_hotkey)] = DEFAULT_HOTKEY
    translate_key: Annotated[Hotkey | Literal[""], Parsed(lambda text: text and parse_hotkey(text))] = ""
    mode: Literal["hold", "toggle"] = "hold"
    toggle_silence_s: Annotated[float, Range(0.5, 3600)] = 60.0
    max_recording_s: Annotated[float, Range(1, _DAY_S)] = 3600.0
    extra: tuple[HotkeyRule, ...] = ()

    @property
    def rules(self) -> dict[str, HotkeyRule]:
        """By name. Desktops show the name to the user, and remember their choice of keys under it."""
        rules = {"dictate": HotkeyRule(self.key)}
        if self.translate_key:
            rules["translate"] = HotkeyRule(self.translate_key, task="translate")
        for rule in self.extra:
            languages = (rule.language,) if isinstance(rule.language, str) else rule.language
            verb = "translate" if rule.task == "translate" else "dictate"
            name = " ".join(filter(None, (verb, *languages, rule.translate_to and f"to {rule.translate_to}")))
            rules[f"{name} ({rule.key})" if name in rules else name] = rule
        return rules

    @property
    def named_keys(self) -> dict[str, Hotkey]:
        return {name: rule.key for name, rule in self.rules.items()}


class AudioSettings(Struct, frozen=True):
    device: Annotated[str, Parsed(lambda text: text.replace("\u00a0", " ") or "default")] = "default"
    channel: Annotated[Channel, Parsed(parse_channel, takes_number=True)] = "auto"
    keep_open: bool = False
    pause_media: bool = False
    denoise: bool = False


class TranslationSettings(Struct, frozen=True):
    to: _Target = "none"
    model: Annotated[str, ModelName(kind="translator")] = "auto"

    def __post_init__(self) -> None:
        force_setattr(self, "to", self.to or "none")


class CommitSettings(Struct, frozen=True):
    interim_s: Annotated[float, Range(0.1, 30)] = 0.6
    silence_s: Annotated[float, Range(0.2, 10)] = 0.8
    # The upper bound is what every family must take in one piece.
    max_phrase_s: Annotated[float, Range(2, 28)] = 20.0


class SleepSettings(Struct, frozen=True):
    idle_s: Annotated[float, Range(0.1, _DAY_S, also=NEVER)] = 45.0
    deep_s: Annotated[float, Range(0.1, _DAY_S, also=NEVER)] = 120.0


class EngineSettings(Struct, frozen=True):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    window: Literal["auto", "full"] = "auto"
    budget_s: Annotated[float, Range(0.05, 60)] = 1.0


class LimitSettings(Struct, frozen=True):
    """Zero means no limit."""

    threads: Annotated[int, Range(1, 1024, also=0)] = 0
    ram_mb: Annotated[int, Range(200, 4_000_000, also=0)] = 0


class TypingSettings(Struct, frozen=True):
    method: Literal["auto", "type", "paste"] = "auto"


class DesktopSettings(Struct, frozen=True):
    hotkeys: Literal["auto", "x11", "kde", "portal", "evdev", "none"] = "auto"
    typist: Literal["auto", "x11", "virtual-keyboard", "portal"] = "auto"


class TextSettings(Struct, frozen=True, dict=True):
    """With `dict`, here and below, `text` can keep the index of these lists on them."""

    vocabulary: tuple[str, ...] = ()
    read_field: bool = True
    commands: bool = True
    spoken_punctuation: bool = _UNWRITTEN
    written_forms: bool = True
    remove_fillers: bool = _UNWRITTEN
    verbatim: bool = False
    hook: str = ""
    hook_scope: Literal["phrase", "dictation"] = "phrase"
    hook_timeout_s: Annotated[float, Range(0.1, 120)] = 5.0
    replacements: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        vars(self)["_written"] = {
            "spoken_punctuation": self.spoken_punctuation,
            "remove_fillers": self.remove_fillers,
        }
        # Whoever has turned commands off wants no spoken marks either, unless they say so.
        for name, default in (("spoken_punctuation", self.commands), ("remove_fillers", True)):
            if getattr(self, name) is _UNWRITTEN:
                force_setattr(self, name, default)

    @property
    def written(self) -> dict[str, bool | None]:
        """The keys that mean more if the user has written them, each with what was written."""
        return dict(vars(self)["_written"])

    @property
    def removes_fillers_everywhere(self) -> bool:
        """Files and streams keep their fillers, unless the user has written otherwise."""
        return bool(self.written["remove_fillers"]) and not self.verbatim

    @property
    def asks_for_marks(self) -> bool:
        return bool(self.written["spoken_punctuation"])


class SpokenWords(Struct, frozen=True, dict=True):
    new_line: tuple[str, ...] = ()
    new_paragraph: tuple[str, ...] = ()
    scratch_that: tuple[str, ...] = ()
    fillers: tuple[str, ...] = ()
    punctuation: dict[str, str] = field(default_factory=dict)


class AppRule(Struct, frozen=True):
    """An empty value leaves things as they are."""

    match: tuple[str, ...]
    method: Literal["", "auto", "type", "paste"] = ""
    paste_chord: Annotated[Hotkey | Literal[""], Parsed(lambda text: text and parse_chord(text))] = ""
    line_break: Annotated[Hotkey | Literal["", "none"], Parsed(_parse_line_break)] = ""
    language: _OptionalLanguage = ""
    translate_to: _Target = ""
    style: Literal["", "prose", "plain"] = ""
    press_enter: bool = _UNWRITTEN


class FeedbackSettings(Struct, frozen=True):
    overlay: bool = True
    sounds: bool = True


class HistorySettings(Struct, frozen=True):
    save: bool = False
    keep_days: Annotated[float, Range(0.01, 36_500)] = 30.0


class Settings(Struct, frozen=True):
    model: Annotated[str, ModelName()] = "auto"
    # "system", "auto", one code, or the codes to choose among.
    language: Annotated[str | tuple[str, ...], Parsed(parse_language, takes_list=True)] = "system"
    task: Literal["transcribe", "translate"] = "transcribe"
    translation: TranslationSettings = field(default_factory=TranslationSettings)
    hotkey: HotkeySettings = field(default_factory=HotkeySettings)
    audio: AudioSettings = field(default_factory=AudioSettings)
    commit: CommitSettings = field(default_factory=CommitSettings)
    sleep: SleepSettings = field(default_factory=SleepSettings)
    engine: EngineSettings = field(default_factory=EngineSettings)
    limits: LimitSettings = field(default_factory=LimitSettings)
    typing: TypingSettings = field(default_factory=TypingSettings)
    desktop: DesktopSettings = field(default_factory=DesktopSettings)
    text: TextSettings = field(default_factory=TextSettings)
    feedback: FeedbackSettings = field(default_factory=FeedbackSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    spoken: Annotated[dict[str, SpokenWords], Parsed(_parse_language_key)] = field(default_factory=dict)
    voices: Annotated[dict[str, _VoiceName], Parsed(_parse_language_key)] = field(default_factory=dict)
    apps: tuple[AppRule, ...] = ()

    def under(self, hotkey: HotkeyRule, app: AppRule) -> "Settings":
        """For one dictation. A hotkey with a task types what that gives, unless it has a target too."""
        target = hotkey.translate_to or ("none" if hotkey.task else app.translate_to or self.translation.to)
        return replace(
            self,
            language=hotkey.language or app.language or self.language,
            task=hotkey.task or self.task,
            translation=replace(self.translation, to=target),
        )
