import sys

import pytest

from saykey.desktop.icons import draw_argb
from saykey.desktop.linux.freedesktop import pixmaps
from saykey.desktop.linux.freedesktop.pixmaps import load_pixmaps


@pytest.fixture
def cache(desktop):
    return desktop.home / ".cache/saykey/tray-icons"


async def test_icons_are_drawn_once_and_again_when_the_drawing_changes(desktop, monkeypatch):
    drawn = await load_pixmaps()
    assert (22, 22, draw_argb("paused", 22)) in drawn["paused"]
    monkeypatch.setattr(sys, "executable", "/bin/false")
    assert await load_pixmaps() == drawn
    changed = desktop.root / "icons.py"
    changed.write_text("# another version")
    monkeypatch.setattr(pixmaps, "DRAWING_SOURCE", changed)
    assert await load_pixmaps() == {}


async def test_a_damaged_cache_is_replaced(cache):
    drawn = await load_pixmaps()
    good = cache.read_bytes()
    cache.write_bytes(good[:1000].ljust(len(good), b"\0"))
    assert await load_pixmaps() == drawn
    assert cache.read_bytes() == good


async def test_icons_are_there_on_a_full_disk(cache):
    cache.parent.mkdir(parents=True)
    cache.symlink_to("/dev/full")
    assert (16, 16, draw_argb("error", 16)) in (await load_pixmaps())["error"]
