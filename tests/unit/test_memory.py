import platform

import psutil
import pytest

from saykey.desktop.system import system


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc can be asked")
def test_memory_that_was_freed_between_living_objects_is_given_back():
    blocks = [b"x" * (50_000 + number) for number in range(1000)]
    del blocks[::2]
    before = psutil.Process().memory_info().rss
    system.give_back_memory()
    assert psutil.Process().memory_info().rss < before - 10_000_000
