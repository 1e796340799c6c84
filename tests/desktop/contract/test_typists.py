"""What every typist promises, checked in real applications."""

import random

import pytest

from saykey.desktop.interfaces import TypingError
from tests.desktop.contract.stages import move_into, sway_stage, x11_stage
from tests.desktop.x11.support import HAN, MIXED, always, chord, eventually

STAGES = {"x11": x11_stage, "virtual keyboard": sway_stage, "portal": lambda: sway_stage("portal")}


@pytest.fixture(scope="module", params=STAGES)
def stage(request):
    with STAGES[request.param]() as stage:
        yield stage


class TestTypist:
    @pytest.fixture
    async def backends(self, stage, monkeypatch):
        move_into(stage.desktop, monkeypatch)
        monkeypatch.setattr("saykey.desktop.linux.x11.clipboard.SNAPSHOT_S", 20)
        monkeypatch.setattr("saykey.desktop.linux.wayland.selection.TIMEOUT_S", 20)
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
        await backends.typist.press(chord("backspace"), 3)
        await backends.typist.press(chord("shift+enter"))
        await field.shows("déjà\n")

    async def test_what_is_refused_sends_nothing(self, stage, backends):
        field = stage.field("terminal")
        refusals = [("secret\nline", always), ("secret" * 9000, always), ("secret", lambda: False)]
        for method in ("type", "paste"):
            for text, may_continue in refusals:
                with pytest.raises(TypingError) as refusal:
                    await backends.typist.type_text(text, method, may_continue)
                assert refusal.value.sent == 0
                assert "secret" not in str(refusal.value)
            await backends.typist.type_text("", method, always)
        await backends.typist.press(chord("z"))
        await field.shows("z")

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

    async def test_what_is_copied_just_after_a_paste_stays(self, stage, backends):
        field = stage.field("terminal")
        await backends.clipboard.copy("très vieux")
        await eventually(lambda: stage.copied("UTF8_STRING"), "très vieux".encode())
        await backends.typist.type_text("text", "paste", always)
        await field.shows("text")
        await stage.copy(b"newer", "UTF8_STRING")
        await eventually(lambda: stage.copied("UTF8_STRING"), b"newer")
        await backends.typist.close()
        await eventually(lambda: stage.copied("UTF8_STRING"), b"newer")
