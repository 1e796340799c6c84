"""A key's repeats as GNOME sends them: the first after 0.5 s, and then one every 0.03 s."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from saykey.desktop.linux.portal.repeats import Repeats
from tests.rig.clock import in_no_time

DELAY_S, INTERVAL_S = 0.5, 0.03


async def hold(repeats, count, is_new):
    """Returns the time of the last repeat."""
    repeats.note("dictate", is_repeat=not is_new)
    for number in range(count):
        await asyncio.sleep(INTERVAL_S if number else DELAY_S)
        repeats.note("dictate", is_repeat=True)
    return asyncio.get_running_loop().time()


@pytest.mark.parametrize("repeats_before", [0, 20])
@pytest.mark.parametrize("gap_s", [0.06, 0.15, 0.25, 0.35, 0.8, 1.1])
@in_no_time
async def test_a_press_after_an_unseen_release_is_not_ended_before_it_repeats(
    monkeypatch, repeats_before, gap_s
):
    pace = AsyncMock(return_value=(DELAY_S, INTERVAL_S))
    monkeypatch.setattr("saykey.desktop.linux.portal.repeats._read_pace", pace)
    ends = []
    repeats = Repeats(
        SimpleNamespace(spawn=asyncio.create_task, get=AsyncMock()), lambda _, last_at: ends.append(last_at)
    )
    await hold(repeats, repeats_before, is_new=True)
    await asyncio.sleep(gap_s)
    has_ended = bool(ends)
    ends.clear()
    last_at = await hold(repeats, 50, is_new=has_ended)
    await asyncio.sleep(1)
    assert ends == [last_at]
