import asyncio
import os
import select
import socket
from functools import partial

import pytest

from saykey.desktop.interfaces import DesktopError, TypingError, Window
from saykey.desktop.linux.selections import MAX_BYTES
from saykey.desktop.linux.wayland import focus
from saykey.desktop.linux.wayland.clipboard import UNSURE_S
from saykey.desktop.linux.wayland.connection import Connection, open_wayland, request
from saykey.desktop.linux.wayland.data_control import DataControlSelection
from saykey.desktop.linux.wayland.selection import TEXT
from tests.desktop.x11.support import HAN, MIXED, Heard, always, chord, eventually, stopped
from tests.rig.sway import TERMINAL_SCRIPT


@pytest.fixture
async def backends(stage):
    async with stage.opened() as backends:
        yield backends


async def test_no_space_or_mark_is_lost_between_phrases_in_chromium(stage, backends):
    field = stage.field("chromium")
    phrases = [
        "One.",
        " abcdefghijklm, x",
        " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ « é » ¿ €",
        f" {HAN}。",
        " 😀",
    ]
    for phrase in phrases:
        await backends.typist.type_text(phrase, "auto", always)
    await backends.typist.press(chord("backspace"), 2, always)
    await field.shows("".join(phrases)[:-2])


async def test_an_x11_application_gets_text_that_takes_several_layouts(stage, backends, monkeypatch):
    # The test machine may be busy.
    monkeypatch.setattr("saykey.desktop.linux.wayland.keyboard.READING_S", 2)
    backends.typist.prepare()
    desktop, output = stage.desktop, stage.desktop.root / "xterm-text"
    env = {"DISPLAY": stage.sway.start_xwayland()}
    desktop.spawn("xterm", "-u8", "-e", "sh", "-c", TERMINAL_SCRIPT, str(output), env=env)
    await eventually(lambda: getattr(backends.focus.current(), "program", ""), "Xwayland")
    await eventually(output.exists, True)
    desktop.run(
        "xdotool", "search", "--sync", "--onlyvisible", "--class", "xterm", "windowfocus", "--sync", env=env
    )
    await backends.typist.type_text(f" {MIXED}", "auto", always)
    await backends.typist.type_text(HAN[:50], "type", always)
    await eventually(output.read_text, f" {MIXED}{HAN[:50]}")


async def test_text_is_safe_from_held_modifiers(stage, backends):
    field = stage.field("terminal")
    stage.sway.ask("bindsym Mod4+Control+q kill")
    stage.sway.ask("bindsym Mod4+Control+F8 nop")
    stage.sway.hold("ctrl+logo+F8")
    await backends.typist.type_text("quit", "type", always)
    stage.sway.release("ctrl+logo+F8")
    await field.shows("quit")
    assert backends.typist.types_while_held


async def test_the_focus_is_followed(stage, backends):
    terminal = stage.field("terminal").app
    assert backends.focus.current() == Window(terminal.window, "foot", "foot")
    other = stage.field("gtk").app
    assert backends.focus.current().id == other.window
    stage.sway.ask("workspace empty")
    assert backends.focus.current() is None


async def test_sways_tree_is_read_only_when_the_focus_has_moved(stage, backends, monkeypatch):
    questions, ask = [], focus.ask_sway
    monkeypatch.setattr(focus, "ask_sway", lambda path, what: questions.append(what) or ask(path, what))
    for kind in ("terminal", "gtk"):
        window = stage.field(kind).app.window
        assert [backends.focus.current().id for _ in range(5)] == [window] * 5
    assert questions.count(focus.GET_TREE) == 2


@pytest.mark.parametrize("noticed_by", ["reading", "writing"])
async def test_a_protocol_error_is_told_with_its_cause(stage, noticed_by):
    connection = await open_wayland()
    connection.send(request(999, 0))
    if noticed_by == "writing":
        hang_up = select.poll()
        hang_up.register(connection._socket, select.POLLRDHUP)
        hang_up.poll()
    with pytest.raises(DesktopError, match="hung up on Saykey: invalid object 999"):
        await connection.round_trip()


async def test_a_clipboard_too_large_to_put_back_is_left_alone(stage, backends):
    field = stage.field("terminal")
    await stage.copy(bytes(MAX_BYTES + 1), "image/png")
    await backends.typist.type_text("typed", "paste", always)
    await field.shows("typed")
    await backends.typist.close()
    assert len(stage.copied("image/png")) == MAX_BYTES + 1


async def test_the_clipboard_comes_back_though_a_manager_took_over_the_text(stage, backends, monkeypatch):
    # The test machine may be busy.
    monkeypatch.setattr("saykey.desktop.linux.wayland.clipboard.TAKEOVER_S", 5)
    monkeypatch.setattr("saykey.desktop.linux.wayland.clipboard.LENT_S", 6)
    field = stage.field("terminal")
    await stage.copy(b"before", TEXT)
    await backends.typist.type_text("pasted", "paste", always)
    await stage.copy(b"pasted", TEXT)
    await field.shows("pasted")
    await eventually(lambda: stage.copied(TEXT), b"before")


async def test_copying_leaves_the_text_in_the_primary_selection_for_a_stuck_terminal(
    stage, backends, monkeypatch
):
    for name in ("FETCH_S", "LENT_S"):
        monkeypatch.setattr(f"saykey.desktop.linux.wayland.clipboard.{name}", 0.1)
    stage.field("terminal")
    await stage.copy(b"old", TEXT, "primary")
    with pytest.raises(TypingError, match="not taken the paste"):
        async with backends.clipboard.lending("text", chord("shift+insert")) as pasted:
            await pasted()
    await backends.clipboard.copy("text")
    await asyncio.sleep(0.5)
    assert await asyncio.to_thread(stage.copied, TEXT, "primary") == b"text"


async def test_the_clipboard_is_back_at_once_if_no_chord_was_sent(stage, backends):
    await stage.copy(b"mine", TEXT)
    with pytest.raises(TypingError, match="cancelled"):
        async with backends.clipboard.lending("text", chord("shift+insert")):
            raise TypingError("It was cancelled.")
    async with asyncio.timeout(UNSURE_S / 2):
        await backends.clipboard._restoring
    assert await asyncio.to_thread(stage.copied, TEXT) == b"mine"


async def test_a_format_too_large_to_put_back_is_left_out_if_there_is_text_too(stage, backends):
    selection, _ = backends.clipboard._selections
    async with stage.opened() as office:
        await office.clipboard._selections[0].write({"x/large": bytes(MAX_BYTES + 1), TEXT: b"cells"})
        assert await selection.save() == {TEXT: b"cells"}


async def is_enter_held_back(stage):
    field = stage.field("terminal")
    await asyncio.to_thread(stage.desktop.run, "wtype", "-k", "Return")
    await asyncio.to_thread(stage.desktop.run, "wtype", "x")
    await eventually(lambda: field.text.endswith("x"), True)
    return not field.text.endswith("\nx")


async def until_enter(stage, is_held_back):
    async with asyncio.timeout(30):
        while await is_enter_held_back(stage) != is_held_back:
            pass


async def test_enter_is_held_back_only_while_that_is_asked_for_and_never_saykeys_own(stage, backends):
    heard = Heard().listen(backends.hotkeys)
    stage.field("terminal")
    await backends.typist.type_text("ready", "type", always)
    backends.hotkeys.hold_back_enter(True)
    await until_enter(stage, is_held_back=True)
    await heard.shows("enter")
    field = stage.field("terminal")
    async with backends.hotkeys.passing_enter():
        await backends.typist.press(chord("enter"), 1, always)
    await field.shows("\n")
    await backends.hotkeys.end()
    assert not await is_enter_held_back(stage)
    assert str(heard) == "enter"


@pytest.mark.parametrize("mishap", ["Sway stalls", "Sway hangs up", "the whole service is killed"])
async def test_enter_comes_back_after_a_mishap(stage, backends, mishap):
    stage.field("terminal")
    await backends.typist.type_text("ready", "type", always)
    backends.hotkeys.hold_back_enter(True)
    await until_enter(stage, is_held_back=True)
    if mishap == "Sway stalls":
        with stopped(stage.sway.process.pid):
            backends.hotkeys.hold_back_enter(False)
            await asyncio.sleep(1.3 * focus.TIMEOUT_S)
    elif mishap == "Sway hangs up":
        writer, reading = backends.hotkeys._connection
        writer.close()
        await reading
        backends.hotkeys.hold_back_enter(False)
    else:
        backends.hotkeys._crash_restore._process.kill()
        async with stage.opened():
            pass
    await until_enter(stage, is_held_back=False)


async def test_a_request_for_a_source_that_was_cancelled_is_not_taken_for_the_next(tmp_path):
    with socket.create_server(str(tmp_path / "kwin"), family=socket.AF_UNIX) as server:
        connection = Connection(tmp_path / "kwin")
        kwin, _ = server.accept()
    connection.globals = {"wl_seat": 1, "ext_data_control_manager_v1": 2}
    selection = DataControlSelection(connection, "ext_data_control_manager_v1", primary=False)
    for source, text in ((20, b"old"), (21, b"new")):
        connection.handlers[source] = partial(selection._on_source_event, source, {TEXT: text})
    kwin.send(request(20, 1))
    answers = []
    for source in (20, 21):
        reading, writing = os.pipe()
        socket.send_fds(kwin, [request(source, 0, TEXT)], [writing])
        os.close(writing)
        answers.append(reading)
    async with asyncio.timeout(10):
        assert [await asyncio.to_thread(os.read, each, 9) for each in answers] == [b"", b"new"]
    for each in answers:
        os.close(each)
    connection.close()
    kwin.close()
