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
    waits = []
    for user.screen.read_s in (0.05, 1000):
        user.clicks_into("Done. ^")
        began = user.now
        user.dictates("We walked to the town and all the way back.")
        waits.append(user.now - began)
    assert user.text.endswith("way back.") and waits[1] < waits[0] + 0.5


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


@pytest.mark.parametrize("wait_s", [0, 0.1, 0.3, 2])
@pytest.mark.parametrize("read_s", [0.05, 0.8])
def test_a_password_field_is_known_however_it_is_reached_and_left(user, wait_s, read_s):
    shown = []
    for kind in (Interim, Final):
        user.events.subscribe(kind, lambda event: shown.append(event.text))
    user.clicks_into("^")
    user.screen.read_s = read_s
    user.runs_record("toggle")
    for kind, heard in (("text", "Anna."), ("password", "Open sesame now."), ("text", "Ten euros.")):
        user.clicks_into("^", kind)
        user.pauses(wait_s)
        user.says(heard)
        user.pauses(2.5)
    user.runs_record("stop")
    user.waits()
    assert user.text.startswith("€10") and user.kept() == ["Anna. €10."]
    assert "sesame" not in str(shown)


def test_a_password_field_that_stops_answering_is_still_one(user):
    user.clicks_into("^", "password")
    user.runs_record("toggle")
    user.says("Open sesame.")
    user.pauses(2.5)
    user.screen.read_s = 1000
    user.types("1")
    user.says("Ten euros.")
    user.runs_record("stop")
    user.waits()
    assert "ten euros" in user.text and user.kept() == []


@pytest.mark.parametrize("read_s", [0.05, 0.8])
@pytest.mark.parametrize(
    ("kinds", "kept"), [(("password", "text"), "Second."), (("text", "password"), "First.")]
)
def test_a_password_field_is_known_after_an_unseen_move(user, kinds, kept, read_s):
    user.screen.sees_other_input, user.screen.read_s, user.screen.kind = False, read_s, kinds[0]
    user.runs_record("toggle")
    for user.screen.kind, heard in zip(kinds, ("First.", "Second."), strict=True):
        user.says(heard)
        user.pauses(6)
    user.runs_record("stop")
    user.waits()
    assert (user.kept(), user.notices) == ([kept], [])


@pytest.mark.parametrize("kind", ["text", None])
def test_speech_after_leaving_a_password_field_is_ordinary(user, kind):
    user.screen.read_s = 0.5
    user.clicks_into("^", "password")
    user.runs_record("toggle")
    user.pauses(0.1)
    user.clicks_into("^", kind)
    user.pauses(0.1)
    user.says("It costs ten euros or so.")
    user.runs_record("stop")
    user.waits()
    assert user.kept() == [user.text] == ["It costs €10 or so."]


def test_a_reading_from_an_earlier_command_makes_nothing_private(user):
    user.screen.sees_other_input, user.screen.kind = False, "password"
    with pytest.raises(SaykeyError):
        user.asks(user.controller.undo)
    user.screen.kind = "text"
    user.presses_key()
    user.says("We walked to the town.")
    user.releases_key()
    user.waits()
    assert user.kept() == [user.text] == ["We walked to the town."]


@pytest.mark.parametrize("kind", ["text", None])
@pytest.mark.parametrize("read_s", [0, 0.05, 0.4, 0.8])
def test_a_password_is_not_typed_into_the_next_field(user, read_s, kind):
    user.screen.read_s = read_s
    user.clicks_into("^", "password")
    user.holds_key()
    user.says("Sesame.")
    user.releases_key()
    user.clicks_into("Note: ^", kind)
    user.waits()
    assert (user.text, user.kept()) == ("Note: ", []) and user.told("out of a password field")


def test_nothing_is_erased_if_the_field_took_only_part_of_the_text(user):
    user.clicks_into("Order 12345 for^")
    user.dictates("Anna and Tom Smith.")
    user.screen.fields[user.screen.window] = "Order 12345 for Anna"
    user.dictates("Scratch that.")
    assert user.text == "Order 12345 for Anna" and user.told("Nothing was erased")


def test_the_same_words_elsewhere_are_not_taken_for_saykeys(user):
    user.clicks_into("^")
    user.dictates("Thanks.")
    user.clicks_into("Many thanks.^")
    user.dictates("Scratch that.")
    assert user.text == "Many thanks."


@pytest.mark.parametrize(
    ("command", "expected"),
    [("Delete last word.", "One. Two is Three."), ("Question mark.", "One. Two is it? Three.")],
)
def test_a_command_in_a_gap_keeps_the_space(user, command, expected):
    user.clicks_into("One. ^Three.")
    user.dictates("Two is it.")
    user.dictates(command)
    assert user.text == expected


def test_a_request_that_begins_with_correct_is_typed(user):
    user.clicks_into("The dose is wrong. ^")
    user.dictates("Correct the dose to match the chart.")
    assert user.text == "The dose is wrong. Correct the dose to match the chart."
