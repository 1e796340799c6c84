"""Playing speech, on real sound servers whose output is recorded."""

import asyncio
import signal
import sys

import numpy as np
import psutil
import pytest

from saykey.audio import speakers
from saykey.audio.speakers import play
from saykey.errors import SaykeyError
from tests.rig.desktop import Desktop, wait_until
from tests.rig.listening import Recording
from tests.rig.pipewire import PipeWireDesktop

# The rig's PulseAudio runs at this rate, so that samples come back as they were.
RATE = 44_100
PLAY_FOR_A_MINUTE = """
import asyncio
from saykey.audio.speakers import play
async def pieces():
    yield b"\\0\\20" * 60 * 8000, 8000
asyncio.run(play(pieces()))
"""


def ramp(seconds):
    """Never silent, and a sample that is lost or repeated shows."""
    return (1 + np.arange(round(seconds * RATE)) % 9973).astype("<i2")


async def each_of(*pieces, rate=RATE):
    for piece in pieces:
        if isinstance(piece, Exception):
            raise piece
        yield piece.tobytes(), rate


def players(parent=None):
    children = psutil.Process(parent).children()
    return [
        each for each in children if each.status() != "zombie" and "saykey.audio.playback" in each.cmdline()
    ]


@pytest.fixture
def on(started, monkeypatch):
    """Takes a desktop, and gives a recording of what this process plays there."""

    def start(desktop, **options):
        for name, value in started(desktop).env.items():
            monkeypatch.setenv(name, value)
        return Recording(desktop, RATE, **options)

    yield start
    assert not players()


async def playing(recording):
    task = asyncio.create_task(play(each_of(ramp(20))))
    await asyncio.to_thread(wait_until, lambda: recording.sound_times, "sound")
    return task


async def test_pieces_are_heard_whole_and_joined_with_one_made_ahead_before_play_returns(on):
    recording, whole, asked = on(Desktop()), ramp(2), []

    async def pieces():
        for piece in np.split(whole, 4):
            asked.append(len(recording.sound_times) / 200)
            yield b"", RATE
            yield piece.tobytes(), RATE

    await play(pieces())
    # Were any sound still on its way, it would be lost now: its process has gone.
    assert not players()
    assert np.array_equal(recording.sound(), whole)
    # The last piece is asked for as the third begins, after 1 s of sound less what is buffered.
    assert 0.5 < asked[-1] < 1.5


async def test_a_late_piece_follows_a_silence_and_one_at_another_rate_keeps_its_length(on):
    recording = on(Desktop())

    async def pieces():
        yield ramp(0.2).tobytes(), RATE
        await asyncio.to_thread(lambda: wait_until(lambda: len(recording.sound()), "the first piece"))
        yield np.full(8000, -5000, "<i2").tobytes(), 16_000

    await play(pieces())
    sound = recording.sound()
    assert np.array_equal(sound[: len(ramp(0.2))], ramp(0.2))
    assert np.count_nonzero(sound < -2500) / RATE == pytest.approx(0.5, abs=0.01)


async def test_an_error_from_the_pieces_comes_after_what_was_before_it(on):
    recording = on(Desktop())
    with pytest.raises(KeyError):
        await play(each_of(ramp(0.4), KeyError()))
    assert np.array_equal(recording.sound(), ramp(0.4))
    await play(each_of())


@pytest.mark.parametrize("desktop", [Desktop, PipeWireDesktop])
async def test_cancelling_ends_the_sound(on, desktop):
    task = await playing(recording := on(desktop()))
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and not players()
    assert len(recording.sound()) < len(ramp(10))


async def test_the_sound_ends_while_whatever_makes_the_pieces_is_still_winding_up(on):
    recording, wound_up = on(Desktop()), asyncio.Event()

    async def pieces():
        yield ramp(20).tobytes(), RATE
        try:
            await asyncio.Future()
        finally:
            await wound_up.wait()

    task = asyncio.create_task(play(pieces()))
    await asyncio.to_thread(wait_until, lambda: recording.sound_times, "sound")
    task.cancel()
    assert len(await asyncio.to_thread(recording.sound)) < len(ramp(10))
    wound_up.set()
    await asyncio.wait([task])


async def test_no_speakers_are_reported_without_waiting_for_a_piece(monkeypatch, tmp_path):
    (tmp_path / "alsa.conf").write_text("pcm.!default.type missing")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/none")

    async def pieces():
        yield await asyncio.Future()

    with pytest.raises(SaykeyError, match=r"No sound can be played .* speakers or headphones"):
        await play(pieces())


async def test_a_player_that_dies_is_reported(on):
    task = await playing(on(Desktop()))
    players()[0].kill()
    with pytest.raises(SaykeyError, match="ended unexpectedly"):
        await task


@pytest.mark.parametrize("sent", [signal.SIGSTOP, signal.SIGKILL])
async def test_a_sound_server_that_hangs_or_dies_is_reported(on, monkeypatch, sent):
    monkeypatch.setattr(speakers, "_PATIENCE_S", 3)
    task = await playing(on(desktop := Desktop()))
    desktop.sound_server.send_signal(sent)
    with pytest.raises(SaykeyError, match="the sound server is running"):
        await task
    desktop.sound_server.kill()


def test_the_player_ends_with_its_parent_which_loads_no_library(on):
    recording = on(desktop := Desktop())
    parent = desktop.spawn(sys.executable, "-c", PLAY_FOR_A_MINUTE)
    wait_until(lambda: recording.sound_times, parent.log.read_text)
    libraries = [each.path for each in psutil.Process(parent.pid).memory_maps()]
    assert not [path for path in libraries if "numpy" in path or "portaudio" in path]
    [player] = players(parent.pid)
    parent.kill()
    wait_until(lambda: not player.is_running() or player.status() == "zombie", "the player to end")
