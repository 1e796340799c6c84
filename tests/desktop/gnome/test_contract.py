"""The typists' contract, through GNOME's real portal."""

import asyncio
import json
import os
import shutil
import time
from contextlib import asynccontextmanager

import pytest

from saykey.desktop.interfaces import TypingError
from tests.desktop.contract.stages import Stage, move_into, opening
from tests.desktop.contract.test_typists import TestTypist
from tests.desktop.x11.support import always
from tests.rig.desktop import wait_until

__all__ = ["TestTypist"]


class GnomeStage(Stage):
    keeps_formats = False

    def __init__(self, gnome):
        super().__init__(
            gnome.desktop, {kind: lambda kind=kind: gnome.open(kind) for kind in ("terminal", "gtk")}
        )
        self._gnome, self.only_pastes = gnome, True

    def pid_of(self, app):
        return self._gnome.focused_pid()

    async def copy(self, *content):
        """wl-copy takes the focus, and a key that is sent before it is back is lost."""
        await super().copy(*content)
        await asyncio.to_thread(
            wait_until, lambda: self._gnome.focused() not in ("", "wl-clipboard"), "the focus"
        )

    def copied(self, kind, selection="clipboard"):
        """From the Shell itself. wl-paste would take the focus from Saykey's wl-copy, which then fails."""
        self._gnome.evaluate(
            "global.copied = null; imports.gi.St.Clipboard.get_default().get_content("
            f"  imports.gi.St.ClipboardType.{selection.upper()}, '{kind}',"
            "  (_, content) => global.copied = { bytes: Array.from(content?.get_data() ?? []) })"
        )
        answer = wait_until(
            lambda: json.loads(self._gnome.evaluate("global.copied") or "null"), "the clipboard"
        )
        return bytes(answer["bytes"])

    @asynccontextmanager
    async def opened(self):
        async with super().opened() as backends:
            backends.fields.set_enabled(True)
            backends.typist.prepare()
            await asyncio.to_thread(self._gnome.answer_consent, allow=True)
            yield backends


@pytest.fixture(scope="module")
def stage(gnome):
    return GnomeStage(gnome)


async def test_text_waits_for_the_dialog_and_a_refusal_sends_nothing(gnome, stage, monkeypatch):
    move_into(gnome.desktop, monkeypatch)
    field = stage.field("terminal")
    async with opening() as backends:
        refused = asyncio.create_task(backends.typist.type_text("non", "auto", always))
        await asyncio.to_thread(gnome.answer_consent, allow=False)
        with pytest.raises(TypingError, match="allow remote interaction"):
            await refused
        backends.typist.prepare()
        allowed = asyncio.create_task(backends.typist.type_text("Déjà prêt", "auto", always))
        await asyncio.to_thread(gnome.answer_consent, allow=True)
        await allowed
        await field.shows("Déjà prêt")


async def test_a_paste_waits_for_wl_copy_to_give_the_focus_back(gnome, stage, monkeypatch, tmp_path):
    """Only its child closes its window, and the C library makes this call first thing in a child."""
    delay = "-e trace=set_robust_list -e inject=set_robust_list:delay_enter=300ms"
    slow = tmp_path / "wl-copy"
    slow.write_text(f'#!/bin/sh\nexec strace -Df {delay} {shutil.which("wl-copy")} "$@"\n')
    slow.chmod(0o755)
    move_into(gnome.desktop, monkeypatch)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr("saykey.desktop.linux.wayland.wl_clipboard.TIMEOUT_S", 20)
    field = stage.field("terminal")
    async with opening() as backends:
        backends.typist.prepare()
        await asyncio.to_thread(gnome.answer_consent, allow=True)
        await backends.typist.type_text("text", "auto", always)
        await field.shows("text")


def test_the_timestamp_that_gnome_gives_a_shortcut_is_on_our_clock(gnome):
    """Newer portals pass it on as it is."""
    gnome.evaluate(
        "Main.wm.allowKeybinding("
        "  Meta.external_binding_name_for_action(global.display.grab_accelerator('F6', 0)), ~0);"
        "global.display.connect('accelerator-activated', (display, action, device, at) => global.stamp = at)"
    )
    began = time.monotonic()
    gnome.tap("f6")
    stamp = int(wait_until(lambda: gnome.evaluate("global.stamp"), "the shortcut"))
    assert (stamp - int(began * 1000)) % 2**32 <= (time.monotonic() - began) * 1000 + 1
