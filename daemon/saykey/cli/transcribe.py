"""`saykey transcribe`: files one after another, going on past a bad one."""

import asyncio
import os
import sys
from pathlib import Path

import click

from saykey.app.config import load_settings
from saykey.audio.pcm import RATE
from saykey.cli import outputs
from saykey.cli.console import tell
from saykey.cli.documents import SUBTITLES, Writer
from saykey.cli.options import config_option, json_option, language_option, model_option, translate_to_option
from saykey.cli.recording import Recording
from saykey.cli.terminal import download_with_progress, own_add_ons
from saykey.engines.interfaces import ModelError, Profile
from saykey.errors import SaykeyError
from saykey.models.choice import ModelPlan
from saykey.models.denoiser import denoiser_name
from saykey.models.offer import note_new_install
from saykey.models.store import find_model
from saykey.resources.hardware import detect_hardware
from saykey.settings.problems import BadValue
from saykey.settings.schema import Channel, Settings, parse_channel
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream

_SUFFIXES = {"text": ".txt", "paragraphs": ".txt", "srt": ".srt", "vtt": ".vtt", "json": ".json"}
_ONE_LINE = ("text", "json")


def _read_channel(_context: click.Context, _option: click.Parameter, text: str) -> Channel:
    try:
        return parse_channel(text)
    except BadValue as error:
        raise click.BadParameter(f"it {error}") from None


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@model_option
@language_option
@translate_to_option
@config_option
@click.option("--format", "form", type=click.Choice(list(_SUFFIXES)), help="By default text, a line a file.")
@json_option
@click.option(
    "--output-dir",
    type=click.Path(path_type=Path, file_okay=False, readable=False),
    metavar="DIR",
    help="Write a file for each into this folder, instead of printing.",
)
@click.option("--overwrite", is_flag=True, help="With --output-dir, replace files that are there already.")
@click.option(
    "--dictation", is_flag=True, help="Apply all that the hotkey would: commands, written forms and the hook."
)
@click.option(
    "--channel",
    default="auto",
    metavar="N",
    callback=_read_channel,
    help='Hear only this channel, counted from 1, or "all". By default, loopback channels are left out.',
)
def transcribe(
    files: tuple[str, ...],
    model: str | None,
    language: str | None,
    translate_to: str | None,
    config_path: Path | None,
    form: str | None,
    as_json: bool,
    output_dir: Path | None,
    overwrite: bool,
    dictation: bool,
    channel: Channel,
) -> None:
    """Turn audio FILES (WAV, FLAC, MP3, Ogg, M4A) into text or subtitles. Needs no daemon.

    A file named - is standard input.
    """
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json is short for --format json, so it can't go with --format {form}.")
    form = "json" if as_json else form or "text"
    _check_usage(files, form, output_dir, overwrite, dictation)
    settings = load_settings(
        config_path, {"model": model, "language": language, "translation.to": translate_to}
    )
    targets = outputs.targets_for(files, output_dir, _SUFFIXES[form]) if output_dir else [None] * len(files)
    jobs = [job for job in zip(files, targets, strict=True) if overwrite or _is_free(job[1])]
    if not jobs:
        sys.exit(1)
    hardware = detect_hardware(settings.engine.device)
    plan = ModelPlan(settings, hardware)
    part = plan.part(_installed_profile(plan, settings))
    assert part
    if settings.audio.denoise and not find_model(denoiser := denoiser_name()):
        try:
            download_with_progress(denoiser, "denoiser")
        except ModelError as error:
            tell(str(error))
    options = StreamOptions.of(part, settings, plan.helpers())

    async def run() -> int:
        async with own_add_ons(settings, hardware) as add_ons:
            resources, writer = add_ons.resources, Writer(add_ons, options.model, form, dictation)
            each = ((Recording(file, channel, Stream(resources, options)), target) for file, target in jobs)
            # Or the translator would take its place after each file.
            with resources.using([options.model]):
                return sum(
                    [await _report(recording, target, writer, overwrite) for recording, target in each]
                )

    sys.exit(0 if asyncio.run(run()) == len(files) else 1)


def _check_usage(
    files: tuple[str, ...], form: str, output_dir: Path | None, overwrite: bool, dictation: bool
) -> None:
    if dictation and form in SUBTITLES:
        raise click.UsageError(
            "Subtitles follow the speech, which commands would rewrite. Leave out --dictation."
        )
    if len(files) > 1 and form not in _ONE_LINE and not output_dir:
        raise click.UsageError(
            f"With --format {form}, each file makes a document of its own. Add --output-dir."
        )
    if overwrite and not output_dir:
        raise click.UsageError("--overwrite goes with --output-dir.")
    if files.count("-") > 1:
        raise click.UsageError("Standard input can be read only once. Give - once.")
    if "-" in files and (not sys.stdin or sys.stdin.isatty()):
        raise click.UsageError("Nothing is piped to standard input. Try: saykey transcribe - < FILE")
    if not (sys.stdout or output_dir):
        raise SaykeyError("standard output is closed. Open it, or add --output-dir.")


def _is_free(target: Path | None) -> bool:
    """A file that is there may have been corrected by hand."""
    if target and os.path.lexists(target):
        tell(
            f"{click.format_filename(target)} is there already, and was kept. Add --overwrite to replace it."
        )
        return False
    return True


def _installed_profile(plan: ModelPlan, settings: Settings) -> Profile:
    if plan.part(wanted := plan.choice()[0]) is None:
        note_new_install(settings)
        try:
            download_with_progress(wanted.model)
        except ModelError as error:
            if settings.model != "auto" or (stand_in := plan.stand_in()) is None:
                raise
            tell(f'{error} "{stand_in.model}" is used meanwhile.')
            return stand_in
    # Chosen again, as only its files tell how large it is.
    return plan.choice()[0]


async def _report(recording: Recording, target: Path | None, writer: Writer, overwrite: bool) -> bool:
    """Whether all went well."""
    problem = None
    try:
        await recording.transcribe()
    except (ModelError, asyncio.CancelledError):
        # Ctrl+C, or a model with which the next file would fare no better. No file is made of a part.
        if recording.finals:
            seconds = recording.stream.decoded_until / RATE
            await _rescue(recording, writer, f"stopped after {seconds:.1f} s; only that much is printed.")
        raise
    except SaykeyError as error:
        tell(problem := str(error))
    for warning in recording.warnings:
        tell(warning)
    # A bad file has its line too, so that lines and files still pair up.
    if not recording.finals and (target or writer.format not in _ONE_LINE):
        if problem:
            return False
        tell(f"{recording.name}: no words were heard.")
    try:
        document, failures = await writer.document(recording, problem)
    except asyncio.CancelledError:
        await _rescue(recording, writer, "stopped, so the text is printed as it was said.")
        raise
    for failure in failures:
        tell(problem := f"{recording.name}: {failure} That is left as it was said.")
    if target and problem:
        target = outputs.partial(target)
        if not (overwrite or _is_free(target)):
            target = None
        where = click.format_filename(target) if target else "standard output"
        tell(f"{recording.name}: the transcript is not complete, so it goes to {where}.")
    if not target:
        _print(document, writer.format)
        return problem is None
    try:
        outputs.save(document, target)
    except SaykeyError as error:
        tell(problem := str(error))
    return problem is None


async def _rescue(recording: Recording, writer: Writer, why: str) -> None:
    tell(problem := f"{recording.name}: {why}")
    document, _ = await writer.document(recording, problem, hurried=True)
    _print(document, writer.format)


def _print(document: str, form: str) -> None:
    if form == "text":
        document = document.removesuffix("\n").replace("\n", "⏎") + "\n"
    click.echo(document, nl=False)
