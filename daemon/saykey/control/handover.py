"""Takes over from the daemon that `saykey web` started for want of one."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from saykey.control import client
from saykey.control.instance import only_instance
from saykey.errors import SaykeyError

_PATIENCE_S = 20


@contextmanager
def taking_over() -> Iterator[None]:
    """Like `only_instance`, but a stand-in is asked to end first."""
    deadline = time.monotonic() + (_PATIENCE_S if _stand_in_gives_way() else 0)
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(only_instance())
                break
            except SaykeyError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.05)
        yield


def _stand_in_gives_way() -> bool:
    try:
        client.request("give_way", timeout_s=2)
    except SaykeyError:
        return False
    return True
