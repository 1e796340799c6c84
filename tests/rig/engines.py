"""An engine for real workers, whose behaviour the question chooses."""

import os
import signal
import threading
from pathlib import Path

from saykey.engines.engine import Engine, VoiceActivity
from saykey.engines.interfaces import ModelError


class Echo(Engine):
    def answer(self, question, interrupt):
        order, _, path = question.state.decode().partition(" ")
        print("A library's chatter", flush=True)
        if order == "refuse":
            raise ModelError("It is damaged.")
        if order == "break":
            raise KeyError("weights")
        if order == "freeze" and not Path(path).exists():
            Path(path).touch()
            signal.raise_signal(signal.SIGSTOP)
        if order == "wait":
            stopped = threading.Event()
            interrupt.check(stopped.set)
            Path(path).touch()
            stopped.wait()
            interrupt.check()
        return VoiceActivity([os.getpid()], question.pcm)
