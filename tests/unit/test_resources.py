"""The sleep scheduler against pretend workers, on a clock that jumps instead of waiting."""

import asyncio
import functools
import selectors
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saykey.errors import SaykeyError
from saykey.resources.scheduler import Busy, Resources, Turn
from saykey.settings.schema import NEVER, SleepSettings


class JumpingLoop(asyncio.SelectorEventLoop):
    now = 0.0

    def __init__(self):
        selector = selectors.DefaultSelector()
        selector.select = self._jump
        super().__init__(selector)

    def _jump(self, timeout):
        assert timeout is not None, "deadlock"
        self.now += timeout
        return []

    def time(self):
        return self.now


def in_no_time(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        with asyncio.Runner(loop_factory=JumpingLoop) as runner:
            runner.run(test(*arguments, **options))

    return run


@dataclass(frozen=True)
class Model:
    name: str
    load_s: float = 1
    on_gpu: bool = False
    memory_mb: int = 100


A, B, SLOW, GPU = Model("a"), Model("b"), Model("slow", 100), Model("gpu", on_gpu=True)


class Worker:
    pid = 1

    def __init__(self, on_exit):
        self.ready, self.parked, self.loads = set(), set(), []
        self.alive, self.crashed, self._on_exit = True, False, on_exit

    async def load(self, part):
        self.loads.append(part)
        await self.work(part.load_s)
        self.ready.add(part)
        self.parked.discard(part)

    async def unload(self, part):
        self.ready.discard(part)

    async def park(self, part):
        self.ready.discard(part)
        self.parked.add(part)

    async def work(self, seconds):
        await asyncio.sleep(seconds)
        if self.crashed:
            raise SaykeyError("lost")
        assert self.alive, "put to sleep during a computation"

    async def close(self):
        self.alive = False

    def crash(self):
        self.alive, self.crashed = False, True
        self._on_exit()


class Rig:
    def __init__(self, idle_s=45, deep_s=120):
        self.workers, self.powers, self.order, self.computing = [], [], [], 0
        self.resources = Resources(self._start, SleepSettings(idle_s, deep_s), self.powers.append)

    async def _start(self, on_exit):
        await asyncio.sleep(0.1)
        self.workers.append(Worker(on_exit))
        return self.workers[-1]

    def run(self, part, seconds=1, turn=Turn.IN_ORDER, name=None):
        async def compute(worker):
            assert self.computing == 0, "two computations at once"
            self.computing += 1
            self.order.append(name)
            try:
                await worker.work(seconds)
                assert part in worker.ready
            finally:
                self.computing -= 1

        return asyncio.create_task(self.resources.run([part], compute, turn))


@in_no_time
async def test_use_wakes_it_and_deep_s_without_use_ends_the_worker():
    rig = Rig()
    await rig.run(A)
    await asyncio.sleep(100)
    rig.resources.touch()
    await asyncio.sleep(119)
    assert rig.powers == ["loading", "active"]
    await asyncio.sleep(2)
    assert rig.powers == ["loading", "active", "sleep"]
    assert (rig.resources.worker_pid, rig.workers[0].alive) == (None, False)


@in_no_time
async def test_a_gpu_model_moves_to_ram_after_idle_s_and_comes_back():
    rig = Rig()
    await rig.run(GPU)
    await asyncio.sleep(46)
    [worker] = rig.workers
    assert (rig.resources.power, worker.parked, worker.alive) == ("sleep", {GPU}, True)
    await rig.run(GPU)
    assert (rig.resources.power, worker.ready) == ("active", {GPU})
    await asyncio.sleep(121)
    assert not worker.alive


@pytest.mark.parametrize(("idle_s", "deep_s", "unified"), [(NEVER, NEVER, False), (45, NEVER, True)])
@in_no_time
async def test_never_and_unified_memory_skip_the_steps(idle_s, deep_s, unified):
    rig = Rig(idle_s, deep_s)
    rig.resources.unified_memory = unified
    await rig.run(GPU)
    await asyncio.sleep(100_000)
    assert (rig.resources.power, rig.workers[0].ready) == ("active", {GPU})


@in_no_time
async def test_turns_go_in_order_of_arrival_but_a_hotkey_final_goes_next_and_a_preview_never_queues():
    rig = Rig()
    await rig.resources.wake([A])
    tasks = [rig.run(A, name=name) for name in "abc"] + [rig.run(A, turn=Turn.NEXT, name="hotkey")]
    with pytest.raises(Busy):
        await rig.run(A, turn=Turn.IF_FREE)
    await asyncio.gather(*tasks)
    assert rig.order == ["a", "hotkey", "b", "c"]


@in_no_time
async def test_loading_one_model_does_not_stall_another():
    rig = Rig()
    slow = rig.run(SLOW)
    await rig.run(A)
    assert not slow.done()
    await slow


@in_no_time
async def test_a_recent_model_stays_loaded_while_memory_allows():
    rig = Rig()
    rig.resources.memory_budget_mb = 200
    for part in (A, B, A, GPU, A, B):
        await rig.run(part)
    assert rig.workers[0].loads == [A, B, GPU, B]


@in_no_time
async def test_sleep_waits_for_work_in_flight_but_only_so_long():
    rig = Rig()
    work = rig.run(A, seconds=40)
    await asyncio.sleep(2)
    assert not await rig.resources.sleep(30)
    assert await rig.resources.sleep(30)
    await work
    assert rig.resources.power == "sleep"


ACTIONS = st.one_of(
    st.tuples(
        st.just("run"),
        st.sampled_from([A, B, GPU]),
        st.sampled_from([0, 1, 200]),
        st.sampled_from([Turn.IN_ORDER, Turn.NEXT, Turn.IF_FREE]),
    ),
    st.tuples(st.just("wait"), st.sampled_from([0, 0.1, 1, 45, 120])),
    st.tuples(st.just("cancel"), st.integers(0, 30)),
    st.tuples(st.sampled_from(["crash", "sleep", "touch"])),
)


@settings(max_examples=200)
@given(st.lists(ACTIONS, max_size=30), st.sampled_from([0, 200]))
def test_in_any_order_of_events_work_ends_alone_on_a_live_worker_and_all_sleeps(actions, budget):
    @in_no_time
    async def play():
        rig, tasks = Rig(), []
        rig.resources.memory_budget_mb = budget
        for action, *details in actions:
            if action == "run":
                tasks.append(rig.run(*details))
            elif action == "wait":
                await asyncio.sleep(*details)
            elif action == "cancel" and tasks:
                tasks[details[0] % len(tasks)].cancel()
            elif action == "crash" and rig.workers and rig.workers[-1].alive:
                rig.workers[-1].crash()
            elif action == "sleep":
                tasks.append(asyncio.create_task(rig.resources.sleep(30)))
            elif action == "touch":
                rig.resources.touch()
            assert sum(worker.alive for worker in rig.workers) <= 1
        for result in await asyncio.gather(*tasks, return_exceptions=True):
            assert isinstance(result, bool | Busy | SaykeyError | asyncio.CancelledError | None), result
        await asyncio.sleep(130)
        assert rig.resources.power == "sleep"
        assert not any(worker.alive for worker in rig.workers)
        await rig.run(A, turn=Turn.IF_FREE)

    play()
