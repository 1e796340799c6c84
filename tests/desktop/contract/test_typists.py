"""What every typist promises, checked in real applications."""

import asyncio
import random
import signal
from contextlib import suppress

import pytest

from saykey.desktop.interfaces import TypingError
from saykey.desktop.linux.selections import MANAGER_HINT
from tests.desktop.contract.stages import move_into, sway_stage, x11_stage
from tests.desktop.x11.support import HAN, MIXED, always, chord, eventually, never, stopped

LONG = "x" * 600
HOLD_S = 0.3
GTK_RICH_TEXT = "application/x-gtk-text-buffer-rich-text"
STAGES = {"x11": x11_stage, "virtual keyboard": sway_stage, "portal": lambda: sway_stage("portal")}


@pytest.fixture(scope="module", params=STAGES)
def stage(request):
    with STAGES[request.param]() as stage:
        yield stage


class TestTypist:
    @pytest.fixture
    async def backends(self, stage, monkeypatch):
        move_into(stage.desktop, monkeypatch)
        monkeypatch.setattr("saykey.desktop.linux.x11.clipboard.SAVING_S", 20)
        monkeypatch.setattr("saykey.desktop.linux.wayland.selection.SAVING_S", 20)
        monkeypatch.setattr("saykey.desktop.linux.wayland.wl_clipboard.TIMEOUT_S", 20)
        async with stage.opened() as backends:
            yield backends

    @pytest.mark.parametrize("app", ["terminal", "gtk"])
    async def test_phrases_arrive_exactly_and_in_order_by_every_method(self, stage, backends, app):
        field = stage.field(app)
        phrases = {"type": f" {MIXED}-k $(id) ", "paste": " Où ça ? 😀", "auto": f" {HAN}"}
        for method, text in phrases.items():
            await backends.typist.type_text(text, method, always)
        await field.shows("".join(phrases.values()))

    async def test_keys_are_pressed_after_the_text_before_them(self, stage, backends):
        field = stage.field("gtk")
        await backends.typist.type_text("déjà vu", "paste", always, chord("ctrl+v"))
        await backends.typist.press(chord("backspace"), 3, always)
        await backends.typist.press(chord("shift+enter"), 1, always)
        await field.shows("déjà\n")

    async def test_what_is_refused_sends_nothing(self, stage, backends):
        field = stage.field("terminal")
        refusals = [("secret\nline", always), ("secret" * 9000, always), ("secret", never)]
        for method in ("type", "paste"):
            for text, gate in refusals:
                with pytest.raises(TypingError) as refusal:
                    await backends.typist.type_text(text, method, gate)
                assert refusal.value.sent == 0
                assert "secret" not in str(refusal.value)
            await backends.typist.type_text("", method, always)
        await backends.typist.press(chord("z"), 1, always)
        await field.shows("z")

    async def test_no_key_goes_out_while_the_trays_menu_is_open(self, stage, backends):
        field, typist = stage.field("terminal"), backends.typist
        typist.note_tray_menu(True)
        typing = asyncio.create_task(typist.type_text("z", "type", always))
        done, _ = await asyncio.wait([typing], timeout=0.3)
        typist.note_tray_menu(False)
        await typing
        await field.shows("z")
        assert not done

    @pytest.mark.parametrize("by", ["text", "presses"])
    async def test_a_cancel_from_the_loop_stops_it_partway_with_an_exact_count(self, stage, backends, by):
        async def gate():
            if cancelled.is_set():
                await never()
            asyncio.get_running_loop().call_soon(cancelled.set)

        field, cancelled, typist = stage.field("terminal"), asyncio.Event(), backends.typist
        with pytest.raises(TypingError, match="stopped") as stop:
            await (
                typist.type_text(LONG, "type", gate)
                if by == "text"
                else typist.press(chord("x"), len(LONG), gate)
            )
        await typist.press(chord("z"), 1, always)
        # A paste is all or nothing.
        assert (by == "text" and stage.only_pastes) or 0 < stop.value.sent < len(LONG)
        await field.shows("x" * stop.value.sent + "z")

    @pytest.mark.parametrize("method", ["type", "paste"])
    async def test_a_hold_in_mid_text_keeps_the_rest_back_whatever_is_copied_meanwhile(
        self, stage, backends, method
    ):
        async def gate():
            asked.append(True)
            if len(asked) > 1:
                held.set()
                await released.wait()

        field, asked, held, released = stage.field("terminal"), [], asyncio.Event(), asyncio.Event()
        typing = asyncio.create_task(backends.typist.type_text(LONG, method, gate))
        await held.wait()
        await stage.copy(b"the user's", "UTF8_STRING")
        await stage.copy(b"the user's", "UTF8_STRING", "primary")
        await asyncio.sleep(HOLD_S)
        assert len(field.text) < len(LONG)
        released.set()
        await typing
        await field.shows(LONG)

    async def test_an_image_and_the_selection_come_back_after_two_pastes(self, stage, backends):
        field = stage.field("terminal")
        image = b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(100_000)
        await stage.copy(image, "image/png")
        await stage.copy(b"selected\n", "UTF8_STRING", "primary")
        await eventually(lambda: stage.copied("UTF8_STRING", "primary"), b"selected\n")
        await backends.typist.type_text("Un", "paste", always)
        await backends.typist.type_text(" été", "paste", always)
        await field.shows("Un été")
        # Not by watching: on GNOME each wl-paste takes the focus, which wl-copy needs to set the clipboard.
        await backends.typist.close()
        await eventually(lambda: stage.copied("image/png") == image, True)
        await eventually(lambda: stage.copied("UTF8_STRING", "primary"), b"selected\n")

    async def test_rich_text_comes_back_in_all_its_formats(self, stage, backends):
        if not stage.keeps_formats:
            pytest.xfail("wl-copy offers one format")
        stage.field("gtk")
        for keys in (*"bold", "ctrl+a", "ctrl+x"):
            await backends.typist.press(chord(keys), 1, always)
        await eventually(lambda: b"bold" in stage.copied(GTK_RICH_TEXT), True)
        rich = await asyncio.to_thread(stage.copied, GTK_RICH_TEXT)
        field = stage.field("terminal")
        await backends.typist.type_text("text", "paste", always)
        await field.shows("text")
        await eventually(lambda: stage.copied("UTF8_STRING").endswith(b"bold"), True)
        await eventually(lambda: stage.copied(GTK_RICH_TEXT), rich)

    @pytest.mark.parametrize("app", ["terminal", "gtk"])
    async def test_a_frozen_application_never_gets_the_old_clipboard(self, stage, backends, app, monkeypatch):
        for name in ("x11.clipboard.FETCH_S", "wayland.clipboard.FETCH_S", "wayland.clipboard.LENT_S"):
            monkeypatch.setattr(f"saykey.desktop.linux.{name}", 0.3)
        field = stage.field(app)
        await stage.copy(b"old\n", "UTF8_STRING")
        await stage.copy(b"old\n", "UTF8_STRING", "primary")
        await backends.typist.press(chord("a"), 1, always)
        await field.shows("a")
        with stopped(stage.pid_of(field.app)):
            for text in ("first", "second"):
                with suppress(TypingError):
                    await backends.typist.type_text(text, "paste", always)
                # As a clipboard manager does, or the user in another window.
                await asyncio.to_thread(stage.copied, "UTF8_STRING")
                await asyncio.sleep(3 * HOLD_S)
        await field.shows("afirst")
        await eventually(lambda: stage.copied("UTF8_STRING"), b"old\n")
        await backends.typist.press(chord("z"), 1, always)
        await field.shows("afirstz")

    async def test_a_stuck_application_gets_the_first_paste_and_no_other(self, stage, backends, monkeypatch):
        if not stage.keeps_formats:
            pytest.xfail("wl-copy can't tell of reads")
        for name in ("x11.clipboard.FETCH_S", "wayland.clipboard.FETCH_S", "wayland.clipboard.LENT_S"):
            monkeypatch.setattr(f"saykey.desktop.linux.{name}", 0.3)
        field = stage.field("gtk")
        await stage.copy(b"old", "UTF8_STRING")
        await backends.typist.press(chord("a"), 1, always)
        await field.shows("a")
        field.app.process.send_signal(signal.SIGUSR1)
        await eventually((mark := field.app._output.with_suffix(".stalled")).exists, True)
        try:
            for text in ("first", "second"):
                with pytest.raises(TypingError, match="has not taken the"):
                    await backends.typist.type_text(text, "paste", always)
            await stage.copy(b"selected elsewhere", "UTF8_STRING", "primary")
            await asyncio.sleep(3 * HOLD_S)
        finally:
            mark.unlink()
        await field.shows("afirst")

    async def test_clipboard_managers_are_told_to_skip_a_paste_and_an_empty_clipboard_is_empty_again(
        self, stage, backends
    ):
        if not stage.keeps_formats:
            pytest.xfail("wl-copy offers one format")
        field = stage.field("gtk")
        await backends.clipboard.copy("gone")
        await stage.empty()
        async with backends.clipboard.lending("text", chord("shift+insert")):
            assert await asyncio.to_thread(stage.copied, MANAGER_HINT) == b"secret"
        await backends.typist.type_text("text", "paste", always)
        await field.shows("text")
        await backends.typist.close()
        await eventually(lambda: stage.copied("text/plain;charset=utf-8"), b"")

    @pytest.mark.parametrize("copy", [b"newer", b"text"])
    async def test_what_is_copied_just_after_a_paste_stays_even_the_pasted_text(self, stage, backends, copy):
        field = stage.field("terminal")
        await backends.clipboard.copy("très vieux")
        await eventually(lambda: stage.copied("UTF8_STRING"), "très vieux".encode())
        await backends.typist.type_text("text", "paste", always)
        await field.shows("text")
        await backends.clipboard.settled()
        await stage.copy(copy, "UTF8_STRING")
        await eventually(lambda: stage.copied(MANAGER_HINT) == b"secret", False)
        await eventually(lambda: stage.copied("UTF8_STRING"), copy)
        await backends.typist.type_text(" more", "paste", always)
        await field.shows("text more")
        await backends.typist.close()
        await eventually(lambda: stage.copied("UTF8_STRING"), copy)
