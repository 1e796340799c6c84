"""The commit loop: samples and results go in, passes and events come out. Its time is the sample count."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES, samples
from saykey.settings.schema import CommitSettings
from saykey.text.cleaning import clean
from saykey.transcription.bridge import AFTER, Ending, opening_of
from saykey.transcription.events import Event, Final, Interim, Lull
from saykey.transcription.phrases import Phrase, PhraseFinder

_LARGEST_BATCH = 256 * FRAME
# Past `silence_s`, this much more silence ends a sentence whatever follows.
_LULL = samples(4)


class Purpose(Enum):
    FINAL = auto()
    # Started as a pause begins. It is the final if no more speech comes.
    EARLY_FINAL = auto()
    PREVIEW = auto()
    # Hears across the pause before a phrase.
    BRIDGE = auto()


@dataclass(frozen=True)
class Pass:
    purpose: Purpose
    phrase: Phrase
    # Set once the dictation's language is known.
    language: str | None
    draft: str = ""
    prefix: str = ""


@dataclass(frozen=True)
class _Result:
    phrase: Phrase
    text: str
    language: str
    may_be_final: bool


class CommitLoop:
    def __init__(self, settings: CommitSettings, live: bool, bridges: bool = True) -> None:
        """A `live` stream has someone waiting, so it is worth passes that may be thrown away."""
        self.previews = False
        self.language: str | None = None
        self.running: Pass | None = None
        self._live = live
        self._interval = samples(settings.interim_s)
        self._finder = PhraseFinder(settings)
        self._audio = bytearray()
        self._audio_start = 0
        self._closed: deque[Phrase] = deque()
        self._latest: _Result | None = None
        self._bridges = bridges
        self._lull = samples(settings.silence_s) + _LULL
        self._ending: Ending | None = None
        self._ended_at = 0
        self._bridge: str | None = None
        self._shown = ""
        self._next_tick = 0
        self._ended = False
        self._events: list[Event] = []

    @property
    def position(self) -> int:
        return self._audio_start + len(self._audio) // SAMPLE_BYTES

    @property
    def held(self) -> int:
        """How many samples are still waiting for their text."""
        return self.position - self._audio_start

    @property
    def silent_for(self) -> int:
        return self._finder.silent_for

    def speech_is_over(self, since: int) -> bool:
        """Whether there is a pause at position `since` or later."""
        return self._finder.paused and self._finder.judged + FRAME > since

    @property
    def done(self) -> bool:
        return self._ended and not self.has_unjudged and not self._closed

    @property
    def has_unjudged(self) -> bool:
        return self.position - self._finder.judged >= FRAME

    def feed(self, pcm: bytes) -> None:
        self._audio += pcm

    def end(self) -> None:
        self._ended = True
        if self.has_unjudged or not self._finder.paused:
            self.feed(bytes(-self.position % FRAME * SAMPLE_BYTES))
        self._close_if_ended()

    def audio(self, start: int, end: int) -> bytes:
        first = max(0, start - self._audio_start)
        return bytes(self._audio[first * SAMPLE_BYTES : (end - self._audio_start) * SAMPLE_BYTES])

    def audio_for(self, wanted: Pass) -> bytes:
        if wanted.purpose is Purpose.BRIDGE and self._ending:
            return self._ending.pcm + self.audio(*opening_of(wanted.phrase))
        return self.audio(wanted.phrase.start, wanted.phrase.end)

    def unjudged(self) -> bytes:
        """Whole frames for the voice detector. Its answer goes to `judge`."""
        start = self._finder.judged
        return self.audio(start, start + min(_LARGEST_BATCH, (self.position - start) // FRAME * FRAME))

    def judge(self, probabilities: list[float]) -> None:
        for probability in probabilities:
            if phrase := self._finder.hear(probability):
                self._closed.append(phrase)
        self._close_if_ended()

    def start_pass(self) -> Pass | None:
        """The pass to run now, if any. It takes the place of `running`, which is then to be abandoned."""
        wanted = self._wanted()
        if wanted is None or (self.running and not self._is_outdone_by(self.running, wanted)):
            return None
        self.running = wanted
        return wanted

    def complete_pass(self, finished: Pass, text: str, language: str) -> None:
        if finished is not self.running:
            return
        self.running = None
        if finished.purpose is Purpose.BRIDGE:
            self._bridge = text
            self._commit()
            return
        text = clean(text)
        self._latest = _Result(finished.phrase, text, language, finished.purpose is not Purpose.PREVIEW)
        self._commit()
        if self._latest and self.previews:
            self._show(text, (self.position - finished.phrase.end) / RATE)

    def drop_pass(self, dropped: Pass) -> None:
        if dropped is self.running:
            self.running = None

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _wanted(self) -> Pass | None:
        phrase = self._finder.open_phrase
        tick = self._tick(phrase)
        if self._closed:
            first = self._closed[0]
            return self._pass(Purpose.BRIDGE if self._is_decoded(first) else Purpose.FINAL, first)
        # Audio that is waiting to be judged may hold more of the phrase.
        if phrase is None or not self._live or self.position - self._finder.judged > self._interval:
            return None
        if self._finder.paused and not self._is_decoded(phrase):
            return self._pass(Purpose.EARLY_FINAL, phrase)
        # While the phrase is still going on, nobody is waiting for this.
        enough = self._finder.paused or phrase.end - phrase.speech_start >= AFTER
        if enough and not phrase.doubtful and self._lacks_bridge(phrase):
            return self._pass(Purpose.BRIDGE, phrase)
        if self._finder.paused:
            return None
        return self._pass(Purpose.PREVIEW, phrase) if tick and self.previews and not phrase.doubtful else None

    def _tick(self, phrase: Phrase | None) -> bool:
        if phrase is None or self._finder.judged < max(self._next_tick, phrase.speech_start + self._interval):
            return False
        self._next_tick = self._finder.judged + self._interval - FRAME // 2
        return True

    def _pass(self, purpose: Purpose, phrase: Phrase) -> Pass:
        if purpose is Purpose.BRIDGE and self._ending:
            return Pass(purpose, phrase, self.language, prefix=self._ending.words)
        draft = self._latest.text if self._latest and self._latest.phrase.start == phrase.start else ""
        return Pass(purpose, phrase, self.language, draft)

    @staticmethod
    def _is_outdone_by(running: Pass, wanted: Pass) -> bool:
        if wanted.purpose is Purpose.PREVIEW or running.purpose is Purpose.BRIDGE:
            return False
        return running.purpose is Purpose.PREVIEW or running.phrase != wanted.phrase

    def _is_decoded(self, phrase: Phrase) -> bool:
        return self._latest is not None and self._latest.may_be_final and self._latest.phrase == phrase

    def _lacks_bridge(self, phrase: Phrase) -> bool:
        follows_on = self._ending is not None and phrase.speech_start - self._ended_at < self._lull
        return self._bridges and follows_on and self._bridge is None

    def _close_if_ended(self) -> None:
        if self._ended and not self.has_unjudged and (phrase := self._finder.close()):
            self._closed.append(phrase)
        self._commit()

    def _commit(self) -> None:
        result = self._latest if self._closed and self._is_decoded(self._closed[0]) else None
        if result and not (result.text and self._lacks_bridge(result.phrase)):
            self._settle(result)
        is_quiet = not self._closed and self._finder.is_between_phrases
        if self._ending and is_quiet and self._finder.judged - self._ended_at >= self._lull:
            self._ending = None
            self._events.append(Lull())
        needed_from = self._closed[0].start if self._closed else self._finder.needed_from
        del self._audio[: (needed_from - self._audio_start) * SAMPLE_BYTES]
        self._audio_start = needed_from

    def _settle(self, result: _Result) -> None:
        phrase = self._closed.popleft()
        if result.text:
            self.language = result.language
            final = Final(
                result.text, result.language, phrase.speech_start, phrase.end, self._bridge, self.done
            )
            self._events.append(final)
            self._ending = Ending.of(self.audio(phrase.start, phrase.end), result.text)
            self._ended_at, self._shown = phrase.end, ""
        if self.running and self.running.phrase.start == phrase.start:
            self.running = None
        self._latest = self._bridge = None
        self._show("")

    def _show(self, text: str, behind_s: float = 0.0) -> None:
        if text != self._shown:
            self._shown = text
            self._events.append(Interim(text, behind_s))
