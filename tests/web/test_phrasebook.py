import pytest

from saykey.text import spoken
from saykey.text.reading import Reader
from saykey.text.utterance import Command
from saykey.web.phrasebook import phrasebook
from saykey.web.preview import preview
from tests.rig.writing import settings_of


def rows(language, title, toml=""):
    groups = phrasebook(settings_of(toml, language), None)["groups"]
    return next(group["rows"] for group in groups if group["title"] == title)


@pytest.mark.parametrize("language", spoken.languages())
def test_every_command_of_the_rules_is_listed(language):
    commands = spoken.built_in(language).commands
    tables = {"Punctuation": commands.marks, "Lines": commands.breaks, "Editing": commands.edits}
    for title, table in (tables | {"Capitals and spaces": commands.cases}).items():
        assert {row["name"] for row in rows(language, title)} - {"literal"} == set(table.meanings)


@pytest.mark.parametrize("language", spoken.languages())
def test_each_listed_edit_is_obeyed_when_said_as_listed(language):
    reader = Reader(language, settings_of("", language))
    for row in rows(language, "Editing"):
        for phrase in row["say"]:
            said = phrase.replace("X", "Anna").replace("Y", "Maria")
            [step] = reader.dictation(f"{said}.").steps
            assert isinstance(step, Command) and step.name == row["name"], phrase


def test_commands_that_are_turned_off_are_marked():
    groups = phrasebook(settings_of("text.commands = false", "en"), None)["groups"]
    assert [group["title"] for group in groups if group["on"]] == ["Changing your mind"]


@pytest.mark.parametrize(
    ("typed", "app", "text", "note"),
    [
        ("One new line two.", "", "One\nTwo.", ""),
        ("List the files.\nPress enter.", "xterm", "list the files", "Enter is not pressed"),
        ("Send it.\nScratch that.\nKeep it.", "", "Keep it.", ""),
        ("Scratch that.", "", "", "found nothing"),
        ("Oui virgule merci.", "mail", "Oui, merci.", ""),
    ],
)
def test_a_typed_sentence_becomes_what_a_dictation_would(typed, app, text, note):
    result = preview(settings_of('apps = [{ match = "mail", language = "fr" }]', "en"), typed, None, app)
    assert result["text"] == text
    assert [note in each for each in result["notes"]] == ([True] if note else [])
