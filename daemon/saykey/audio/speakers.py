"""Plays speech as it is made. It is played by a child, as the microphone restarts the daemon's PortAudio."""

import asyncio
from collections.abc import AsyncIterable
from typing import Literal

from msgspec import Struct

from saykey.child import Child
from saykey.errors import SaykeyError
from saykey.events import first_of, within

_PATIENCE_S = 10
ADVICE = "Check that speakers or headphones are connected, and that the sound server is running."


class Piece(Struct):
    """To the child. None follows the last."""

    pcm: bytes
    rate: int


class Report(Struct):
    """From the child: a piece has begun, the last one has been heard, or nothing more can be played."""

    event: Literal["begun", "heard", "failed"]
    message: str = ""


def default_speakers() -> tuple[int | None, int]:
    """The device and its own rate, or PortAudioError. Only for a child, as it starts PortAudio."""
    import sounddevice

    # On Arch, ALSA's default is the first card, unless a package points it at the sound server.
    device = next((each["index"] for each in sounddevice.query_devices() if each["name"] == "pulse"), None)
    return device, int(sounddevice.query_devices(device, "output")["default_samplerate"])


async def play(pieces: AsyncIterable[tuple[bytes, int]]) -> None:
    """Plays mono 16-bit audio, each piece at its rate, and returns once the last sample has been heard.

    The next piece is asked for when the one before it begins. An error from `pieces` is raised after what
    came before it was played. Cancelling stops the sound at once.
    """
    child = Child("saykey.audio.playback", patience_s=_PATIENCE_S, logs=False)
    begun = asyncio.Semaphore(0)
    failure: Exception | None = None

    async def feed() -> None:
        nonlocal failure
        try:
            async for pcm, rate in pieces:
                if pcm:
                    child.send(Piece(pcm, rate))
                    await begun.acquire()
        except Exception as error:
            failure = error
        child.send(None)
        await asyncio.Future()

    try:
        await first_of(_follow(child, begun), feed())
    finally:
        await within(1, child.wait())
    if failure:
        raise failure


async def _follow(child: Child, begun: asyncio.Semaphore) -> None:
    try:
        await child.start()
        child.watch()
        async for report in child.messages(Report):
            if report.event == "heard":
                return
            if report.event == "failed":
                raise SaykeyError(report.message)
            begun.release()
    except OSError as error:
        raise SaykeyError(f"The process that plays sound could not be started ({error.strerror}).") from error
    finally:
        # Here, so that silence does not wait for whatever makes the pieces to wind up.
        child.kill()
    how = (
        "The speakers stopped taking sound"
        if child.hung
        else "The process that plays sound ended unexpectedly"
    )
    raise SaykeyError(f"{how}. {ADVICE}")
