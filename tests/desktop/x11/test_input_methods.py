"""Text is exact while a real input method would turn its letters into Korean."""

import asyncio

import pytest
from Xlib import X, Xatom

from tests.desktop.contract.stages import move_into, opening
from tests.desktop.x11.support import Field, always, eventually
from tests.rig import apps
from tests.rig.desktop import Desktop, wait_until
from tests.rig.keyboard import Keyboard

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


@pytest.mark.parametrize(("name", "start"), [("ibus", start_ibus), ("fcitx", start_fcitx)])
async def test_text_is_pasted_only_while_it_is_on(name, start, monkeypatch):
    with Desktop() as desktop:
        desktop.start_x()
        desktop.env["XMODIFIERS"] = f"@im={name}"
        desktop.start_bus()
        switch = start(desktop)
        wait_until(lambda: name in desktop.run("xprop", "-root", "XIM_SERVERS").stdout, "the XIM server")
        app, keyboard = apps.open_xterm(desktop), Keyboard(desktop)
        move_into(desktop, monkeypatch)

        def composes():
            field = Field(app)
            for key in ("g", "k", "space"):
                keyboard.tap(key)
            # Fcitx may hold keys until the next one comes. F13 types nothing.
            wait_until(lambda: field.text.endswith(" ") or keyboard.tap("f13"), "the keys")
            return field.text != "gk "

        async with opening() as backends:
            for is_on in (True, False):
                await asyncio.to_thread(wait_until, lambda on=is_on: switch(on) and composes() == on, name)
                field, text = Field(app), f"The input method is {'on' if is_on else 'off'}."
                await backends.typist.type_text(text, "type", always)
                await field.shows(text)
                offered = await asyncio.to_thread(desktop.run, "xclip", "-o", check=False)
                assert (offered.stdout == field.text) == is_on
        keyboard.close()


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


@pytest.mark.parametrize(("name", "method"), [("fcitx", "type"), ("fcitx5", "paste")])
async def test_fcitx_is_woken_after_the_keys_in_case_it_holds_them(x11, xterm, xim_server, name, method):
    messages = xim_server(name)
    await x11.typist.type_text("Sent on.", method, always)
    await xterm.shows("Sent on.")
    await eventually(lambda: messages() > 1, True)


@pytest.mark.parametrize(("method", "is_pasted"), [("auto", True), ("type", False)])
async def test_one_that_cannot_be_asked_counts_as_on_unless_typing_is_insisted_on(
    x11, desktop, xterm, xim_server, method, is_pasted
):
    xim_server("uim")
    await x11.typist.type_text(text := f"By {method}.", method, always)
    await xterm.shows(text)
    assert ((await asyncio.to_thread(desktop.run, "xclip", "-o", check=False)).stdout == text) == is_pasted
