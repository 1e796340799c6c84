"""The commit loop: samples and results go in, passes and events come out. Its time is the sample count.

A pass is one run of the recogniser over a phrase. Audio is judged once the voice detector has heard it.
"""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES, samples
from saykey.engines.engine import Bridge, Transcribe, Transcript, shifted
from saykey.engines.interfaces import Part
from saykey.models.names import SUGGESTED_MODEL
from saykey.text.casing import split_closing_mark
from saykey.text.cleaning import clean
from saykey.transcription.events import Event, Final, Interim, Lull, Missed
from saykey.transcription.options import StreamOptions
from saykey.transcription.phrases import Phrase, PhraseFinder
from saykey.transcription.second_opinion import favoured, reconcile

_LARGEST_BATCH = 256 * FRAME
# Past `silence_s`, this much more silence ends a sentence whatever follows.
_LULL = samples(4)
# A bridge hears this much of the phrase after the pause.
_BRIDGE_SPEECH = samples(2)
# The pause is cut down to this, or it would itself sound like the end of a sentence.
_BRIDGE_PAUSE = samples(0.15)
_NEEDS_A_HELPER = (
    f"If this model mistook the language, run `saykey models download {SUGGESTED_MODEL}` for a second "
    "opinion, and leave room for both in limits.ram_mb."
)


class Purpose(Enum):
    FINAL = auto()
    # Started as a pause begins. It is the final if no more speech comes.
    EARLY_FINAL = auto()
    PREVIEW = auto()
    # The helper's, on a phrase that the model was unsure of.
    SECOND_OPINION = auto()
    # Asks whether the pause before a phrase ended a sentence. Neither phrase's own words depend on it.
    BRIDGE = auto()


@dataclass(frozen=True)
class Pass:
    purpose: Purpose
    phrase: Phrase
    model: Part


@dataclass(frozen=True)
class _Result:
    source: Pass
    heard: Transcript

    @property
    def text(self) -> str:
        return "" if self.heard.trust == "gibberish" else clean(self.heard.text)


class CommitLoop:
    def __init__(self, options: StreamOptions) -> None:
        self.previews = False
        # That of the last final.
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
        self._preview_due = 0
        self._ended = False
        self._events: list[Event] = []

    @property
    def position(self) -> int:
        return self._audio_start + len(self._audio) // SAMPLE_BYTES

    @property
    def model(self) -> Part:
        """The recogniser for the language that was spoken last."""
        return self._options.model_for(self.language or self._options.recent_language)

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
        hint, latest = "", self._latest
        if latest and (latest.source.phrase.start, latest.source.model) == (phrase.start, wanted.model):
            hint = latest.heard.hint
        # What was spoken last is as likely as the user's own languages.
        recent = self.language or options.recent_language
        likely = (recent, *options.likely) if recent and (self.language or options.likely) else options.likely
        if latest and wanted.purpose is Purpose.SECOND_OPINION:
            likely = favoured(latest.heard, likely)
        return Transcribe(
            self.audio(phrase.start, phrase.end),
            options.languages,
            options.translate,
            recent,
            options.vocabulary,
            hint,
            doubtful=phrase.doubtful,
            preview=wanted.purpose is Purpose.PREVIEW,
            likely=likely,
            chinese=options.chinese,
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
        if self.running and self._is_outdated(self.running):
            self.running = None
        wanted = self._next_pass()
        if wanted is None or (self.running and not self._gives_way_to(self.running, wanted)):
            return None
        if self.running and self.running.purpose is Purpose.PREVIEW:
            # It showed nothing, so the next preview is due at once.
            self._preview_due = 0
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
        if finished.purpose is Purpose.SECOND_OPINION and self._latest:
            heard = reconcile(self._latest.heard, heard)
        self._latest = _Result(finished, heard)
        self._preview_due = max(self._preview_due, finished.phrase.end + self._interval - FRAME)
        self._commit()
        if self._latest and self.previews:
            self._show(self._latest.text, (self.position - finished.phrase.end) / RATE)

    def drop_pass(self, dropped: Pass) -> None:
        """For a preview that found the model busy. The next frame brings another try."""
        if dropped is self.running:
            self.running, self._preview_due = None, self._finder.judged + FRAME

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def _next_pass(self) -> Pass | None:
        phrase = self._finder.open_phrase
        if self._closed:
            first = self._closed[0]
            if helper := self._helper_for(first):
                return Pass(Purpose.SECOND_OPINION, first, helper)
            return Pass(Purpose.BRIDGE if self._is_decoded(first) else Purpose.FINAL, first, self.model)
        # Audio that is waiting to be judged may hold more of the phrase.
        if phrase is None or not self._options.live or self.position - self._finder.judged > self._interval:
            return None
        if self._finder.paused and not self._is_decoded(phrase):
            return Pass(Purpose.EARLY_FINAL, phrase, self.model)
        # The bridge is asked for during the phrase, while nobody is waiting for it.
        enough = self._finder.paused or phrase.end - phrase.speech_start >= _BRIDGE_SPEECH
        if enough and not phrase.doubtful and self._lacks_bridge(phrase):
            return Pass(Purpose.BRIDGE, phrase, self.model)
        if self._finder.paused or phrase.doubtful or not (self.previews and self._may_preview(phrase)):
            return None
        return Pass(Purpose.PREVIEW, phrase, self.model)

    def _may_preview(self, phrase: Phrase) -> bool:
        """If so, it sets when the next is due. A preview that falls due during another one is skipped."""
        is_busy = self.running is not None and self.running.purpose is not Purpose.PREVIEW
        if is_busy or self._finder.judged < max(self._preview_due, phrase.speech_start + self._interval):
            return False
        self._preview_due = self._finder.judged + self._interval - FRAME // 2
        return True

    @staticmethod
    def _gives_way_to(running: Pass, wanted: Pass) -> bool:
        if wanted.purpose is Purpose.PREVIEW or running.purpose is Purpose.BRIDGE:
            return False
        return running.purpose is Purpose.PREVIEW or running.phrase != wanted.phrase

    def _is_outdated(self, running: Pass) -> bool:
        """Whether it is an early final after which more was said, so that it is of no use."""
        has_grown = not self._closed and running.phrase != self._finder.open_phrase
        return running.purpose is Purpose.EARLY_FINAL and has_grown and running.model.abilities.cheap_previews

    def _is_decoded(self, phrase: Phrase) -> bool:
        source = self._latest.source if self._latest else None
        return source is not None and source.purpose is not Purpose.PREVIEW and source.phrase == phrase

    def _helper_for(self, phrase: Phrase) -> Part | None:
        """The model that has yet to give a second opinion on it, if any."""
        result, helper = self._latest, self._options.helper
        is_unsure = result and self._is_decoded(phrase) and result.heard.trust != "sure"
        return helper if result and is_unsure and result.source.model != helper else None

    def _lacks_bridge(self, phrase: Phrase) -> bool:
        follows_on = self._previous is not None and phrase.speech_start - self._previous[0].end < self._lull
        return self._options.bridges and follows_on and self._bridge is None

    def _close_if_ended(self) -> None:
        if self._ended and not self.has_unjudged and (phrase := self._finder.close()):
            self._closed.append(phrase)
        self._commit()

    def _commit(self) -> None:
        if self._closed and self._latest and self._is_complete(self._closed[0], self._latest):
            self._emit_final(self._latest)
        is_quiet = not self._closed and self._finder.is_between_phrases
        if self._previous and is_quiet and self._finder.judged - self._previous[0].end >= self._lull:
            self._previous = None
            self._events.append(Lull())
        needed_from = self._closed[0].start if self._closed else self._finder.needed_from
        del self._audio[: (needed_from - self._audio_start) * SAMPLE_BYTES]
        self._audio_start = needed_from

    def _is_complete(self, phrase: Phrase, result: _Result) -> bool:
        needs_bridge = result.text and result.heard.language == self.language and self._lacks_bridge(phrase)
        return self._is_decoded(phrase) and not self._helper_for(phrase) and not needs_bridge

    def _emit_final(self, result: _Result) -> None:
        phrase, heard = self._closed.popleft(), result.heard
        if result.text:
            # A bridge was asked for in the language before the pause.
            bridge = self._bridge if heard.language == self.language else None
            self.language = heard.language
            language = "en" if self._options.translate else heard.language
            words = shifted(heard.words, phrase.start / RATE)
            final = Final(result.text, language, phrase.speech_start, phrase.end, bridge, self.done, words)
            self._events.append(final)
            self._previous, self._shown = (final, self.audio(phrase.start, phrase.end)), ""
        self._report_missed(phrase, heard)
        if self.running and self.running.phrase.start == phrase.start:
            self.running = None
        self._latest = self._bridge = None
        self._show("")

    def _report_missed(self, phrase: Phrase, heard: Transcript) -> None:
        spans = [(phrase.start + samples(start), phrase.start + samples(end)) for start, end in heard.missed]
        advice = _NEEDS_A_HELPER if heard.trust != "sure" and not self._options.helper else ""
        for start, end in [(phrase.start, phrase.end)] if heard.trust == "gibberish" else spans:
            self._events.append(Missed(start, end, self.audio(start, end), advice))

    def _show(self, text: str, behind_s: float = 0.0) -> None:
        if text != self._shown:
            self._shown = text
            self._events.append(Interim(text, behind_s))
