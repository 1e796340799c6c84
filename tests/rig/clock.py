"""An event loop whose clock jumps instead of waiting."""

import asyncio
import functools
import selectors


class JumpingLoop(asyncio.SelectorEventLoop):
    now = 1000.0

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

    def run_in_executor(self, executor, work, *arguments):
        """At once, as a thread would not keep to this clock."""
        done = self.create_future()
        try:
            done.set_result(work(*arguments))
        except Exception as error:
            done.set_exception(error)
        return done


def in_no_time(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        with asyncio.Runner(loop_factory=JumpingLoop) as runner:
            runner.run(test(*arguments, **options))

    return run
