"""Where one pass's time goes, on each of Whisper's runtimes."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile
from msgspec import structs

from benchmarks.report import table
from saykey.engines.engine import Interrupt
from saykey.engines.interfaces import Part
from saykey.engines.whisper.decoding import Job
from saykey.engines.whisper.recogniser import Recogniser
from saykey.models.measuring import SAMPLE
from tests.rig.speech import STORE

_RUNS = 5
# What a preview misses: it is on average a second old.
_TOKENS_NOT_IN_THE_DRAFT = 4


class _Stopwatch(Interrupt):
    """Both engines first check for an interrupt, with nothing to stop, as the encoder finishes."""

    encoded = None

    def check(self, stop=None):
        if stop is None and self.encoded is None:
            self.encoded = time.perf_counter()


def _median_ms(engine, job, full_window):
    def once():
        started, stopwatch = time.perf_counter(), _Stopwatch()
        engine.decode(replace(job, interrupt=stopwatch), full_window)
        return stopwatch.encoded - started, time.perf_counter() - stopwatch.encoded

    return 1000 * np.median([once() for _ in range(_RUNS)], axis=0)


def _row(name, model, full_window):
    engine = Recogniser(model, verify=False).decoder
    audio = soundfile.read(Path(str(SAMPLE)), dtype="float32")[0]
    job = Job(audio, ["en"], lambda _: "en", [], 100, Interrupt())
    tokens = engine.decode(job, full_window).tokens
    encoding, decoding = _median_ms(engine, job, full_window)
    drafted = replace(job, draft=tokens[:-_TOKENS_NOT_IN_THE_DRAFT])
    with_draft = "" if model.options else f"{_median_ms(engine, drafted, full_window)[1]:.0f}"
    return [name, f"{encoding:.0f}", f"{decoding:.0f}", f"{decoding / (len(tokens) + 1):.0f}", with_draft]


def stages(setup):
    fast = Part(name=setup.whisper.name, engine="", path=str(setup.whisper), threads=setup.threads)
    cases = (
        ("CTranslate2, full window", structs.replace(fast, options="full"), True),
        ("ONNX Runtime, full window", fast, True),
        ("ONNX Runtime, short window", fast, False),
    )
    # Each in a new process, set up as the worker is.
    with (
        mock.patch.dict(os.environ, STORE, OPENBLAS_NUM_THREADS="1"),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        rows = [pool.submit(_row, *case).result() for case in cases]
    header = ["ms", "encoding", "decoding", "per token", "decoding, with a draft"]
    table(f"One pass over a 5 s phrase, {setup.whisper.name}", header, rows)
