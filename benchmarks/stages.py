"""Where one pass's time goes, on each engine."""

import os
import time
from dataclasses import replace
from pathlib import Path

import soundfile

from benchmarks.report import table
from saykey.app.model_plan import SAMPLE
from saykey.speech.engine import Interrupt, Job
from saykey.speech.messages import Model
from saykey.speech.recogniser import Recogniser
from tests.rig.speech import STORE

_RUNS = 7
# What a preview misses: it is on average a second old.
_TOKENS_NOT_IN_THE_DRAFT = 4


def _ms(engine, job, full_window):
    def once():
        started = time.perf_counter()
        engine.decode(job, full_window)
        return 1000 * (time.perf_counter() - started)

    return sorted(once() for _ in range(_RUNS))[_RUNS // 2]


def stages(setup):
    os.environ.update(STORE)
    model = Model(setup.model, str(setup.weights), threads=setup.threads)
    fast = Recogniser(model, verify=False).engine
    stock = Recogniser(
        Model(model.name, model.path, threads=setup.threads, full_window=True), verify=False
    ).engine
    audio = soundfile.read(Path(str(SAMPLE)), dtype="float32")[0]
    job = Job(audio, ["en"], lambda _: "en", [], 100, Interrupt())
    tokens = fast.decode(job, False).tokens
    rows = []
    for name, engine, full_window in (
        ("CTranslate2, full window", stock, True),
        ("ONNX Runtime, full window", fast, True),
        ("ONNX Runtime, short window", fast, False),
    ):
        first, whole = _ms(engine, replace(job, max_tokens=2), full_window), _ms(engine, job, full_window)
        drafted = replace(job, draft=tokens[:-_TOKENS_NOT_IN_THE_DRAFT])
        with_draft = f"{_ms(engine, drafted, full_window):.0f}" if engine is fast else ""
        rows.append(
            [name, f"{first:.0f}", f"{(whole - first) / (len(tokens) - 1):.1f}", f"{whole:.0f}", with_draft]
        )
    header = ["ms", "to the second token", "each further token", "whole", "whole, with a draft"]
    table(f"A 5 s phrase of {len(tokens)} tokens", header, rows)
