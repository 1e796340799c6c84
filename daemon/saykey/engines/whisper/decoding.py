"""What Whisper's two decoders, the fast one and the stock one, take and give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from saykey.audio.pcm import samples
from saykey.engines.engine import Interrupt
from saykey.engines.runtime import Floats

FULL_WINDOW = samples(30)
# Whisper has 448 positions, the prompt included.
MAX_POSITIONS = 448
# The length of one frame of the encoder's output.
FRAME_S = 0.02


@dataclass(frozen=True)
class Job:
    audio: Floats
    # The likeliest first.
    languages: Sequence[str]
    choose_language: Callable[[Mapping[str, float]], str]
    # An earlier pass's tokens. They can only make this one faster.
    draft: Sequence[int]
    max_tokens: int
    interrupt: Interrupt
    translate: bool = False
    # Given to the decoder as if it had just been said.
    context: Sequence[int] = ()
    # The start of the output, which is forced and not returned.
    prefix: Sequence[int] = ()
    # For some languages, tokens that show how to write it. They follow the context.
    examples: Mapping[str, Sequence[int]] = field(default_factory=dict)
    # Whether the tokens' times are wanted.
    timed: bool = False


@dataclass(frozen=True)
class Decoding:
    tokens: list[int]
    language: str
    # It ended by itself, not at the token cap.
    complete: bool
    no_speech: float
    mean_log_probability: float
    # When each token was said, in seconds, if the job asked.
    times: Sequence[float] = ()


class Decoder(Protocol):
    def decode(self, job: Job, full_window: bool) -> Decoding: ...
