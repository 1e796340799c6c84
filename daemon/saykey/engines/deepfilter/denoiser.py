"""Answers `Denoise`: any amount of audio goes in, and comes out in step with the original."""

from pathlib import Path

import msgspec
import numpy as np

from saykey.audio.pcm import SAMPLE_BYTES
from saykey.engines.deepfilter.family import FAMILY
from saykey.engines.deepfilter.network import BLOCK, DELAY, DeepFilter
from saykey.engines.engine import Denoise, Denoised, Engine, Interrupt
from saykey.engines.interfaces import Part
from saykey.engines.manifest import verify_model
from saykey.engines.runtime import floats_of


class _State(msgspec.Struct, array_like=True):
    network: bytes = b""
    # The audio that has not come out yet. Once the network has started, it has had the first DELAY samples.
    waiting: bytes = b""


class Denoiser(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        verify_model(Path(part.path), quick=not verify, kind="denoiser")
        self._network = DeepFilter(Path(part.path) / FAMILY.model_files[0])

    def answer(self, question: Denoise, interrupt: Interrupt) -> Denoised:
        state = msgspec.msgpack.decode(question.state, type=_State) if question.state else _State()
        waiting = state.waiting + question.pcm
        audio, already_fed = floats_of(waiting), DELAY if state.network else 0
        fresh = np.pad(audio[already_fed:], (0, DELAY + BLOCK - 1 if question.is_last else 0))
        clean = fresh[: len(fresh) // BLOCK * BLOCK]
        if len(clean):
            clean, state.network = self._network.denoise(clean, state.network)
        clean = clean[DELAY - already_fed :][: len(audio)]
        state.waiting = waiting[len(clean) * SAMPLE_BYTES :]
        pcm = np.clip(np.rint(clean * 32768), -32768, 32767).astype("<i2").tobytes()
        return Denoised(pcm, msgspec.msgpack.encode(state))
