"""The inside of a worker process: it holds parts, and answers the daemon's requests."""

import os
import pkgutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from saykey.child import Parent
from saykey.engines.engine import Abandoned, Answer, Engine, Interrupt
from saykey.engines.interfaces import Part
from saykey.errors import SaykeyError
from saykey.resources.worker import Abandon, Failure, Load, Park, Reply, Request, Unload

# Libraries such as numpy break when two threads import them at once.
_importing = threading.Lock()


class _Slot:
    """A part with a thread of its own, so that it holds up no other."""

    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._thread = ThreadPoolExecutor(1)
        self._engine: Engine | None = None
        self._interrupts: dict[int, Interrupt] = {}
        self._spare_time = Interrupt()

    def submit(self, request: Request) -> None:
        self._spare_time.set()
        self._spare_time, self._interrupts[request.id] = Interrupt(), Interrupt()
        self._thread.submit(self._reply, request, self._spare_time)

    def abandon(self, request_id: int) -> None:
        if interrupt := self._interrupts.get(request_id):
            interrupt.set()

    def _reply(self, request: Request, spare_time: Interrupt) -> None:
        result: Answer | Failure
        try:
            result = self._do(request, self._interrupts[request.id])
        except Abandoned:
            result = Answer()
        except SaykeyError as error:
            result = Failure(str(error), is_permanent=True)
        except Exception as error:
            result = Failure(f"{type(error).__name__}: {error}", is_permanent=False)
        del self._interrupts[request.id]
        self._parent.send(Reply(request.id, result))
        if self._engine:
            with suppress(Abandoned):
                self._engine.use_spare_time(spare_time)

    def _do(self, request: Request, interrupt: Interrupt) -> Answer:
        match request.order, self._engine:
            case Load(verify), None:
                with _importing:
                    engine_class: type[Engine] = pkgutil.resolve_name(request.part.engine)
                self._engine = engine_class(request.part, verify)
                return Answer(notice=self._engine.notice)
            case _, None:
                raise RuntimeError(f"{request.part.name} is not loaded")
            case Load(), Engine() as engine:
                engine.unpark()
            case Park(), Engine() as engine:
                engine.park()
            case Unload(), _:
                self._engine = None
            case question, Engine() as engine:
                interrupt.check()
                started, cpu_started = time.perf_counter(), time.process_time()
                answer = engine.answer(question, interrupt)
                answer.elapsed_s, answer.cpu_s = (
                    time.perf_counter() - started,
                    time.process_time() - cpu_started,
                )
                return answer
        return Answer()


def main() -> None:
    parent = Parent()
    slots: dict[Part, _Slot] = {}
    for line in parent:
        request = msgspec.json.decode(line, type=Request)
        slot = slots.get(request.part) or slots.setdefault(request.part, _Slot(parent))
        if isinstance(request.order, Abandon):
            slot.abandon(request.id)
        else:
            slot.submit(request)
    # The daemon is gone. Don't wait for an answer that nobody will read.
    os._exit(0)


if __name__ == "__main__":
    main()
