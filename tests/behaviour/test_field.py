"""Text fits what is around the caret, and a password stays private."""

import pytest

from saykey.errors import SaykeyError
from saykey.transcription.events import Final, Interim
from tests.rig.pretend import CHAT, recovery_files


@pytest.mark.parametrize(
    ("field", "heard", "expected"),
    [
        ("^", "we left.", "We left."),
        ("We walked ^", "To the station.", "We walked to the station."),
        ("It was^", "Small but clean.", "It was small but clean."),
        ("I met ^", "Sarah there.", "I met Sarah there."),
        ("I met Hope, and ^", "Hope left.", "I met Hope, and Hope left."),
        ("It is finished.^", "We should talk.", "It is finished. We should talk."),
        ("It is small^ but clean.", "And rather dear.", "It is small and rather dear but clean."),
        ("It is ^clean.", "Very.", "It is very clean."),
        ("It is small^.", "But clean.", "It is small but clean."),
        ("Meet on [Monday] at noon.", "Next Thursday.", "Meet on next Thursday at noon."),
        ("[Monday] is fine.", "Friday.", "Friday is fine."),
        ("One. [Two.] Three.", "Second.", "One. Second. Three."),
        ("One. ^Three.", "Second.", "One. Second. Three."),
        ("I met ^John.", "Anna and.", "I met Anna and John."),
        ("Dear Tom,\n^\nAnna", "thanks.", "Dear Tom,\nThanks.\nAnna"),
        ("It is cheap (^)", "For now.", "It is cheap (for now)"),
        ('She said "^', "Never.", 'She said "never.'),
        ("- ^", "buy milk.", "- Buy milk."),
        ("List:\n^", "Number one, buy milk.", "List:\n1. Buy milk."),
        ("We are ^", "Number one today.", "We are number one today."),
        ("Are you sure^", "Question mark.", "Are you sure?"),
        ("The web^", "No space site.", "The website."),
        ("Done. ^", "No caps iPad next.", "Done. ipad next."),
    ],
)
def test_text_fits_the_field(user, field, heard, expected):
    user.clicks_into(field)
    user.dictates(heard)
    assert (user.text, user.notices) == (expected, [])


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("It is over.", " We left."),
        ("Then ", "we left."),
        ("Then", " we left."),
        ("Hi\n", "We left."),
        ("r", "We left."),
    ],
)
def test_where_nothing_can_be_read_the_last_keys_give_a_guess(user, typed, expected):
    user.types(typed)
    user.dictates("We left.")
    assert user.text == typed + expected


def test_several_phrases_and_dictations_go_into_one_gap(user):
    user.clicks_into("It is ^clean.")
    user.dictates("Small.", " and|And.")
    user.dictates("Very.")
    assert user.text == "It is small and very clean."


def test_the_setting_turns_reading_off(user):
    user.configures("text.read_field = false")
    user.clicks_into("We walked ^")
    user.dictates("To town.")
    assert user.text == "We walked To town."


def test_a_frozen_application_adds_no_wait(user):
    user.clicks_into("We walked ^")
    user.screen.read_s, began = 1000, user.now
    user.dictates("To town.")
    assert user.text == "We walked To town." and user.now - began < 3


def test_a_reading_from_before_the_users_last_key_is_not_used(user):
    user.clicks_into("We walked ^")
    user.holds_key()
    user.says("To town and back again.")
    user.screen.read_s = 1000
    user.pauses(0.6)
    user.types("far. ")
    user.releases_key()
    user.waits()
    assert user.text == "We walked far. To town and back again."


def test_a_field_that_hides_what_is_typed_does_not_glue_phrases(user):
    user.clicks_into("^")
    read = user.screen.read
    user.screen.read = lambda window: read(CHAT)
    user.dictates("One.", "Two.")
    user.dictates("Three.")
    assert user.text == "One. Two. Three."


def test_what_is_read_is_kept_nowhere(user, caplog):
    user.clicks_into("Private matter ^")
    user.dictates("Goes on.")
    assert [(each.text, each.said) for each in user.history.recent()] == [("Goes on.", "Goes on.")]
    assert "Private" not in caplog.text


def test_a_password_is_typed_and_neither_shown_formatted_nor_kept(user, monkeypatch):
    monkeypatch.setattr("saykey.dictation.hook.run_hook", None)
    user.configures('history.save = true\ntext.hook = "mine"\ntext.replacements = { horse = "pony" }')
    shown = []
    for kind in (Interim, Final):
        user.events.subscribe(kind, shown.append)
    user.clicks_into("^", "password")
    user.holds_key()
    user.says("Um horse comma twenty two new line and more words.")
    assert not recovery_files()
    user.releases_key()
    user.waits()
    assert user.text == "um horse comma twenty two new line and more words"
    assert (shown, user.kept(), recovery_files(), user.notices) == ([], [], [], [])
    with pytest.raises(SaykeyError, match="Nothing has been dictated"):
        user.last()


def test_a_password_that_could_not_be_typed_is_not_kept_either(user):
    user.clicks_into("^", "password")
    user.holds_key()
    user.says("Open sesame.")
    user.locks()
    user.releases_key()
    user.waits()
    assert (user.text, user.kept(), recovery_files()) == ("", [], [])


def test_a_terminal_inside_an_editor_gets_the_plain_style_and_no_enter(user):
    user.clicks_into("$ ^", "terminal")
    user.dictates("Git status new line. Press enter.")
    assert user.text == "$ git status" and user.told("press_enter")


@pytest.mark.parametrize(("kind", "expected"), [("text", "One."), (None, "One. Two.")])
def test_where_typing_is_unseen_the_field_shows_that_erasing_is_safe(user, kind, expected):
    user.screen.sees_other_input, user.screen.kind = False, kind
    user.dictates("One.")
    user.dictates("Two.")
    user.dictates("Scratch that.")
    assert user.text == expected and bool(user.told("Nothing was erased")) == (not kind)


def test_and_that_it_is_not(user):
    user.screen.sees_other_input, user.screen.kind = False, "text"
    user.dictates("One.")
    user.screen.put(" Mine.")
    user.dictates("Scratch that.")
    with pytest.raises(SaykeyError):
        user.asks(user.controller.undo)
    assert user.text == "One. Mine." and user.told("has changed")


def test_nothing_is_erased_over_a_selection(user):
    user.clicks_into("^")
    user.dictates("One.")
    user.clicks_into("One.[ Mine.]")
    user.dictates("Scratch that.")
    assert user.text == "One. Mine." and user.told("Nothing was erased")
