"""What Saykey is compared with. Each peer has a process, and so memory and CPU time, of its own."""

import math
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tests.rig.speech import RATE

INTERIM_S = 0.6


@dataclass
class Run:
    text: str
    wait_s: float
    cpu_s: float
    peak_mb: float
    extra: dict = field(default_factory=dict)


def peak_mb(pid="self"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


class Stock:
    """faster-whisper, started at the release."""

    def __init__(self, model, threads):
        from faster_whisper import WhisperModel

        self._model = WhisperModel(str(model), "cpu", compute_type="int8", cpu_threads=threads)

    def transcribe(self, audio, language):
        segments, _ = self._model.transcribe(
            audio, language=language, beam_size=1, vad_filter=True, condition_on_previous_text=False
        )
        return "".join(segment.text for segment in segments).strip()

    def words(self, audio, language):
        segments, _ = self._model.transcribe(audio, language=language, beam_size=1, word_timestamps=True)
        return [(word.word, word.start, word.end) for segment in segments for word in segment.words]

    def hold(self, audio, language):
        """What the peer does while the key is down. Returns when the key came up."""
        return time.perf_counter()


class PlainLoop(Stock):
    """Stock over the whole phrase at every tick that finds it free, and again after the release."""

    def hold(self, audio, language):
        start, seconds = time.perf_counter(), len(audio) / RATE
        while (tick := (1 + (time.perf_counter() - start) // INTERIM_S) * INTERIM_S) < seconds:
            time.sleep(max(0, start + tick - time.perf_counter()))
            self.transcribe(audio[: int(tick * RATE)], language)
        time.sleep(max(0, start + seconds - time.perf_counter()))
        return start + seconds


class WhisperCpp(Stock):
    def __init__(self, ggml, threads, cut):
        from pywhispercpp.model import Model

        self._cut = cut
        self._model = Model(
            str(ggml), n_threads=threads, redirect_whispercpp_logs_to=None, print_progress=False
        )

    def transcribe(self, audio, language):
        # The audio's own frames and 128 more. Zero is the full window.
        context = min(1500, math.ceil(len(audio) / RATE * 50) + 128) if self._cut else 0
        segments = self._model.transcribe(audio, language=language, audio_ctx=context, no_context=True)
        return " ".join(segment.text for segment in segments)


class OnnxAsr(Stock):
    """Parakeet as other dictation programs run it: the whole recording, started at the release."""

    def __init__(self, graphs, threads):
        import onnx_asr
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._model = onnx_asr.load_model(
            "nemo-conformer-tdt", graphs, sess_options=options, providers=["CPUExecutionProvider"]
        )

    def transcribe(self, audio, language):
        return self._model.recognize(audio)


_engine = None


def _open(kind, arguments, warm_up):
    global _engine
    _engine = kind(*arguments)
    _engine.transcribe(warm_up, "en")


def _run(audio, language):
    cpu = time.process_time()
    released = _engine.hold(audio, language)
    text = _engine.transcribe(audio, language)
    return Run(text, time.perf_counter() - released, time.process_time() - cpu, peak_mb())


def _words(audio, language):
    return _engine.words(audio, language)


class Peer:
    def __init__(self, kind, *arguments, warm_up):
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._pool.submit(_open, kind, arguments, warm_up).result()

    def run(self, audio, language):
        # As Saykey gets it: 16 bits.
        audio = (np.rint(audio * 32768).clip(-32768, 32767) / 32768).astype(np.float32)
        return self._pool.submit(_run, audio, language).result()

    def words(self, audio, language):
        """Each word, with its start and end."""
        return self._pool.submit(_words, audio, language).result()

    def close(self):
        self._pool.shutdown()
