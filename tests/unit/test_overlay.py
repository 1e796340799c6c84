"""What the strip shows, and how it is drawn, with this machine's real fonts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageChops

from saykey.desktop.screen import Monitor
from saykey.transcription.events import Final, Interim, Level
from saykey.ui.overlay.lettering import runs
from saykey.ui.overlay.presenter import Presenter
from saykey.ui.overlay.scene import FLAT, MAX_CHARACTERS, STEPS, Scene, View
from saykey.ui.overlay.strip import Strip

MONITOR = Monitor(0, 0, 1920, 1080, 1)


def view_after(*events):
    scene = Scene()
    scene.phase = "listening"
    for event in events:
        scene.hear(Final(event, "en", 0, 0) if isinstance(event, str) else event)
    return scene.view()


def drawn(final="", provisional=""):
    strip = Strip(MONITOR, is_wide=True)
    strip.draw(View("listening", final, provisional))
    return np.asarray(strip.picture)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([Interim("Send"), Interim("Send the")], ("", "Send the")),
        ([Interim("Sand it"), "Send it."], ("Send it.", "")),
        (["Send it.", "", "Now.", Interim("Then\ncall")], ("Send it. Now.", " Then call")),
        (["Send it.", Interim("Then"), Interim("")], ("Send it.", "")),
        (["你好。", "再见。", Interim("谢谢")], ("你好。再见。", "谢谢")),
        (["안녕", "친구"], ("안녕 친구", "")),
    ],
)
def test_finals_add_up_and_replace_the_provisional_words(events, expected):
    view = view_after(*events)
    assert (view.final, view.provisional) == expected


def test_only_the_newest_text_is_kept():
    view = view_after(*["Again and again."] * 100, "The end.", Interim("more " * 1000))
    assert view.final.endswith("again. The end.")
    assert len(view.final) == len(view.provisional) == MAX_CHARACTERS


def test_the_meter_moves_with_every_second_level_and_stays_flat_in_a_quiet_room():
    assert view_after(*[Level(0), Level(0.003)] * 20).bars == FLAT
    assert view_after(Level(1)).bars == FLAT
    *_, loud, soft = view_after(Level(1), Level(0), Level(0.05), Level(0.05)).bars
    assert 0 < soft < loud == STEPS


@pytest.mark.parametrize("letters", ["éèñçøłő", "ПриветЖ", "天气很好们", "ひらがなカ", "안녕하세요"])
def test_every_letter_has_a_glyph_and_not_the_empty_box(letters):
    shapes = {runs(letter, 15)[0].mask.tobytes() for letter in [*letters, "\U0010fffd"]}
    assert len(shapes) == len(letters) + 1


def test_latin_letters_keep_their_font_beside_chinese():
    assert [run.mask for run in runs("Saykey很好ok", 15)][::2] == [
        runs(t, 15)[0].mask for t in ("Saykey", "ok")
    ]


@pytest.mark.parametrize("filler", ["and so on ", "很好", "שלום עולם "])
def test_long_text_keeps_its_newest_words_in_view(filler):
    assert np.array_equal(drawn(filler[0], filler * 60), drawn(filler[1], filler * 60))
    assert not np.array_equal(drawn(filler * 60 + filler[0]), drawn(filler * 60 + filler[1]))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.text("aW é\u0301中ש\u200d<&\0", max_size=90), st.integers(0, STEPS)), max_size=4),
    st.sampled_from([1, 1.25, 1.5, 2]),
)
def test_the_screen_ends_up_with_the_whole_picture_though_it_is_sent_only_the_changes(steps, scale):
    monitor = MONITOR._replace(scale=scale)
    strip = Strip(monitor, is_wide=True)
    shown = strip.picture.copy()
    for text, level in steps:
        view = View("listening", text[:5], text[5:], (level,) * len(FLAT))
        if box := strip.draw(view):
            shown.paste(strip.picture.crop(box), box)
        fresh = Strip(monitor, is_wide=True)
        fresh.draw(view)
        assert ImageChops.difference(shown, fresh.picture).getbbox(alpha_only=False) is None


def test_a_hands_free_strip_says_how_to_finish_and_keeps_its_badge_beside_any_words():
    def in_grey(how_to_finish, *words):
        strip = Strip(MONITOR, True, how_to_finish)
        strip.draw(View("listening", *words))
        return np.asarray(strip.picture.convert("L"))

    assert not np.array_equal(in_grey("Tap F8 to finish"), in_grey("Tap F9 to finish"))
    text = "and so on " * 20
    badge, beside_words, held = (
        each[:, -100:] for each in (in_grey("Tap F9"), in_grey("Tap F9", text), in_grey("", text))
    )
    assert np.array_equal(badge, beside_words)
    assert (badge > 100).sum() > 3 * (held > 100).sum()


def test_nothing_is_drawn_while_nothing_changes_and_a_level_redraws_only_the_meter():
    class Screen:
        def active_monitor(self):
            return MONITOR

        def show(self, picture, left, top):
            widths.append(picture.width)

        def update(self, picture, changed):
            widths.append(changed[2] - changed[0])

    widths = []
    presenter = Presenter(Screen())
    for bars in (FLAT, FLAT, FLAT, (3,) * len(FLAT)):
        presenter.present(View("listening", "Hello.", bars=bars))
    whole, meter = widths
    assert meter < whole / 10
