"""Transcribes files one after another, going on past a bad one."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from pathlib import Path

import click
from tqdm import tqdm

from saykey.audio.files import AudioFile
from saykey.audio.pcm import RATE
from saykey.cli.engine import own_worker
from saykey.cli.models import fetch_with_progress
from saykey.engines.interfaces import ModelError
from saykey.errors import SaykeyError
from saykey.models.choice import ModelPlan
from saykey.resources.client import Worker
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import Resources
from saykey.settings.schema import Settings
from saykey.text.interpreting import interpret
from saykey.text.prose import as_prose
from saykey.transcription.events import Final
from saykey.transcription.offline import transcribe_recording
from saykey.transcription.options import stream_options
from saykey.transcription.stream import StreamOptions

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {n:.0f}/{total:.0f} s [{elapsed}<{remaining}]"


def transcribe_files(paths: Sequence[Path], settings: Settings, as_json: bool) -> bool:
    """Whether all went well."""
    hardware = detect_hardware()
    plan = ModelPlan(settings, hardware)
    profile, _ = plan.choice()
    if plan.part(profile) is None:
        fetch_with_progress(profile.model)
    model = plan.part(profile)
    assert model
    options = stream_options(model, settings)

    async def run() -> bool:
        async with own_worker(settings, hardware) as resources:
            return all([await _report(path, resources, options, settings, as_json) for path in paths])

    return asyncio.run(run())


async def _report(
    path: Path, resources: Resources[Worker], options: StreamOptions, settings: Settings, as_json: bool
) -> bool:
    finals: list[Final] = []
    problem = None
    try:
        await _transcribe(path, resources, options, finals)
    except ModelError:
        raise  # The next file would fare no better.
    except SaykeyError as error:
        problem = str(error)
        click.echo(f"saykey: {problem}", err=True)
    # A bad file has its line too, so that lines and files still pair up.
    phrases = [interpret(each.text, each.language, settings, each.bridge, commands=False) for each in finals]
    line = " ".join(as_prose(phrases).splitlines())
    if as_json:
        spans = [
            {"start": each.speech_start / RATE, "end": each.end / RATE, "text": each.text} for each in finals
        ]
        language = finals[0].language if finals else None
        entry = {"file": str(path), "text": line, "language": language, "phrases": spans, "error": problem}
        line = json.dumps(entry, ensure_ascii=False)
    click.echo(line)
    return problem is None


async def _transcribe(
    path: Path, resources: Resources[Worker], options: StreamOptions, finals: list[Final]
) -> None:
    with (
        closing(AudioFile(path)) as file,
        tqdm(
            desc=path.name,
            total=file.seconds,
            unit="s",
            bar_format=_BAR if file.seconds else None,
            delay=1,
            leave=False,
            disable=None,
        ) as bar,
    ):

        async def chunks() -> AsyncIterator[bytes]:
            for chunk in file.chunks():
                yield chunk

        def on_progress(position: int) -> None:
            bar.update(min(position / RATE, file.seconds or position) - bar.n)

        await transcribe_recording(chunks(), resources, options, finals.append, on_progress)
