"""The worker process: it holds the models, and answers requests on its standard input and output."""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import BinaryIO

import msgspec

from saykey.engines import messages as m
from saykey.engines.cuda import load_cuda_libraries
from saykey.engines.interfaces import Part
from saykey.engines.silero.detector import VoiceDetector
from saykey.engines.whisper.decoding import Abandoned, Interrupt
from saykey.engines.whisper.recogniser import Recogniser
from saykey.engines.whisper.stock import StockEngine
from saykey.errors import SaykeyError


class _Slot:
    """A model with a thread of its own, so that loading it holds up no other."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1)
        self.spare_time = Interrupt()
        self._recogniser: Recogniser | None = None

    def load(self, ask: m.Load) -> m.Done:
        if self._recogniser is None:
            if ask.model.on_gpu:
                load_cuda_libraries()
            self._recogniser = Recogniser(ask.model, ask.verify)
        elif isinstance(self._recogniser.engine, StockEngine):
            self._recogniser.engine.unpark()
        return m.Done(self._recogniser.notice)

    def park(self) -> m.Done:
        if self._recogniser and isinstance(self._recogniser.engine, StockEngine):
            self._recogniser.engine.park()
        return m.Done()

    def unload(self) -> m.Done:
        self._recogniser = None
        return m.Done()

    def transcribe(self, ask: m.Transcribe, pcm: bytes, interrupt: Interrupt) -> m.Transcript:
        assert self._recogniser, "a pass was asked of a model that is not loaded"
        interrupt.check()
        return self._recogniser.transcribe(ask, pcm, interrupt)

    def use_spare_time(self, interrupt: Interrupt) -> None:
        if self._recogniser:
            with suppress(Abandoned):
                self._recogniser.do_spare_work(interrupt)


class _Worker:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._reply_lock = threading.Lock()
        self._voice = VoiceDetector()
        self._voice_thread = ThreadPoolExecutor(1)
        self._slots: dict[Part, _Slot] = {}
        self._passes: dict[int, Interrupt] = {}

    def serve(self, requests: BinaryIO) -> None:
        for line in requests:
            request = msgspec.json.decode(line, type=m.Request)
            self._dispatch(request.id, request.ask, requests.read(request.payload))

    def _dispatch(self, number: int, ask: m.Ask, pcm: bytes) -> None:
        if isinstance(ask, m.Ping):
            self._answer(number, m.Done)
        elif isinstance(ask, m.Abandon):
            if interrupt := self._passes.get(ask.request):
                interrupt.set()
        elif isinstance(ask, m.DetectVoice):
            self._voice_thread.submit(self._answer, number, partial(self._voice.detect, pcm, ask.state))
        else:
            slot = self._slots.get(ask.model) or self._slots.setdefault(ask.model, _Slot())
            slot.spare_time.set()
            slot.spare_time = Interrupt()
            slot.thread.submit(self._answer, number, self._work(slot, number, ask, pcm))
            slot.thread.submit(slot.use_spare_time, slot.spare_time)

    def _work(
        self, slot: _Slot, number: int, ask: m.Load | m.Unload | m.Park | m.Transcribe, pcm: bytes
    ) -> Callable[[], m.Answer]:
        if isinstance(ask, m.Transcribe):
            self._passes[number] = Interrupt()
            return partial(slot.transcribe, ask, pcm, self._passes[number])
        if isinstance(ask, m.Load):
            return partial(slot.load, ask)
        return slot.park if isinstance(ask, m.Park) else slot.unload

    def _answer(self, number: int, work: Callable[[], m.Answer]) -> None:
        try:
            answer = work()
        except Abandoned:
            answer = m.Done()
        except Exception as error:
            lasting = isinstance(error, SaykeyError)
            answer = m.Failure(str(error) if lasting else f"{type(error).__name__}: {error}", lasting)
        self._passes.pop(number, None)
        with self._reply_lock:
            self._replies.write(msgspec.json.encode(m.Reply(number, answer)) + b"\n")
            self._replies.flush()


def main() -> None:
    # Ctrl+C in a terminal is for the daemon, which may still have words to decode.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's print must not land among the replies.
    # On Windows, loading a library that looks at descriptor 0 blocks for as long as that is being read.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(msgspec.DecodeError):  # The daemon died in the middle of a line.
        _Worker(replies).serve(requests)
    # The daemon is gone. Don't wait for a pass that nobody will read.
    os._exit(0)


if __name__ == "__main__":
    main()
