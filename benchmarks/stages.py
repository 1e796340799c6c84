"""Where one pass's time goes, on each engine."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest import mock

import soundfile
from msgspec import structs

from benchmarks.report import table
from saykey.app.model_plan import SAMPLE
from saykey.speech.engine import Interrupt, Job
from saykey.speech.messages import Model
from saykey.speech.recogniser import Recogniser
from tests.rig.speech import STORE

_RUNS = 9
# What a preview misses: it is on average a second old.
_TOKENS_NOT_IN_THE_DRAFT = 4


def _fastest_ms(engine, jobs, full_window):
    """The jobs take turns, so that a slow spell of the machine can't pass for a difference between them."""

    def once(job):
        started = time.perf_counter()
        engine.decode(job, full_window)
        return 1000 * (time.perf_counter() - started)

    return [min(times) for times in zip(*([once(job) for job in jobs] for _ in range(_RUNS)), strict=True)]


def _row(name, model, full_window):
    engine = Recogniser(model, verify=False).engine
    audio = soundfile.read(Path(str(SAMPLE)), dtype="float32")[0]
    job = Job(audio, ["en"], lambda _: "en", [], 100, Interrupt())
    tokens = engine.decode(job, full_window).tokens
    jobs = [replace(job, max_tokens=2), job, replace(job, draft=tokens[:-_TOKENS_NOT_IN_THE_DRAFT])]
    first, whole, *drafted = _fastest_ms(engine, jobs[:2] if model.full_window else jobs, full_window)
    each = (whole - first) / (len(tokens) - 1)
    return [name, f"{first:.0f}", f"{each:.1f}", f"{whole:.0f}", "".join(f"{ms:.0f}" for ms in drafted)]


def stages(setup):
    fast = Model(setup.model, str(setup.weights), threads=setup.threads)
    cases = (
        ("CTranslate2, full window", structs.replace(fast, full_window=True), True),
        ("ONNX Runtime, full window", fast, True),
        ("ONNX Runtime, short window", fast, False),
    )
    # Each in a new process, set up as the worker is.
    with (
        mock.patch.dict(os.environ, STORE, OPENBLAS_NUM_THREADS="1"),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        rows = [pool.submit(_row, *case).result() for case in cases]
    header = ["ms", "to the second token", "each further token", "whole", "whole, with a draft"]
    table("One pass over a 5 s phrase", header, rows)
