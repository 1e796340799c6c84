"""Tries a model on the recording that comes with Saykey, or on a sentence."""

import math
import wave
from importlib.resources import files
from typing import Any

from saykey.engines.engine import Denoise, Question, Speak, Transcribe, Transcript, Translate
from saykey.engines.interfaces import Part, Profile
from saykey.models.add_ons import AddOn, AddOns, require_pair
from saykey.models.choice import ModelPlan
from saykey.resources.scheduler import Resources

# Five seconds of English.
SAMPLE = files("saykey") / "audio" / "sample.wav"
_TIMED_RUNS = 3
_ENGLISH = "Please send me the report before the meeting on Monday."
# It will do for any other language.
_NAMES_AND_NUMBERS = "Anna 12, Marco 30, Peter 45, Maria 60."


def _sample() -> bytes:
    with SAMPLE.open("rb") as file, wave.open(file) as sample:
        return bytes(sample.readframes(sample.getnframes()))


async def transcribe_sample(resources: Resources, model: Part) -> Transcript:
    return await resources.run(model, Transcribe(_sample(), ("en",)))


async def measure(resources: Resources, plan: ModelPlan, profile: Profile) -> float:
    """The best of a few runs, as other programs only ever make one slower. The plan remembers it."""
    seconds = math.inf
    if model := plan.part(profile):
        for _ in range(_TIMED_RUNS):
            seconds = min(seconds, (await transcribe_sample(resources, model)).elapsed_s)
            if seconds > 4 * plan.budget_s:
                break
    # The CPU's time must not be remembered as the GPU's.
    plan.speeds.record(profile, math.inf if profile.device == "cuda" and resources.gpu_failure else seconds)
    return seconds


async def time_add_on(add_ons: AddOns, add_on: AddOn, runs: int = _TIMED_RUNS) -> tuple[str, float]:
    """What an installed one was given, and the best of its times."""
    part = await add_ons.ensure_installed(add_on.model, add_on.kind)
    sentence = _ENGLISH if add_on.languages[:1] == ("en",) else _NAMES_AND_NUMBERS
    sample = "a sentence"
    question: Question[Any] = Speak(sentence)
    if add_on.kind == "translator":
        if add_ons.settings.translation.model != "auto":
            require_pair(part, *add_on.languages)
        question = Translate(sentence, *add_on.languages)
    elif add_on.kind == "denoiser":
        sample, question = "a 5 s phrase", Denoise(_sample(), is_last=True)
    return sample, min([(await add_ons.resources.run(part, question)).elapsed_s for _ in range(runs)])
