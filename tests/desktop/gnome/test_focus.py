"""GNOME does not tell which window has the focus, so Saykey listens to the applications."""

import asyncio
import signal

import pytest

from saykey.desktop.interfaces import TypingError
from saykey.desktop.linux.atspi import fields
from saykey.desktop.linux.atspi.text import read_field
from saykey.desktop.linux.freedesktop.gnome_shell import GNOME_SHELL
from saykey.desktop.linux.freedesktop.input_methods import IBUS
from saykey.desktop.linux.portal.remote_keyboard import GNOME_BACK_END
from saykey.settings.hotkey import Hotkey
from saykey.text.apps import rule_for
from tests.desktop.contract.stages import move_into, opening
from tests.desktop.contract.test_fields import PASSWORD, frozen, opened, reads, text
from tests.desktop.x11.support import eventually
from tests.rig.desktop import wait_until
from tests.rig.fitting import shows

BUS_NAMES = {"portal": GNOME_BACK_END.name, "shell": GNOME_SHELL.name, "ibus": IBUS.name}


@pytest.fixture(scope="module")
def editor(gnome):
    with opened(gnome.desktop, "gtk3", gnome) as editor:
        yield editor


@pytest.fixture(scope="module")
def foot(gnome):
    """It is not on the accessibility bus."""
    return gnome.open("foot")


@pytest.fixture
async def backends(gnome, editor, foot, monkeypatch):
    """The editor had the focus before they were opened."""
    move_into(gnome.desktop, monkeypatch)
    editor.show("")
    async with opening() as backends:
        backends.fields.set_enabled(True)
        await is_in(backends, "gtk3-editor")
        yield backends


async def is_in(backends, app):
    await eventually(lambda: (window := backends.focus.current()) and window.app, app)


def staying(backends):
    window = backends.focus.current()

    async def gate():
        if backends.focus.current() != window:
            raise TypingError("The focus moved.")

    return gate


async def test_the_focus_is_unknown_in_an_application_that_is_not_on_the_bus(backends, editor, foot):
    window = backends.focus.current()
    foot.focus()
    await is_in(backends, None)
    assert await backends.fields.read(window) is None
    editor.focus()
    await eventually(backends.focus.current, window)


async def test_fields_are_read(backends, editor):
    editor.show("Meet on [Monday] at noon.")
    await reads(backends, text("Meet on ", " at noon.", True))
    editor.show("hunter2", "password")
    await reads(backends, PASSWORD)


async def test_a_field_is_read_though_the_focus_is_away_for_a_moment(backends, editor, foot, monkeypatch):
    async def read_and_leave(node):
        monkeypatch.setattr("saykey.desktop.linux.atspi.text.read_field", read_field)
        field = await read_field(node)
        foot.focus()
        wait_until(lambda: not editor.is_active, "the editor to notice")
        asyncio.get_running_loop().call_later(0.1, editor.focus)
        return field

    editor.show("I think^ again.")
    await reads(backends, text("I think", " again."))
    monkeypatch.setattr(fields, "FIELD_TIMEOUT_S", 60)
    monkeypatch.setattr("saykey.desktop.linux.atspi.text.read_field", read_and_leave)
    assert (await backends.fields.read(backends.focus.current())).before == "I think"


async def test_a_terminal_is_known_by_its_name_and_its_field(gnome, backends):
    terminal = await asyncio.to_thread(gnome.open, "terminal")
    await reads(backends, ("terminal", None, "", False))
    window = backends.focus.current()
    assert window.program == "gnome-terminal-server"
    assert rule_for(window.app, window.program, ()).line_break == "none"
    terminal.close()


async def test_the_focus_is_unknown_in_the_shells_dialog_and_its_overview(gnome, backends, editor):
    gnome.evaluate("Main.openRunDialog()")
    await is_in(backends, None)
    await backends.focus.confirm()
    assert backends.focus.current() is None
    gnome.tap("escape")
    await is_in(backends, "gtk3-editor")
    # So that only the Shell can say.
    with frozen(editor):
        gnome.evaluate("Main.overview.show()")
        await is_in(backends, None)
    gnome.evaluate("Main.overview.hide()")
    await is_in(backends, "gtk3-editor")


async def test_an_application_that_ends_loses_the_focus(gnome, backends, foot):
    foot.focus()
    with opened(gnome.desktop, "gtk3", gnome) as other:
        other.show("Soon gone^")
        await reads(backends, text("Soon gone"))
    await is_in(backends, None)


async def test_switched_off_the_focus_is_unknown(backends):
    backends.fields.set_enabled(False)
    assert backends.focus.current() is None
    backends.fields.set_enabled(True)
    await is_in(backends, "gtk3-editor")


async def test_neither_the_consent_dialog_nor_wl_copy_counts_as_a_move(gnome, backends, editor):
    async def watch():
        while True:
            seen.add(backends.focus.current())
            await asyncio.sleep(0.001)

    seen, gate = set(), staying(backends)
    watching = asyncio.create_task(watch())
    backends.typist.prepare()
    await asyncio.to_thread(gnome.answer_consent, allow=True)
    await backends.typist.type_text("Dear Tom,", "auto", gate)
    await backends.typist.press(Hotkey("enter"), 1, gate)
    await backends.typist.type_text("Thanks!!", "auto", gate)
    await backends.typist.press(Hotkey("backspace"), 1, gate)
    await eventually(lambda: editor.text, "Dear Tom,\nThanks!")
    watching.cancel()
    assert [window and window.app for window in seen] == ["gtk3-editor"]


@pytest.mark.parametrize("busy", [*BUS_NAMES, "application"])
async def test_a_paste_arrives_though_a_program_on_its_way_is_held_up(gnome, backends, editor, busy):
    in_window = staying(backends)
    backends.typist.prepare()
    await asyncio.to_thread(gnome.answer_consent, allow=True)
    process = editor.process if busy == "application" else gnome.owner_of(BUS_NAMES[busy])
    wakings = []

    async def gate():
        await in_window()
        if wakings:
            wakings.pop().cancel()
        process.send_signal(signal.SIGSTOP)
        wakings.append(asyncio.get_running_loop().call_later(0.7, process.send_signal, signal.SIGCONT))

    try:
        for count in range(1, 4):
            await backends.typist.type_text("word ", "auto", gate)
            await asyncio.to_thread(shows, editor, "word " * count)
    finally:
        process.send_signal(signal.SIGCONT)


async def test_enter_does_not_reach_a_terminal_when_a_frozen_application_is_left(
    gnome, backends, editor, foot
):
    gate = staying(backends)
    backends.typist.prepare()
    await asyncio.to_thread(gnome.answer_consent, allow=True)
    await backends.typist.press(Hotkey("enter"), 1, gate)
    await eventually(lambda: editor.text, "\n")
    with frozen(editor):
        foot.focus()
        with pytest.raises(TypingError, match="focus moved"):
            await backends.typist.press(Hotkey("enter"), 1, gate)
    gnome.tap("z")
    await eventually(lambda: foot.text, "z")
    editor.focus()
    await is_in(backends, "gtk3-editor")
