"""An Enter that the user presses while text is on its way."""

import asyncio

import pytest

from saykey.desktop.interfaces import KeyAction, KeyEvent, TypingError
from saykey.dictation.held_enter import PATIENCE_S, RELEASE_LAG_S
from saykey.engines.engine import Transcribe
from saykey.settings.hotkey import Hotkey
from tests.rig.pretend import CHAT, EDITOR, TERMINAL


def presses_enter(user, *modifiers):
    assert user.screen.holds_back_enter
    user.does(user.screen.on_key, KeyEvent(KeyAction.ENTER, user.now, chord=Hotkey("enter", modifiers)))


def speaks(user, text):
    user.holds_key()
    user.says(text)
    user.releases_key()


@pytest.mark.parametrize(("modifiers", "shown"), [((), "\n"), (("shift",), "⇧\n")])
def test_it_arrives_after_the_text(user, modifiers, shown):
    speaks(user, "See you then.")
    presses_enter(user, *modifiers)
    user.waits()
    assert (user.text, user.notices, user.screen.holds_back_enter) == (f"See you then.{shown}", [], False)


@pytest.mark.parametrize("types_while_held", [True, False])
def test_it_comes_between_two_dictations(user, types_while_held):
    user.screen.types_while_held = types_while_held
    speaks(user, "First.")
    presses_enter(user)
    user.holds_key()
    user.says("Second.")
    user.pauses(2 * PATIENCE_S)
    user.releases_key()
    user.waits()
    assert user.text == "First.\nSecond."


def test_it_does_not_wait_long_for_text_that_is_not_ready(user):
    user.voice.pass_s = 2 * PATIENCE_S
    speaks(user, "See you then.")
    presses_enter(user)
    user.pauses(PATIENCE_S + 0.2)
    assert user.text == "\n"


def test_it_never_splits_text_that_is_being_typed(user):
    user.screen.batch_s = PATIENCE_S / 2
    user.holds_key()
    user.says("One two three four five six.")
    user.pauses(1.2)
    user.says("Seven eight.")
    user.releases_key()
    presses_enter(user)
    user.waits()
    user.pauses(PATIENCE_S)
    assert user.text == "One two three four five six. Seven eight.\n"


def test_it_arrives_though_nothing_was_said(user):
    user.holds_key()
    with user.holding_up(frozen=False):
        user.releases_key()
        presses_enter(user)
    user.pauses(1)
    assert user.text == "\n"


def test_during_a_hold_only_the_first_is_held_back_and_briefly(user):
    user.holds_key()
    user.pauses(1)
    presses_enter(user)
    user.pauses(RELEASE_LAG_S + 0.1)
    assert (user.text, user.screen.holds_back_enter) == ("\n", False)
    user.says("Hello.")
    user.releases_key()
    assert user.screen.holds_back_enter


@pytest.mark.parametrize("types_while_held", [True, False])
def test_it_waits_for_a_release_that_comes_just_after_it(user, types_while_held):
    user.screen.types_while_held = types_while_held
    user.holds_key()
    user.says("See you then.")
    presses_enter(user)
    user.pauses(0.2)
    user.releases_key()
    user.waits()
    assert user.text == "See you then.\n"


def test_it_waits_for_a_binding_to_stop_the_recording(user):
    user.runs_record("start")
    user.says("See you then.")
    presses_enter(user)
    user.pauses(0.2)
    user.runs_record("stop")
    user.waits()
    assert user.text == "See you then.\n"


@pytest.mark.parametrize("sees_input", [True, False])
def test_in_another_window_it_does_not_wait(user, sees_input):
    user.screen.sees_other_input, user.voice.pass_s = sees_input, 1.5
    speaks(user, "See you then.")
    user.screen.window = TERMINAL
    presses_enter(user)
    user.pauses(0.1)
    assert (user.text, bool(user.told("Press it again"))) == (("\n", False) if sees_input else ("", True))
    assert not user.screen.holds_back_enter


def test_one_from_long_ago_is_not_pressed(user):
    user.holds_key()
    with user.holding_up(frozen=True):
        user.releases_key()
        presses_enter(user)
        user.screen.window = TERMINAL
        user.pauses(60)
    user.pauses(5)
    assert (user.screen.fields, len(user.told("Enter was not pressed"))) == ({}, 1)


def test_it_is_not_pressed_behind_keys_that_overtook_it(user):
    user.voice.pass_s = 1
    speaks(user, "See you then.")
    presses_enter(user)
    user.pauses(0.2)
    user.types("and")
    user.waits()
    assert "\n" not in user.text and user.told("Enter was not pressed")


def test_two_both_arrive(user):
    speaks(user, "See you then.")
    presses_enter(user)
    presses_enter(user)
    user.waits()
    assert user.text == "See you then.\n\n"


def test_it_takes_the_place_of_a_spoken_one(user):
    user.screen.window = CHAT
    user.holds_key()
    user.says("See you.")
    user.pauses(1.2)
    user.says("Press enter.")
    user.releases_key()
    presses_enter(user)
    user.waits()
    assert (user.text, user.notices) == ("See you.\n", [])


def test_a_spoken_enter_still_counts_if_the_real_one_went_first(user):
    user.screen.window, user.voice.pass_s = CHAT, 2 * PATIENCE_S
    user.holds_key()
    user.says("See you.")
    user.pauses(1.2)
    user.says("Press enter.")
    user.releases_key()
    presses_enter(user)
    user.waits()
    assert user.text == "\nSee you.\n"


def test_a_spoken_enter_is_dropped_if_the_real_one_has_sent_the_text(user):
    user.screen.window = CHAT
    user.workers.take(
        2 * PATIENCE_S, lambda order, said: isinstance(order, Transcribe) and "enter" in said.text
    )
    user.holds_key()
    user.says("See you.")
    user.pauses(1.2)
    user.says("Press enter.", bridge=". Press")
    user.releases_key()
    presses_enter(user)
    user.waits()
    assert user.text == "See you\n"


def gets_stuck(user, seconds):
    async def fail(*_):
        await asyncio.sleep(seconds)
        raise TypingError("The window has not taken the paste.")

    user.screen.type_text = fail


def test_text_that_failed_in_one_window_refuses_no_enter_in_another(user):
    gets_stuck(user, 3)
    speaks(user, "See you then.")
    user.pauses(1.5)
    user.screen.window = TERMINAL
    presses_enter(user)
    user.waits()
    user.pauses(0.5)
    assert user.text == "\n"


def test_only_a_dictation_begun_after_a_paste_was_given_up_risks_a_second(user):
    gets_stuck(user, 3)
    speaks(user, "First.")
    user.pauses(1)
    user.dictates("Second.")
    assert user.screen.fresh_starts == 1
    user.dictates("Third.")
    assert user.screen.fresh_starts == 2


@pytest.mark.parametrize("failing_s", [0, 1.5 * PATIENCE_S])
def test_it_does_not_send_a_message_whose_text_failed(user, failing_s):
    gets_stuck(user, failing_s)
    speaks(user, "See you then.")
    presses_enter(user)
    user.waits()
    assert user.text == "" and user.told("Enter was not pressed")


def test_it_never_goes_to_another_window(user):
    speaks(user, "See you then.")
    presses_enter(user)
    user.screen.window = CHAT
    user.waits()
    assert (user.text, user.screen.fields.get(EDITOR, "")) == ("", "")
    assert user.told("Enter was not pressed")


def test_escape_calls_it_off_with_the_text(user):
    speaks(user, "See you then.")
    presses_enter(user)
    user.escapes()
    user.waits()
    assert user.text == ""


@pytest.mark.parametrize(("action", "types_while_held"), [("toggle", True), ("start", False)])
def test_it_is_not_held_back_where_the_text_may_be_long_in_coming(user, action, types_while_held):
    user.screen.types_while_held = types_while_held
    user.runs_record(action)
    assert not user.screen.holds_back_enter


def test_it_leaves_the_spoken_enter_of_an_earlier_dictation_alone(user):
    user.screen.window, user.screen.types_while_held = CHAT, False
    user.holds_key()
    user.says("See you.")
    user.pauses(1.2)
    user.says("Press enter.")
    user.releases_key()
    speaks(user, "Second.")
    presses_enter(user)
    user.waits()
    assert user.text == "See you.\nSecond.\n"


def test_the_key_of_a_binding_does_not_call_it_off(user):
    user.voice.pass_s = 1
    user.runs_record("toggle")
    user.says("First.")
    user.runs_record("toggle")
    presses_enter(user)
    user.pauses(0.2)
    user.key(KeyAction.OTHER_INPUT)
    user.runs_record("toggle")
    user.pauses(3)
    assert user.text == "First.\n"


def test_typing_calls_it_off_even_just_before_a_binding(user):
    user.voice.pass_s = 1.5
    user.runs_record("toggle")
    user.says("First.")
    user.runs_record("toggle")
    presses_enter(user)
    user.pauses(0.2)
    user.types("and")
    user.runs_record("toggle")
    user.pauses(3)
    assert "\n" not in user.text and user.told("Enter was not pressed")
