"""A hundred dictations on each desktop, compared character by character."""

import random
import re
import time
from contextlib import suppress

import pytest

from tests.desktop.contract.test_fields import opened
from tests.desktop.debian13.user import consenting_user
from tests.rig.daemon import AS_PROSE
from tests.rig.desktop import wait_until
from tests.rig.speech import TEXTS

EACH = 25
# From one release to the next press. The short ones make that press meet Saykey's own paste.
GAPS_S = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 1.0, 3.0)
# A pause this long ends even a recording whose release was unseen.
LONG_PAUSE_S = 2.5


@pytest.fixture(scope="module")
def user(compositor):
    # Unless it is a hotkey, GNOME gives the window the Shift+F9 that a press becomes during a paste.
    shifted = 'hotkey.translate_key = "shift+f9"\n' if compositor.name == "gnome" else ""
    user = consenting_user(compositor, AS_PROSE + shifted)
    yield user
    user.close()


@pytest.fixture(autouse=True)
def key_comes_up(user):
    """Or one missed press would fail every later test."""
    yield
    user.releases_key()


def dictate_many(user, field, seed):
    chance, expected, is_new = random.Random(seed), "", True
    for number, clip in enumerate(chance.choices(("report", "window", "morning", "thanks"), k=EACH)):
        first, rest = TEXTS[clip][0], re.escape(TEXTS[clip][1:-1])
        # After an unseen release the recording goes on, and the model decides what the pause was.
        expected += rf"\. {first}{rest}" if is_new else f"[.,]? (?i:{first}){rest}"
        user.dictates(0.2, clip)
        gap_s = GAPS_S[number % len(GAPS_S)] + chance.uniform(0, 0.05)
        press_at = time.monotonic() + gap_s
        if gap_s > LONG_PAUSE_S:
            user.saykey.wait_for(recording=False)
        # Wait for the release, or the next clip could begin before its press has arrived.
        with suppress(TimeoutError):
            user.saykey.wait_for(recording=False, timeout=1)
        time.sleep(max(0, press_at - time.monotonic()))
        is_new = not user.saykey.status()["recording"]
    user.waits_for_saykey()
    wait_until(
        # Parakeet itself spells it so now and then, if the recording starts shortly before the speech.
        lambda: re.fullmatch(rf"{expected}\.", f". {field.text}".replace("to day", "today")),
        lambda: f"{expected}\nin {field.text!r}\n{user.saykey.log}",
    )


@pytest.mark.timeout(600)
def test_into_a_terminal(compositor, user):
    dictate_many(user, compositor.open("terminal"), "terminal")


@pytest.mark.timeout(600)
@pytest.mark.parametrize("kind", ["gtk4", "qt6", "chromium"])
def test_into_an_editor(compositor, user, kind):
    with opened(compositor.desktop, kind, compositor) as editor:
        dictate_many(user, editor, kind)
