from types import SimpleNamespace

import pytest

from saykey.desktop import hotkeys


@pytest.fixture
def clocks(monkeypatch):
    """`ours` is in seconds. `theirs` is another machine's, in milliseconds, and about to wrap."""
    clocks = SimpleNamespace(ours=1000.0, theirs=2**32 - 12_000)
    monkeypatch.setattr(hotkeys, "time", SimpleNamespace(monotonic=lambda: clocks.ours))
    clocks.time_of = hotkeys.EventClock(lambda: clocks.theirs % 2**32).time_of
    clocks.ours, clocks.theirs = 1020.0, clocks.theirs + 20_000
    return clocks


def test_the_very_first_event_is_as_old_as_its_own_clock_says_even_across_a_wrap(clocks):
    assert clocks.time_of(2**32 - 2000) == 1010


@pytest.mark.parametrize("running", ["ours", "theirs"])
def test_a_fresh_event_is_fresh_after_either_machine_was_suspended(clocks, running):
    assert clocks.time_of(8000) == 1020
    setattr(clocks, running, getattr(clocks, running) + 3600)
    assert clocks.time_of(clocks.theirs % 2**32) == clocks.ours


@pytest.mark.parametrize("stamp", [0, 9000, 2**32 - 50_000], ids=["none", "ahead", "before the start"])
def test_a_timestamp_that_cannot_be_true_means_now(clocks, stamp):
    assert clocks.time_of(stamp) == 1020
