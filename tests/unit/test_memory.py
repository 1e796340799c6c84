import platform
import subprocess
import sys

import psutil
import pytest

from saykey.desktop.system import system

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc can be asked")

# For a process of its own, as the setting lasts.
FREEING_PHRASES = """
import psutil
from saykey.desktop.system import system

system.keep_heap_small()
bytearray(1_000_000)
blocks = [b"x" * (300_000 + number) for number in range(100)]
before = psutil.Process().memory_info().rss
del blocks[::2]
print(before - psutil.Process().memory_info().rss)
"""


def test_memory_that_was_freed_between_living_objects_is_given_back():
    blocks = [b"x" * (50_000 + number) for number in range(1000)]
    del blocks[::2]
    before = psutil.Process().memory_info().rss
    system.give_back_memory()
    assert psutil.Process().memory_info().rss < before - 10_000_000


def test_a_block_the_size_of_a_phrase_is_given_back_at_once_even_after_a_larger_one():
    assert int(subprocess.check_output([sys.executable, "-c", FREEING_PHRASES])) > 10_000_000
