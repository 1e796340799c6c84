import asyncio
import shutil

import pytest

from saykey.desktop import file_watch
from saykey.desktop.linux import inotify
from saykey.desktop.system import system


def refuse():
    raise OSError


@pytest.fixture(params=["inotify", "polling"])
async def watch(request, monkeypatch):
    """Starts a watch, and gives a coroutine for the file's text at the next notice."""
    monkeypatch.setattr(file_watch, "POLL_S", 0.02 if request.param == "polling" else 3600)
    if request.param == "polling":
        monkeypatch.setattr(inotify, "INotify", refuse)
    stops = []

    def start(path):
        seen = asyncio.Queue()
        stops.append(system.watch_file(path, lambda: seen.put_nowait(path.exists() and path.read_text())))
        return lambda: asyncio.wait_for(seen.get(), 20)

    yield start
    for stop in stops:
        stop()


async def test_a_burst_is_one_notice_and_rename_saves_are_followed(watch, tmp_path):
    path = tmp_path / "config.toml"
    path.write_text("first")
    notice = watch(path)
    for number in range(50):
        path.write_text(str(number))
    assert await notice() == "49"
    for text in ("renamed", "again"):
        path.rename(tmp_path / "backup~")
        (tmp_path / "new").write_text(text)
        (tmp_path / "new").rename(path)
        assert await notice() == text


async def test_the_folder_may_come_late_go_and_come_back(watch, tmp_path):
    path = tmp_path / "a" / "b" / "config.toml"
    notice = watch(path)
    for text in ("one", "two"):
        path.parent.mkdir(parents=True)
        path.write_text(text)
        assert await notice() == text
        shutil.rmtree(tmp_path / "a")
        assert await notice() is False


async def test_a_link_is_followed_even_when_it_is_pointed_elsewhere(watch, tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    (tmp_path / "current").symlink_to("one")
    (tmp_path / "config.toml").symlink_to(tmp_path / "current" / "file")
    notice = watch(tmp_path / "config.toml")
    (tmp_path / "one" / "file").write_text("edited")
    assert await notice() == "edited"
    (tmp_path / "current").unlink()
    (tmp_path / "current").symlink_to("two")
    assert await notice() == "two"
    (tmp_path / "two" / "file").write_text("edited too")
    assert await notice() == "edited too"


async def test_a_stopped_watch_says_nothing(watch, tmp_path):
    path, heard = tmp_path / "config.toml", []
    stop = system.watch_file(path, lambda: heard.append(True))
    stop()
    notice = watch(path)
    for text in ("one", "two"):
        path.write_text(text)
        assert await notice() == text
    assert not heard


async def test_an_idle_watch_sets_no_timer(tmp_path, monkeypatch):
    timers = []
    with monkeypatch.context() as patch:
        patch.setattr(asyncio.get_running_loop(), "call_later", lambda *args: timers.append(args))
        system.watch_file(tmp_path / "missing" / "config.toml", lambda: None)()
    assert not timers
