"""What can be asked of a model, and the class that answers: the heavy half of a family."""

import threading
from collections.abc import Callable
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

from saykey.engines.interfaces import Part


class Answer(Struct, tag=True, kw_only=True):
    # For the user, who is told each notice once.
    notice: str = ""
    # How long it took. The worker fills these in.
    elapsed_s: float = 0.0
    cpu_s: float = 0.0


class VoiceActivity(Answer):
    # For each frame, how likely it is to be speech.
    probabilities: list[float]
    state: bytes


class Denoised(Answer):
    # Goes on where the last answer's ended, in step with the original. The newest samples come later.
    pcm: bytes
    state: bytes


class Word(Struct, array_like=True):
    # With its marks, and with the space before it if its script has spaces.
    text: str
    # In seconds.
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


def text_of(words: list[Word]) -> str:
    return "".join(word.text for word in words).strip()


def shifted(words: list[Word], seconds: float) -> list[Word]:
    return [Word(word.text, word.start + seconds, word.end + seconds) for word in words]


class Transcript(Answer):
    text: str
    language: str
    # Only its engine can read this. Given back, it makes the next pass over the same phrase faster.
    hint: str = ""
    decoded_twice: bool = False
    words: list[Word] = []
    # The start and end, in seconds, of any clear speech that it found no words for.
    missed: list[tuple[float, float]] = []
    # A recogniser that can't be told the language may hear one that it doesn't know, or write one that was
    # ruled out. Unless it is sure, a second recogniser is asked. Gibberish is not typed.
    trust: Literal["sure", "unsure", "gibberish"] = "sure"


class Translation(Answer):
    text: str


class Language(Answer):
    language: str


class Speech(Answer):
    # Mono and 16-bit, like all audio here, but at the voice's own rate.
    pcm: bytes
    rate: int


A = TypeVar("A", bound=Answer)


class Question(Struct, Generic[A], tag=True):
    """Its answer is an `A`. An engine keeps nothing between questions, so any worker can answer it."""


class DetectVoice(Question[VoiceActivity]):
    # Whole frames.
    pcm: bytes
    # Empty at first, then the state in the last answer.
    state: bytes = b""


class Denoise(Question[Denoised]):
    pcm: bytes
    # Empty at first, then the state in the last answer.
    state: bytes = b""
    # Nothing follows, so the answer holds nothing back.
    is_last: bool = False


class Transcribe(Question[Transcript]):
    pcm: bytes
    # The languages to choose from. Empty means any.
    languages: tuple[str, ...]
    translate: bool = False
    # Favoured when the audio is too short to tell.
    recent_language: str | None = None
    vocabulary: tuple[str, ...] = ()
    hint: str = ""
    # The voice detector heard only a faint blip, so the recogniser must be sure that it was speech.
    doubtful: bool = False
    # Only for show, so speed matters more than care.
    preview: bool = False
    # Those of `languages` that the user speaks. Another is taken only if the speech is clearly in it.
    likely: tuple[str, ...] = ()
    chinese: Literal["", "simplified", "traditional"] = ""


class Bridge(Question[Transcript]):
    """How does the text go on across a pause? The answer is the next word or two, with any mark before them.

    For example ". Then", ", and" or " the". Empty text means that the recogniser can't tell.
    """

    # The phrase before the pause, and its words without their closing mark.
    before: bytes
    words: str
    # The start of the phrase after the pause.
    after: bytes
    language: str
    translate: bool = False


class Translate(Question[Translation]):
    # One sentence, on one line.
    text: str
    source: str
    target: str


class IdentifyLanguage(Question[Language]):
    text: str
    # At least one. Another is taken only if the text is clearly in it.
    likely: tuple[str, ...]


class Speak(Question[Speech]):
    # One sentence, or a part of one.
    text: str


AnyQuestion = DetectVoice | Denoise | Transcribe | Bridge | Translate | IdentifyLanguage | Speak
AnyAnswer = Answer | VoiceActivity | Denoised | Transcript | Translation | Language | Speech


class Abandoned(Exception):
    """Nobody wants this answer any more."""


class Interrupt:
    """Set from another thread, to stop a computation."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_set = False
        self._stop: Callable[[], None] | None = None

    def set(self) -> None:
        with self._lock:
            self._is_set = True
            if self._stop:
                self._stop()

    def check(self, stop: Callable[[], None] | None = None) -> None:
        """Raise Abandoned if set. Otherwise a later `set` calls `stop`."""
        with self._lock:
            if self._is_set:
                raise Abandoned
            self._stop = stop


class Engine:
    """One loaded part, in a worker. All its methods are called on one thread."""

    # What the user should know about how it was loaded.
    notice = ""

    def __init__(self, part: Part, verify: bool) -> None:
        """With `verify`, every byte of the model is checked first. Raises ModelError if it is damaged."""

    def answer(self, question: Any, interrupt: Interrupt) -> Answer:
        raise NotImplementedError

    def park(self) -> None:
        """Move from the GPU to RAM."""

    def unpark(self) -> None:
        """Move back to the GPU."""

    def use_spare_time(self, interrupt: Interrupt) -> None:
        """Called when no question is waiting. The next one interrupts it."""
