"""Holds, taps, double taps and shortcuts."""

import itertools
from unittest import mock

import pytest

from saykey.desktop.interfaces import KeyAction, KeyEvent
from saykey.dictation.dictation import Dictation

KEYS = {
    "down": (KeyAction.PRESSED, "dictate"),
    "up": (KeyAction.RELEASED, "dictate"),
    "DOWN": (KeyAction.PRESSED, "translate"),
    "UP": (KeyAction.RELEASED, "translate"),
    "esc": (KeyAction.ESCAPE,),
    "other": (KeyAction.OTHER_INPUT,),
    "wheel": (KeyAction.IDLE_INPUT,),
}


def states_after(user, script):
    with mock.patch.object(Dictation, "_become", autospec=True, side_effect=Dictation._become) as become:
        for step in script.split():
            user.key(*KEYS[step]) if step in KEYS else user.pauses(float(step))
        user.pauses(1)
    states = [call.args[1] for call in become.call_args_list]
    return " ".join(state.name.lower() for state, _ in itertools.groupby(states))


@pytest.mark.parametrize(
    ("key", "mode", "script", "expected"),
    [
        ("ctrl_r", "hold", "down 2 up", "held finishing done"),
        ("ctrl_r", "hold", "down 0.1 up", "discarded"),
        ("ctrl_r", "hold", "down 0.1 other 1 up", "discarded"),
        ("ctrl_r", "hold", "down 0.4 wheel 1 up", "held discarded"),
        ("ctrl_r", "hold", "down 0.6 other 1 up", "held finishing done"),
        ("ctrl_r", "hold", "down 1 esc 1 up", "held cancelled"),
        ("ctrl_r", "hold", "down 0.1 up 0.1 down 0.1 up 9", "discarded hands_free"),
        ("ctrl_r", "hold", "down up down up 9 down other up", "discarded hands_free"),
        ("ctrl_r", "hold", "down up down up 9 down 0.1 up", "discarded hands_free finishing done"),
        ("ctrl_r", "hold", "down up down up 61", "discarded hands_free finishing done"),
        ("ctrl_r", "hold", "down 0.1 up 0.5 down 0.1 up", "discarded"),
        ("ctrl_r", "hold", "down other up down other up", "discarded"),
        ("ctrl_r", "hold", "down 0.1 up 0.1 down 2 up", "discarded held finishing done"),
        ("ctrl_r", "toggle", "down 0.1 up 5 down 0.1 up", "hands_free finishing done"),
        ("ctrl_r", "toggle", "down 0.1 other up", "discarded"),
        ("f9", "hold", "down 0.1 other 1 up", "held finishing done"),
        ("f9", "toggle", "down up 5 down", "hands_free finishing done"),
    ],
)
def test_gestures(user, key, mode, script, expected):
    user.configures(f'hotkey = {{ key = "{key}", mode = "{mode}" }}')
    assert states_after(user, script) == expected
    assert user.is_recorded == expected.endswith("hands_free")


def test_a_double_tap_counts_when_its_times_are_slightly_out_of_order(user):
    """Each event's time is converted from the system's clock by itself, with its own error."""
    user.taps_key()
    user.does(user.screen.on_key, KeyEvent(KeyAction.PRESSED, user.now - 0.001, "dictate"))
    assert states_after(user, "0.1 up").endswith("hands_free")


@pytest.mark.parametrize(
    ("second", "script", "expected"),
    [
        ("ctrl_r+t", "down 0.1 DOWN 2 UP up", "discarded held finishing done"),
        ("f10", "down 1 DOWN UP", "held finishing done"),
        ("alt_r", "down 1 DOWN other UP 1 up", "held finishing done"),
        ("alt_r", "down up DOWN UP", "discarded"),
    ],
)
def test_two_hotkeys(user, second, script, expected):
    user.configures(f'hotkey.translate_key = "{second}"')
    assert states_after(user, script) == expected


def test_a_shortcut_wakes_nothing_and_shows_nothing(user):
    user.presses_key()
    assert not user.controller.busy
    user.types("c")
    user.says("Overheard.")
    user.releases_key()
    user.pauses(1)
    assert (user.text, user.workers.started, user.notices, user.kept()) == ("c", [], [], [])


def test_escape_is_kept_from_the_application_only_during_a_hold(user):
    user.holds_key()
    assert user.screen.swallows_escape
    user.releases_key()
    assert not user.screen.swallows_escape


def test_the_second_hotkey_translates(user):
    user.configures('hotkey.translate_key = "f10"')
    user.holds_key("translate")
    user.says("Hello.", language="fr")
    user.releases_key("translate")
    user.waits()
    assert user.text == "Hello." and all(question.translate for question in user.voice.questions)
