"""Reading the focused field of real applications. tests/desktop/apps runs the same on the larger ones."""

import asyncio
import os
import pty
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import astuple

import pytest

from saykey.desktop.interfaces import FIELD_CONTEXT
from saykey.desktop.linux.backends import check_desktop
from saykey.settings.schema import Settings, TextSettings
from tests.desktop.contract.stages import move_into, opening
from tests.desktop.x11.support import TIMEOUT_S
from tests.rig import accessibility, apps
from tests.rig.desktop import Desktop, wait_until
from tests.rig.editors import open_editor
from tests.rig.speech import SAYKEY, install_model

PASSWORD = ("password", None, "", False)


@pytest.fixture(scope="module")
def desktop():
    with Desktop() as desktop:
        desktop.start_x()
        desktop.start_bus()
        accessibility.start(desktop)
        accessibility.switch_on(desktop)
        yield desktop


@contextmanager
def opened(desktop, kind, compositor=None):
    editor = open_editor(desktop, kind, compositor)
    yield editor
    editor.close()


@pytest.fixture(scope="module", params=["gtk3", "chromium"])
def editor(desktop, request):
    with opened(desktop, request.param) as editor:
        yield editor


@pytest.fixture
async def backends(desktop, monkeypatch):
    move_into(desktop, monkeypatch)
    async with opening() as backends:
        backends.fields.set_enabled(True)
        yield backends


async def reads(backends, expected):
    """It asks until it is so, as a browser tells of a change a moment after making it."""
    deadline = time.monotonic() + TIMEOUT_S
    while True:
        await asyncio.sleep(0.005)
        field = await backends.fields.read(backends.focus.current())
        if (found := field and astuple(field)) == expected or time.monotonic() > deadline:
            break
    assert found == expected


def text(before, after="", has_selection=False):
    return ("text", before, after, has_selection)


@contextmanager
def frozen(editor):
    os.killpg(editor.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(editor.process.pid, signal.SIGCONT)


@contextmanager
def overheard(desktop):
    """Gives a function that returns all that has crossed the accessibility bus."""
    monitor = desktop.spawn("dbus-monitor", "--address", accessibility.address(desktop))
    wait_until(lambda: "NameLost" in monitor.log.read_text(), "the monitor")
    yield monitor.log.read_text
    desktop.stop(monitor)


class TestFields:
    async def test_the_text_on_both_sides_of_the_caret_or_the_selection(self, editor, backends):
        for widget in {"text", "line", "rich"} & set(editor.widgets):
            for marked, expected in {
                "^The hotel": text("", "The hotel"),
                "It was small^ but clean.": text("It was small", " but clean."),
                "We walked ^": text("We walked "),
                "Meet on [Monday] at noon.": text("Meet on ", " at noon.", True),
                "😀 é 👍🏽 a^b 😀 c": text("😀 é 👍🏽 a", "b 😀 c"),
                "😀😀 a[b😀c]d 😀": text("😀😀 a", "d 😀", True),
            }.items():
                editor.show(marked, widget)
                await reads(backends, expected)

    async def test_an_empty_field_is_known_to_be_empty(self, editor, backends):
        editor.show("")
        await reads(backends, text(""))

    async def test_only_the_nearest_of_a_long_text_is_read(self, editor, backends):
        before, after = "é" * 900 + "😀" * 500 + "a", "b" + "😀" * 500
        editor.show(f"{before}^{after}")
        await reads(backends, text(before[-FIELD_CONTEXT:], after[:FIELD_CONTEXT]))

    async def test_lines_are_read_across_but_paragraphs_of_rich_text_are_not(self, editor, backends):
        if "text" in editor.widgets:
            editor.show("Dear Tom,\n^Thanks.\nJo", "text")
            await reads(backends, text("Dear Tom,\n", "Thanks.\nJo"))
        for marked, expected in {
            "Dear Tom,\n^Thanks.\nJo": text("", "Thanks."),
            "Dear Tom,\nMany <b>tha^nks</b>.\nJo": text("Many tha", "nks."),
            "Dear Tom,\nThanks.^\nJo": text("Thanks."),
            "Dear [Tom,\nThanks.\nYours], Jo": text("Dear ", ", Jo", True),
            "😀 See <a href=#>this</a> and^ <a href=#>that</a>.": text("😀 See this and", " that."),
            "😀😀<a href=#>a</a>😀<a href=#>b</a>^": text("😀😀a😀b"),
            "😀 See <a href=#>th^is</a> now": text("😀 See th", "is now"),
        }.items():
            if "rich" in editor.widgets:
                editor.show(marked, "rich")
                await reads(backends, expected)

    async def test_a_password_is_known_and_never_asked_for(self, desktop, editor, backends):
        for widget in {"password", "hidden"} & set(editor.widgets):
            editor.show("hunter2^", widget)
            with overheard(desktop) as traffic:
                # Until a browser tells of the move, Saykey reads the text of the field that was left.
                await reads(backends, PASSWORD)
                with overheard(desktop) as since_the_move:
                    await reads(backends, PASSWORD)
                    editor.show("harmless^")
                    wait_until(lambda: "GetRole" in since_the_move(), "the monitor")
                    assert "member=GetText\n" not in since_the_move()
                await reads(backends, text("harmless"))
                wait_until(lambda: "member=GetText\n" in traffic(), "the monitor")
                wait_until(lambda: "harmless" in traffic(), "the monitor to get past the password")
                assert "hunter2" not in traffic()

    async def test_a_button_is_no_field(self, editor, backends):
        editor.show("Some text^")
        await reads(backends, text("Some text"))
        if "button" in editor.widgets:
            editor.show("", "button")
            await reads(backends, None)

    async def test_a_window_that_was_left_has_no_focused_field(self, desktop, editor, backends):
        editor.show("Left behind^")
        await reads(backends, text("Left behind"))
        window = backends.focus.current()
        terminal = apps.open_xterm(desktop)
        assert await backends.fields.read(backends.focus.current()) is None
        wait_until(lambda: not editor.is_active, "the editor to notice")
        assert await backends.fields.read(window) is None
        terminal.close()

    async def test_a_frozen_application_holds_up_neither_the_loop_nor_others(self, desktop, editor, backends):
        editor.show("Frozen^")
        await reads(backends, text("Frozen"))
        with frozen(editor):
            began = time.monotonic()
            reading = asyncio.create_task(backends.fields.read(backends.focus.current()))
            done, _ = await asyncio.wait([reading], timeout=0.2)
            assert not done
            assert await reading is None
            assert time.monotonic() - began < 2
            with opened(desktop, "gtk3") as other:
                other.show("Awake^")
                await reads(backends, text("Awake"))
        editor.focus()
        await reads(backends, text("Frozen"))


async def test_switched_off_it_asks_nothing(desktop, backends):
    with opened(desktop, "gtk3"), overheard(desktop) as traffic:
        backends.fields.set_enabled(False)
        assert await backends.fields.read(backends.focus.current()) is None
        assert "GetChildren" not in traffic()
        backends.fields.set_enabled(True)
        await reads(backends, text(""))
        wait_until(lambda: "GetChildren" in traffic(), "the monitor")


async def test_the_bus_is_not_started_but_is_found_once_it_runs(monkeypatch):
    with Desktop() as desktop:
        desktop.start_x()
        desktop.start_bus()
        move_into(desktop, monkeypatch)
        apps.open_xterm(desktop)
        async with opening() as backends:
            backends.fields.set_enabled(True)
            assert await backends.fields.read(backends.focus.current()) is None
            assert not accessibility.is_running(desktop)
            accessibility.start(desktop)
            with opened(desktop, "gtk3"):
                await reads(backends, text(""))


def test_setup_switches_accessibility_on_only_if_the_user_says_so(monkeypatch):
    def set_up(answer, *flags):
        terminal, its_end = pty.openpty()
        os.write(terminal, answer)
        command = (SAYKEY, "setup", "--no-login", "--model", "tiny", *flags)
        try:
            return desktop.run(*command, stdin=its_end if answer else subprocess.DEVNULL).stdout
        finally:
            desktop.run(SAYKEY, "quit", check=False)
            os.close(terminal)
            os.close(its_end)

    def doctor(settings):
        return next(each for each in asyncio.run(check_desktop(settings, False)) if each.name == "fields")

    with Desktop() as desktop:
        desktop.start_x()
        move_into(desktop, monkeypatch)
        assert "at-spi2-core" in doctor(Settings()).fix
        assert doctor(Settings(text=TextSettings(read_field=False))).result == "ok"
        desktop.start_bus()
        shutil.copytree(install_model("tiny"), desktop.home / ".local/share/saykey/models/tiny")
        assert "toolkit-accessibility true" in set_up(b"", "--yes")
        assert "Switch it on?" in set_up(b"n\n")
        assert doctor(Settings()).result == "warning"
        set_up(b"y\n")
        assert doctor(Settings()).result == "ok"
        assert not accessibility.is_set(desktop, "ScreenReaderEnabled")
