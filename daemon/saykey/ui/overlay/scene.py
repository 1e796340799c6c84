"""What the strip shows, worked out from the daemon's events."""

import math
import unicodedata
from typing import Literal

from msgspec import Struct

from saykey.transcription.events import Final, Interim, Level

BARS, STEPS = 7, 8
FLAT = (0,) * BARS
# More than the strip can hold.
MAX_CHARACTERS = 140
# Levels come 31 times a second.
_LEVELS_PER_BAR = 2
_QUIET_DB, _LOUD_DB = -45, -6

# "opening": the microphone gives no audio yet. "waking": it does, and the model is loading.
Phase = Literal["opening", "waking", "listening", "finishing"]


class View(Struct, frozen=True):
    phase: Phase
    final: str = ""
    provisional: str = ""
    # Oldest first, each from 0 to STEPS.
    bars: tuple[int, ...] = FLAT
    # Only while it is hands-free.
    how_to_finish: str = ""


class Scene:
    """Lasts from the start of a recording until the last text is typed."""

    def __init__(self) -> None:
        self.phase: Phase = "opening"
        self.how_to_finish = ""
        self._final = self._provisional = ""
        self._bars: tuple[int, ...] = FLAT
        self._peaks: list[float] = []

    def hear(self, event: Interim | Final | Level) -> None:
        if isinstance(event, Level):
            self._peaks.append(event.peak)
            if len(self._peaks) == _LEVELS_PER_BAR:
                self._bars = (*self._bars[1:], _step(max(self._peaks)))
                self._peaks.clear()
        elif isinstance(event, Final):
            self._final = (self._final + _following(self._final, event.text))[-MAX_CHARACTERS:]
            self._provisional = ""
        else:
            self._provisional = event.text

    def view(self) -> View:
        provisional = _following(self._final, self._provisional)[-MAX_CHARACTERS:]
        bars = FLAT if self.phase == "finishing" else self._bars
        return View(self.phase, self._final, provisional, bars, self.how_to_finish)


def _step(peak: float) -> int:
    loudness = (20 * math.log10(max(peak, 1e-6)) - _QUIET_DB) / (_LOUD_DB - _QUIET_DB)
    return round(STEPS * min(1, max(0, loudness)))


def _following(before: str, text: str) -> str:
    """`text` on one line, with the space that it needs after `before`."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if before and text and not (_is_unspaced(before[-1]) or _is_unspaced(text[0])):
        return f" {text}"
    return text


def _is_unspaced(character: str) -> bool:
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    return is_wide and not unicodedata.name(character, "").startswith("HANGUL")
