"""Pretend workers for the real scheduler. Like real ones, they finish what they began when nobody waits."""

import asyncio

from saykey.engines.engine import Answer
from saykey.errors import SaykeyError
from saykey.resources.hardware import Hardware
from saykey.resources.worker import Load, Park, Unload, WorkerLost

HARDWARE = Hardware("Pretend", 2, 2, 8000)
# How long an abandoned computation runs on.
ABANDON_S = 0.03


class Workers:
    """Stands in for the class Worker. `think(part, order)` gives the seconds taken, and the answer."""

    def __init__(self, think):
        self.think = think
        self.started = []
        self.are_doomed = False

    def __call__(self, host, is_first, on_start, on_end):
        self.started.append(worker := Worker(self, host, on_end))
        if self.are_doomed:
            asyncio.get_running_loop().call_later(0.01, worker.crash)
        return worker

    @property
    def alive(self):
        return [worker for worker in self.started if worker.is_alive]

    def take(self, seconds, is_slow):
        """Over each order for which `is_slow(order, answer)`."""
        think = self.think

        def slowly(part, order):
            usual, answer = think(part, order)
            return seconds if is_slow(order, answer) else usual, answer

        self.think = slowly

    def crash(self):
        for worker in self.alive:
            worker.crash()


class Worker:
    pid = None

    def __init__(self, workers, host, on_end):
        self.host, self.is_alive = host, True
        self.ready, self.parked, self.loads = set(), set(), []
        self._workers, self._on_end = workers, on_end
        self._loop = asyncio.get_running_loop()
        self._pending = {}

    @property
    def computing(self):
        return [
            part for part, order, *_ in self._pending.values() if not isinstance(order, Load | Park | Unload)
        ]

    def request(self, part, order):
        assert self.is_alive
        if not isinstance(order, Load | Park | Unload):
            lanes = [each.lane for worker in self._workers.alive for each in worker.computing]
            assert part.lane not in lanes, "two computations at once in one lane"
            assert part in self.ready, "asked of a part that is not loaded"
        elif isinstance(order, Load):
            self.loads.append(part)
        else:
            self.ready.discard(part)
            (self.parked.add if isinstance(order, Park) else self.parked.discard)(part)
        seconds, answer = self._workers.think(part, order)
        reply = self._loop.create_future()
        reply.add_done_callback(asyncio.Future.exception)
        self._pending[reply] = (part, order, self._loop.call_later(seconds, self._answer, reply, answer))
        return reply

    def abandon(self, reply):
        if reply in self._pending:
            self._loop.call_later(ABANDON_S, self._answer, reply, Answer())

    def stop(self):
        self._end(SaykeyError("put to sleep"))
        return self._loop.create_task(asyncio.sleep(0))

    def crash(self):
        self._end(WorkerLost("the worker ended unexpectedly"))

    def _answer(self, reply, answer):
        if reply in self._pending:
            part, order, timer = self._pending.pop(reply)
            timer.cancel()
            if isinstance(order, Load):
                self.ready.add(part)
                self.parked.discard(part)
            reply.set_result(answer)

    def _end(self, error):
        if self.is_alive:
            self.is_alive = False
            self._on_end()
            pending, self._pending = self._pending, {}
            for reply, (*_, timer) in pending.items():
                timer.cancel()
                reply.set_exception(error)
