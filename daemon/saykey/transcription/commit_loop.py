"""The commit loop: samples and results go in, passes and events come out. Its time is the sample count."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES, samples
from saykey.engines.engine import Bridge, Transcribe, Transcript
from saykey.text.casing import split_closing_mark
from saykey.text.cleaning import clean
from saykey.transcription.events import Event, Final, Interim, Lull
from saykey.transcription.options import StreamOptions
from saykey.transcription.phrases import Phrase, PhraseFinder

_LARGEST_BATCH = 256 * FRAME
# Past `silence_s`, this much more silence ends a sentence whatever follows.
_LULL = samples(4)
# A bridge hears this much of the phrase after the pause.
_BRIDGE_SPEECH = samples(2)
# The pause is all but taken out, or it would itself sound like the end of a sentence.
_BRIDGE_PAUSE = samples(0.15)


class Purpose(Enum):
    FINAL = auto()
    # Started as a pause begins. It is the final if no more speech comes.
    EARLY_FINAL = auto()
    PREVIEW = auto()
    # Asks whether the pause before a phrase ended a sentence. Neither phrase's own words depend on it.
    BRIDGE = auto()


@dataclass(frozen=True)
class Pass:
    purpose: Purpose
    phrase: Phrase


@dataclass(frozen=True)
class _Result:
    phrase: Phrase
    text: str
    language: str
    hint: str
    may_be_final: bool


class CommitLoop:
    def __init__(self, options: StreamOptions) -> None:
        self.previews = False
        # The first final settles it.
        self.language: str | None = None
        self.running: Pass | None = None
        self._options = options
        self._interval = samples(options.commit.interim_s)
        self._finder = PhraseFinder(options.commit)
        self._audio = bytearray()
        self._audio_start = 0
        self._closed: deque[Phrase] = deque()
        self._latest: _Result | None = None
        self._lull = samples(options.commit.silence_s) + _LULL
        # The last final and its audio, until a lull.
        self._previous: tuple[Final, bytes] | None = None
        self._bridge: str | None = None
        self._shown = ""
        self._next_tick = 0
        self._ended = False
        self._events: list[Event] = []

    @property
    def position(self) -> int:
        return self._audio_start + len(self._audio) // SAMPLE_BYTES

    @property
    def decoded_until(self) -> int:
        """The audio before this has its text, or has none."""
        return self._audio_start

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
    def has_speech_left(self) -> bool:
        is_behind = self.position - self._finder.judged > self._interval
        return is_behind or bool(self._closed) or not self._finder.is_between_phrases

    @property
    def has_unjudged(self) -> bool:
        return self.position - self._finder.judged >= FRAME

    def feed(self, pcm: bytes) -> None:
        if not self._ended:
            self._audio += pcm

    def end(self) -> None:
        if self.has_unjudged or not self._finder.paused:
            self.feed(bytes(-self.position % FRAME * SAMPLE_BYTES))
        self._ended = True
        self._close_if_ended()

    def audio(self, start: int, end: int) -> bytes:
        first = max(0, start - self._audio_start)
        return bytes(self._audio[first * SAMPLE_BYTES : (end - self._audio_start) * SAMPLE_BYTES])

    def question_for(self, wanted: Pass) -> Transcribe | Bridge:
        phrase, options = wanted.phrase, self._options
        if wanted.purpose is Purpose.BRIDGE and self._previous:
            final, before = self._previous
            start = max(phrase.start, phrase.speech_start - _BRIDGE_PAUSE)
            after = self.audio(start, min(phrase.end, phrase.speech_start + _BRIDGE_SPEECH))
            assert self.language
            return Bridge(before, split_closing_mark(final.text)[0], after, self.language, options.translate)
        return Transcribe(
            self.audio(phrase.start, phrase.end),
            (self.language,) if self.language else options.languages,
            options.translate,
            options.recent_language,
            options.vocabulary,
            hint=self._latest.hint if self._latest and self._latest.phrase.start == phrase.start else "",
            doubtful=phrase.doubtful,
            preview=wanted.purpose is Purpose.PREVIEW,
        )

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

    def complete_pass(self, finished: Pass, heard: Transcript) -> None:
        if finished is not self.running:
            return
        self.running = None
        if finished.purpose is Purpose.BRIDGE:
            self._bridge = heard.text
            self._commit()
            return
        text, may_be_final = clean(heard.text), finished.purpose is not Purpose.PREVIEW
        self._latest = _Result(finished.phrase, text, heard.language, heard.hint, may_be_final)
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
            return Pass(Purpose.BRIDGE if self._is_decoded(first) else Purpose.FINAL, first)
        # Audio that is waiting to be judged may hold more of the phrase.
        if phrase is None or not self._options.live or self.position - self._finder.judged > self._interval:
            return None
        if self._finder.paused and not self._is_decoded(phrase):
            return Pass(Purpose.EARLY_FINAL, phrase)
        # While the phrase is still going on, nobody is waiting for this.
        enough = self._finder.paused or phrase.end - phrase.speech_start >= _BRIDGE_SPEECH
        if enough and not phrase.doubtful and self._lacks_bridge(phrase):
            return Pass(Purpose.BRIDGE, phrase)
        if self._finder.paused:
            return None
        return Pass(Purpose.PREVIEW, phrase) if tick and self.previews and not phrase.doubtful else None

    def _tick(self, phrase: Phrase | None) -> bool:
        if phrase is None or self._finder.judged < max(self._next_tick, phrase.speech_start + self._interval):
            return False
        self._next_tick = self._finder.judged + self._interval - FRAME // 2
        return True

    @staticmethod
    def _is_outdone_by(running: Pass, wanted: Pass) -> bool:
        if wanted.purpose is Purpose.PREVIEW or running.purpose is Purpose.BRIDGE:
            return False
        return running.purpose is Purpose.PREVIEW or running.phrase != wanted.phrase

    def _is_decoded(self, phrase: Phrase) -> bool:
        return self._latest is not None and self._latest.may_be_final and self._latest.phrase == phrase

    def _lacks_bridge(self, phrase: Phrase) -> bool:
        follows_on = self._previous is not None and phrase.speech_start - self._previous[0].end < self._lull
        return self._options.bridges and follows_on and self._bridge is None

    def _close_if_ended(self) -> None:
        if self._ended and not self.has_unjudged and (phrase := self._finder.close()):
            self._closed.append(phrase)
        self._commit()

    def _commit(self) -> None:
        result = self._latest if self._closed and self._is_decoded(self._closed[0]) else None
        if result and not (result.text and self._lacks_bridge(result.phrase)):
            self._settle(result)
        is_quiet = not self._closed and self._finder.is_between_phrases
        if self._previous and is_quiet and self._finder.judged - self._previous[0].end >= self._lull:
            self._previous = None
            self._events.append(Lull())
        needed_from = self._closed[0].start if self._closed else self._finder.needed_from
        del self._audio[: (needed_from - self._audio_start) * SAMPLE_BYTES]
        self._audio_start = needed_from

    def _settle(self, result: _Result) -> None:
        phrase = self._closed.popleft()
        if result.text:
            self.language = result.language
            language = "en" if self._options.translate else result.language
            final = Final(result.text, language, phrase.speech_start, phrase.end, self._bridge, self.done)
            self._events.append(final)
            self._previous, self._shown = (final, self.audio(phrase.start, phrase.end)), ""
        if self.running and self.running.phrase.start == phrase.start:
            self.running = None
        self._latest = self._bridge = None
        self._show("")

    def _show(self, text: str, behind_s: float = 0.0) -> None:
        if text != self._shown:
            self._shown = text
            self._events.append(Interim(text, behind_s))
