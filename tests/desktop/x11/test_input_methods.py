"""Text is exact beside a real input method, which may make its letters Korean, or delay or jumble them."""

import asyncio
import time
from contextlib import contextmanager
from functools import partial

import pytest
from Xlib import X, Xatom

from saykey.desktop.linux.freedesktop import input_methods
from saykey.desktop.linux.x11 import clipboard, keyboard
from saykey.desktop.linux.x11.xim import XimServers
from tests.desktop.contract.stages import move_into, opening
from tests.desktop.x11.support import TIMEOUT_S, Field, always, chord, eventually, selection, stopped
from tests.rig import apps
from tests.rig.desktop import Desktop, wait_until

FCITX_PROFILE = """[Groups/0]
Name=Default
Default Layout=us
DefaultIM=hangul
[Groups/0/Items/0]
Name=keyboard-us
[Groups/0/Items/1]
Name=hangul
[GroupOrder]
0=Default
"""


def start_ibus(desktop):
    desktop.env["GSETTINGS_BACKEND"] = "keyfile"
    desktop.run("gsettings", "set", "org.freedesktop.ibus.engine.hangul", "initial-input-mode", "hangul")
    desktop.spawn("ibus-daemon", "--xim", "--panel=disable")

    def switch(on):
        engine = "hangul" if on else "xkb:us::eng"
        desktop.run("ibus", "engine", engine, check=False)
        return desktop.run("ibus", "engine", check=False).stdout.strip() == engine

    return switch


def start_fcitx(desktop):
    (desktop.home / ".config/fcitx5").mkdir(parents=True)
    (desktop.home / ".config/fcitx5/profile").write_text(FCITX_PROFILE)
    desktop.spawn("fcitx5")
    desktop.run("gdbus", "wait", "--session", "--timeout", "60", "org.fcitx.Fcitx5")

    def switch(on):
        desktop.run("fcitx5-remote", "-o" if on else "-c")
        return desktop.run("fcitx5-remote", "-n").stdout.strip() == ("hangul" if on else "keyboard-us")

    return switch


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """On a busy machine, a late answer would count as "on", and a paste would be over before it is seen."""
    monkeypatch.setattr(input_methods, "PATIENCE_S", TIMEOUT_S)
    monkeypatch.setattr(clipboard, "FETCH_S", TIMEOUT_S)
    monkeypatch.setattr(clipboard, "LINGER_S", TIMEOUT_S)


@contextmanager
def desktop_with(name, monkeypatch, **env):
    with Desktop() as desktop:
        desktop.start_x()
        desktop.env |= {"XMODIFIERS": f"@im={name}", **env}
        desktop.start_bus()
        switch = {"ibus": start_ibus, "fcitx": start_fcitx}[name](desktop)
        wait_until(lambda: name in desktop.run("xprop", "-root", "XIM_SERVERS").stdout, "the XIM server")
        move_into(desktop, monkeypatch)
        yield desktop, switch


async def is_lent(desktop, text):
    return await selection(desktop, "primary") == text.encode()


async def composes(typist, app):
    field = Field(app)
    for key in ("g", "k", "space"):
        await typist.press(chord(key), 1, always)
    await eventually(lambda: field.text.endswith(" "), True)
    return field.text != "gk "


@pytest.mark.parametrize("name", ["ibus", "fcitx"])
async def test_text_is_pasted_only_while_it_is_on(name, monkeypatch):
    with desktop_with(name, monkeypatch) as (desktop, switch):
        app = apps.open_xterm(desktop)
        async with opening() as backends:
            for is_on in (True, False):
                async with asyncio.timeout(3 * TIMEOUT_S):
                    await asyncio.to_thread(wait_until, partial(switch, is_on), name)
                    while await composes(backends.typist, app) != is_on:
                        await asyncio.to_thread(switch, is_on)
                if name == "ibus" and not is_on:
                    # IBus may jumble what is typed into xterm.
                    app = await asyncio.to_thread(apps.open_gtk, desktop)
                field, text = Field(app), f"The input method is {'on' if is_on else 'off'}."
                await backends.typist.type_text(text, "type", always)
                await field.shows(text)
                assert await is_lent(desktop, text) == is_on


async def test_text_is_pasted_where_ibus_would_jumble_its_keys(monkeypatch):
    # In this mode it always does.
    with desktop_with("ibus", monkeypatch, IBUS_ENABLE_SYNC_MODE="0") as (desktop, switch):
        wait_until(partial(switch, False), "a plain layout")
        async with opening() as backends:
            for kind, uses_xim in (("xterm", True), ("tk", True), ("gtk", False)):
                field = Field(await asyncio.to_thread(getattr(apps, f"open_{kind}"), desktop))
                text = f"Please send the report to the office before noon, says {kind}."
                await backends.typist.type_text(text, "auto", always)
                await field.shows(text)
                assert await is_lent(desktop, text) == uses_xim


async def test_text_waits_until_the_backspaces_before_it_are_through_ibus(x11, xterm, monkeypatch):
    # Not the real one, which loses some of them on a busy machine.
    monkeypatch.setattr(XimServers, "may_jumble_keys", lambda self: True)
    started_at = time.monotonic()

    async def gate():
        assert time.monotonic() - started_at >= 100 * keyboard.IBUS_KEY_S

    await x11.typist.press(chord("backspace"), 100, always)
    await x11.typist.type_text("Mended.", "type", gate)
    await eventually(lambda: xterm.text.endswith("Mended."), True)


async def test_without_ibus_text_does_not_wait(x11, xterm, monkeypatch):
    monkeypatch.setattr(keyboard, "IBUS_KEY_S", 1000)
    async with asyncio.timeout(TIMEOUT_S):
        for text in ("One, ", "two."):
            await x11.typist.type_text(text, "auto", always)
    await xterm.shows("One, two.")


@pytest.fixture
def xim_server(user):
    """Registers a name as an input method does, and returns a function that counts its messages."""
    display, messages = user.display, []
    root, servers = display.screen().root, display.intern_atom("XIM_SERVERS")

    def count():
        while display.pending_events():
            messages.append(display.next_event().type)
        return messages.count(X.ClientMessage)

    def register(name):
        selection = display.intern_atom(f"@server={name}")
        root.create_window(0, 0, 1, 1, 0, 0, X.InputOnly).set_selection_owner(selection, X.CurrentTime)
        root.change_property(servers, Xatom.ATOM, 32, [selection])
        display.sync()
        return count

    yield register
    root.delete_property(servers)


@pytest.mark.parametrize("name", ["fcitx", "fcitx5"])
async def test_fcitx_is_woken_after_typing_in_case_it_holds_the_keys(x11, xterm, xim_server, name):
    messages = xim_server(name)
    await x11.typist.type_text("Sent on.", "type", always)
    await xterm.shows("Sent on.")
    await eventually(lambda: messages() > 1, True)


async def test_fcitx_is_woken_while_a_paste_is_not_yet_taken(x11, xterm, xim_server):
    messages = xim_server("fcitx")
    with stopped(xterm.app.process.pid):
        pasting = asyncio.create_task(x11.typist.type_text("Sent on.", "paste", always))
        await eventually(lambda: messages() > 0, True)
        assert not pasting.done()
    await pasting
    await xterm.shows("Sent on.")


@pytest.mark.parametrize(("method", "is_pasted"), [("auto", True), ("type", False)])
async def test_one_that_cannot_be_asked_counts_as_on_unless_typing_is_insisted_on(
    x11, desktop, xterm, xim_server, method, is_pasted
):
    xim_server("uim")
    await x11.typist.type_text(text := f"By {method}.", method, always)
    await xterm.shows(text)
    assert await is_lent(desktop, text) == is_pasted
