"""Audio files in any format, and subtitles as a player reads them."""

import io
import tempfile
from pathlib import Path

import av
import soxr

from tests.rig.speech import RATE


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(audio, kind, codec, rate=48_000, piped=False, **options):
    """A writer to a pipe can't go back to put the length in the header."""
    with tempfile.TemporaryDirectory() as folder:
        path, pipe = Path(folder, "audio"), Pipe()
        with av.open(pipe if piped else str(path), "w", kind, options) as container:
            stream = container.add_stream(codec, rate, layout="mono")
            frame = av.AudioFrame.from_ndarray(soxr.resample(audio, RATE, rate)[None], "fltp", "mono")
            frame.rate, frame.pts = rate, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        return pipe.getvalue() if piped else path.read_bytes()


def parsed(document, kind):
    """As FFmpeg reads it: each cue's start, end and text."""
    with av.open(io.BytesIO(document.encode()), format=kind) as container:
        return [
            (packet.pts / 1000, (packet.pts + packet.duration) / 1000, each.ass.decode().split(",", 8)[8])
            for packet in container.demux()
            if packet.size
            for each in packet.decode()
        ]
