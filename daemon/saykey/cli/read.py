"""`saykey read`."""

import asyncio
import io
import sys
import wave
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from pathlib import Path

import click

from saykey.control import client
from saykey.errors import SaykeyError
from saykey.settings.languages import one_language

# In characters: some ten minutes of speech. That fits into one request.
LONGEST_TEXT = 10_000
_MAX_BYTES = 4 * LONGEST_TEXT
_TOO_LONG = f"Saykey reads {LONGEST_TEXT:,} characters at most. Give it the text in parts."


@click.command()
@click.argument("text", nargs=-1)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write a WAV file instead.",
)
@click.option("--language", metavar="L", help="The text's language. By default the text itself tells.")
@click.option("--stop", is_flag=True, help="Stop what is being read.")
def read(text: tuple[str, ...], output: Path | None, language: str | None, stop: bool) -> None:
    """Read TEXT aloud, or standard input for -, or else the last dictation."""
    if stop:
        client.request("read", action="stop")
        return
    words = _standard_input() if text == ("-",) else " ".join(text)
    if len(words) > LONGEST_TEXT:
        raise SaykeyError(_TOO_LONG)
    given, code = (
        words.encode(errors="replace").decode() if text else None,
        one_language(language) if language else "",
    )
    if output is None and (given is None or client.status()):
        _read_in_daemon(given, code)
        return
    if given is None:
        last = client.request("last", timeout_s=None)
        given, code = last["text"], code or last["language"]
    asyncio.run(_read_here(given, code, output))


def _standard_input() -> str:
    from charset_normalizer import from_bytes  # Late, so that the daemon's voice starts sooner.

    if len(data := sys.stdin.buffer.read(_MAX_BYTES + 1)) > _MAX_BYTES:
        raise SaykeyError(_TOO_LONG)
    if (found := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()) is None:
        raise SaykeyError("Standard input is not text. Save it as UTF-8.")
    return str(found)


def _read_in_daemon(text: str | None, language: str) -> None:
    try:
        client.request("read", timeout_s=None, words=text, language=language)
    except KeyboardInterrupt:
        with suppress(SaykeyError):
            client.request("read", action="stop")
        raise


async def _read_here(text: str, language: str, output: Path | None) -> None:
    # Late, so that the daemon's voice starts sooner.
    from saykey.app.config import load_settings
    from saykey.audio.speakers import play
    from saykey.cli.terminal import own_add_ons
    from saykey.speaking.speech import speech

    async with own_add_ons(load_settings()) as add_ons, aclosing(speech(add_ons, text, language)) as pieces:
        await (_save(pieces, output) if output else play(pieces))


async def _save(pieces: AsyncIterator[tuple[bytes, int]], output: Path) -> None:
    """The file is touched only once all has been spoken."""
    spoken, content = [piece async for piece in pieces], io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, spoken[0][1], 0, "NONE", ""))
        file.writeframes(b"".join(pcm for pcm, _ in spoken))
    try:
        output.write_bytes(content.getvalue())
    except OSError as error:
        raise SaykeyError(f"Can't write {output}: {error.strerror}. Choose another --output.") from None
