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
    "wheel": (KeyAction.IDLE_INPUT, "", None),
    "super+z": (KeyAction.IDLE_INPUT,),
    "lost": (KeyAction.LOST_SIGHT, "dictate"),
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
        ("ctrl_r", "hold", "down 0.4 wheel 2 up", "held finishing done"),
        ("ctrl_r", "hold", "down 0.1 wheel 2 up", "held finishing done"),
        ("ctrl_r", "hold", "down 0.1 wheel 0.3 wheel 0.3 up", "discarded"),
        ("ctrl_r", "hold", "down wheel up down wheel up", "discarded"),
        ("ctrl_r", "hold", "down 0.1 wheel 0.7 other 2 up", "discarded"),
        ("ctrl_r", "toggle", "down 0.1 wheel 2 up", "discarded"),
        ("super", "hold", "down 0.1 super+z 2 up", "discarded"),
        ("f9", "hold", "down lost up down up 9", "held discarded held hands_free"),
        ("f9", "hold", "down lost 3", "held finishing done"),
        ("f9", "hold", "down lost 1 down 9 esc", "held cancelled"),
        ("f9", "hold", "down lost 3 down 9 esc", "held finishing done held cancelled"),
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


def test_each_extra_hotkey_has_its_own_language_and_task(user):
    user.configures('hotkey.extra = [{ key = "f7", language = "fr" }, { key = "f8", task = "translate" }]')
    for name, expected in (("dictate fr", (("fr",), False)), ("translate", ((), True))):
        user.voice.questions.clear()
        user.holds_key(name)
        user.says("Bonjour.", language="fr")
        user.releases_key(name)
        user.waits()
        assert {(each.languages, each.translate) for each in user.voice.questions} == {expected}


@pytest.mark.parametrize(("key", "blank_keys"), [("alt_r", 1), ("super+space", 1), ("ctrl_r", 0)])
def test_a_hotkey_with_alt_or_super_is_never_a_lone_tap(user, key, blank_keys):
    user.configures(f'hotkey.key = "{key}"')
    user.presses_key()
    assert user.screen.blank_keys == blank_keys


def test_words_spoken_while_the_key_is_out_of_sight_are_typed(user):
    user.configures('hotkey.key = "f9"')
    user.presses_key()
    user.key(KeyAction.LOST_SIGHT, "dictate")
    user.pauses(1)
    user.says("Still here.")
    user.waits()
    assert (user.text, user.is_recorded) == ("Still here.", False)


@pytest.mark.parametrize("second", ["f8", "ctrl_r"])
def test_rolling_from_one_hotkey_to_another_gives_two_dictations(user, second):
    user.configures(f'hotkey.key = "f9"\nhotkey.extra = [{{ key = "{second}", language = "fr" }}]')
    user.holds_key()
    user.says("Hello.")
    user.presses_key("dictate fr")
    user.pauses(0.1)
    user.releases_key()
    user.pauses(0.3)
    user.says("Bonjour.", "fr")
    user.releases_key("dictate fr")
    user.waits()
    assert (user.text, user.voice.questions[-1].languages) == ("Hello. Bonjour.", ("fr",))


def test_a_toggle_whose_release_is_not_seen_still_types(user):
    user.screen.types_while_held = False
    user.configures('hotkey.key = "f9"\nhotkey.mode = "toggle"')
    user.presses_key()
    user.key(KeyAction.LOST_SIGHT, "dictate")
    user.says("Hello.")
    user.pauses(5)
    assert user.text == "Hello."


def test_brushing_a_second_hotkey_at_the_release_loses_no_word(user):
    user.configures('hotkey.key = "f9"\nhotkey.translate_key = "f8"')
    user.holds_key()
    user.says("One two")
    user.presses_key("translate")
    user.releases_key()
    user.says("three.")
    user.releases_key("translate")
    user.waits()
    assert user.text == "One two three."


def test_a_quick_change_of_hotkey_dictates_with_the_second(user):
    user.configures('hotkey.key = "f9"\nhotkey.translate_key = "f8"')
    user.presses_key()
    user.presses_key("translate")
    user.releases_key()
    user.says("One two three.")
    user.releases_key("translate")
    user.waits()
    assert user.text == "One two three." and user.voice.questions[-1].translate
