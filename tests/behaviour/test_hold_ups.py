"""The daemon is stopped or swapped out, and gets the keys late."""

import pytest

from tests.rig.pretend import CHAT

MISSED = "Some speech was missed"
HOLD_UPS = pytest.mark.parametrize("frozen", [True, False], ids=["process stopped", "loop blocked"])


def overhears(user):
    user.pauses(0.7)
    user.says("Overheard speech.")
    user.pauses(3)


@HOLD_UPS
def test_two_holds_that_were_missed_are_not_a_double_tap(user, frozen):
    with user.holding_up(frozen):
        for _ in range(2):
            user.holds_key()
            user.says("Never heard.")
            user.releases_key()
            user.pauses(1)
    overhears(user)
    assert (user.text, user.kept(), user.is_recorded) == ("", [], False)
    assert len(user.told(MISSED)) == 2


@pytest.mark.parametrize("keep_open", ["true", "false"])
@pytest.mark.parametrize("how", ["double tap", "toggle mode", "record toggle"])
def test_hands_free_does_not_begin_long_after_it_was_asked_for(user, how, keep_open):
    user.configures(f'audio.keep_open = {keep_open}\nhotkey.mode = "{"toggle" if "mode" in how else "hold"}"')
    user.pauses(1)
    with user.holding_up(frozen=False):
        if how == "record toggle":
            user.runs_record("toggle")
        else:
            for _ in range(1 + (how == "double tap")):
                user.taps_key()
        user.pauses(5)
        user.says("Overheard too.")
    overhears(user)
    assert (user.text, user.kept(), user.controller.recording) == ("", [], None)
    assert user.told(MISSED)


def test_the_press_that_was_meant_to_stop_a_missed_toggle_starts_nothing(user):
    user.configures('hotkey = { key = "f9", mode = "toggle" }')
    with user.holding_up(frozen=True):
        user.taps_key()
        user.pauses(5)
        user.taps_key()
    overhears(user)
    assert (user.text, user.is_recorded) == ("", False)


@pytest.mark.parametrize("key_delay_s", [0, 0.02], ids=["keys first", "audio first"])
def test_words_up_to_the_release_are_typed_and_none_after_it(user, key_delay_s):
    user.holds_key()
    user.says("Send")
    with user.holding_up(frozen=False, key_delay_s=key_delay_s):
        user.says("the report.")
        user.releases_key()
        overhears(user)
    user.waits()
    assert (user.text, user.notices) == ("Send the report.", [])


@pytest.mark.parametrize("released", [True, False])
def test_audio_that_was_lost_in_mid_hold_is_reported(user, released):
    user.holds_key()
    user.says("Send")
    with user.holding_up(frozen=True):
        user.says("the")
        if released:
            user.releases_key()
        user.pauses(1.5)
    user.pauses(0.5)
    user.releases_key()
    user.waits()
    assert user.text == "Send" and user.told(MISSED)


def test_a_key_that_is_still_down_records_from_then_on(user):
    with user.holding_up(frozen=True):
        user.holds_key()
        user.pauses(5)
    user.pauses(0.3)
    user.says("The rest.")
    user.releases_key()
    user.waits()
    assert user.text == "The rest." and user.told(MISSED)


def test_words_do_not_follow_a_focus_that_moved_after_they_were_said(user):
    user.holds_key()
    with user.holding_up(frozen=False):
        user.pauses(1)
        user.says("For the editor.")
        user.releases_key()
        user.pauses(1)
        user.screen.window = CHAT
    user.waits()
    assert (user.screen.fields, user.last()) == ({}, "For the editor.")


def test_a_microphone_that_is_kept_open_gives_nothing_from_before_the_hold_up(user):
    user.configures("audio.keep_open = true")
    user.pauses(1)
    user.says("Overheard.")
    with user.holding_up(frozen=True):
        user.pauses(60)
        user.holds_key()
    user.says("Hello.")
    user.releases_key()
    user.waits()
    assert user.text == "Hello."
