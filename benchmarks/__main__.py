"""The benchmark's command line."""

import argparse
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from benchmarks import accuracy, baseline, coverage, footprint, languages, prose, stages, vocabulary, waits
from benchmarks.denoising import denoising, denoising_cost
from benchmarks.peers import Peer, Stock
from benchmarks.recordings import hour, subtitles
from benchmarks.session import RELEASE_AFTER_S
from benchmarks.translation import translation
from benchmarks.uploads import uploads
from benchmarks.voice import voice, voice_times
from benchmarks.writing.part import writing
from saykey.models.choice import thread_count
from saykey.resources.hardware import detect_hardware
from saykey.settings.schema import LimitSettings
from tests.rig.speech import clip, install_model

PARTS = {
    part.__name__: part
    for part in (
        waits.phrase,
        waits.conditions,
        waits.long,
        uploads,
        stages.stages,
        accuracy.accuracy,
        accuracy.harder,
        accuracy.edges,
        accuracy.robustness,
        coverage.runs,
        coverage.live_runs,
        languages.languages,
        prose.prose,
        writing,
        vocabulary.vocabulary,
        hour,
        subtitles,
        voice,
        voice_times,
        translation,
        denoising,
        denoising_cost,
        footprint.footprint,
        baseline.baseline,
    )
}


class Setup(argparse.Namespace):
    @cached_property
    def whisper(self):
        """The weights for the peers that run Whisper."""
        return install_model("small" if self.model == "parakeet" else self.model)

    @cached_property
    def stock(self):
        return self.peer(Stock, self.whisper, self.threads)

    def peer(self, kind, *arguments):
        return self.peers.enter_context(closing(Peer(kind, *arguments, warm_up=clip("report"))))


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description="Run it on an otherwise idle machine."
    )
    parser.add_argument("corpus", type=Path, help="a folder with manifest.jsonl and audio/")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--model", default="parakeet")
    parser.add_argument(
        "--release-after",
        type=float,
        default=RELEASE_AFTER_S,
        metavar="S",
        help="let go of the key this long after the speech",
    )
    parser.add_argument("--ggml", type=Path, help="the same weights for whisper.cpp, in q8_0")
    parser.add_argument("--baseline", type=Path, help="the `saykey` program of another version")
    parser.add_argument("--torch", type=Path, help="a Python that has torch and transformers")
    parser.add_argument("--clips", type=int, help="use this many, evenly spaced, for the waits")
    parser.add_argument(
        "--others-every", type=int, default=1, metavar="N", help="run the slow Whispers on every Nth clip"
    )
    parser.add_argument("--minutes", type=float, default=60, help="the length of the long recording")
    parser.add_argument("--chart", type=Path, default=Path("wait.png"), help="where to draw the waits")
    setup = parser.parse_args(namespace=Setup())
    for needed in filter(None, (setup.corpus / "manifest.jsonl", setup.ggml, setup.baseline)):
        if not needed.is_file():
            parser.error(f"{needed} does not exist")
    hardware = detect_hardware()
    setup.threads = thread_count(hardware, LimitSettings())
    print(f"{hardware.cpu_name}, {setup.threads} threads, {install_model(setup.model).name}")
    with ExitStack() as setup.peers:
        for name in setup.parts:
            PARTS[name](setup)


if __name__ == "__main__":
    main()
