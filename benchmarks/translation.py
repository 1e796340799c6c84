"""The translator against the same weights in Transformers: chrF, and the time for a sentence."""

import asyncio
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.peers import peak_mb
from benchmarks.report import table
from saykey.engines.interfaces import ModelError
from saykey.engines.manifest import family_in
from saykey.engines.registry import VOICE_DETECTOR
from saykey.events import Events
from saykey.models.add_ons import AddOns
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings, TranslationSettings
from saykey.transcription.translator import Translator
from tests.rig.speech import STORE, install_model

MODEL = "google-t5/t5-small"
WARM_UP = "Please send the report before Friday."


async def with_saykey(add_ons, text, source, target):
    """The whole path, with its checks of numbers and addresses. Raises ModelError if it refuses."""
    settings = Settings(translation=TranslationSettings(target, MODEL))
    return await Translator(add_ons, settings, VOICE_DETECTOR, print).text(text, source)


def translation(setup):
    if not setup.torch:
        print("\nThe translation part needs --torch.")
        return
    folder = install_model(MODEL)
    part = family_in(folder).part(MODEL, folder, Settings().engine)
    script = Path(__file__).with_name("transformers_peer.py")
    # -P, since this folder's modules would hide others of the same name.
    command = [setup.torch, "-P", script, MODEL, str(setup.threads), str(part.beam_size)]
    peer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with peer, patch.dict(os.environ, STORE):
        asyncio.run(_compare(setup, part, peer))


async def _compare(setup, part, peer):
    def theirs(*question):
        print(json.dumps(question), file=peer.stdin, flush=True)
        return (*json.loads(peer.stdout.readline()), False)

    async def ours(text, *pair):
        started = time.perf_counter()
        try:
            written, refused = await with_saykey(add_ons, text, *pair), False
        except ModelError:
            # The user would get their own words.
            written, refused = text, True
        return written, time.perf_counter() - started, refused

    rows = []
    async with own_resources(Settings(), detect_hardware(), Events()) as resources:
        add_ons = AddOns(Settings(), resources, None, Events())
        for file in sorted((setup.corpus.parent / "translation").glob("*.tsv")):
            source, target = pair = file.stem.split("-")
            if source not in part.abilities.languages or target not in part.abilities.targets:
                continue
            lines = [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()]
            lines = lines[:: max(1, len(lines) // (setup.clips or len(lines)))]
            await with_saykey(add_ons, WARM_UP, *pair)
            theirs(WARM_UP, *pair)
            # In turns, so that both meet the same machine.
            runs = [(await ours(text, *pair), theirs(text, *pair)) for text, _ in lines]
            rows.append(_row(file.stem, [reference for _, reference in lines], *zip(*runs, strict=True)))
        memory = [f"{peak_mb(pid):.0f} MB" for pid in (*resources.worker_pids, peer.pid)]
    header = ["pair", "sentences", "refused", "chrF", "Transformers'", "ms", "Transformers'", "time ratio"]
    table(f"Translation: {MODEL}, beam {part.beam_size}", header, rows)
    table("Peak memory while translating", ["Saykey's worker", "Transformers"], [memory])


def _row(pair, references, ours, theirs):
    from sacrebleu import corpus_chrf

    scores = [corpus_chrf([text for text, _, _ in runs], [references]).score for runs in (ours, theirs)]
    times = [1000 * mean(seconds for _, seconds, _ in runs) for runs in (ours, theirs)]
    figures = [*(f"{score:.2f}" for score in scores), *(f"{ms:.0f}" for ms in times)]
    return [pair, len(ours), sum(refused for _, _, refused in ours), *figures, f"{times[0] / times[1]:.2f}"]
