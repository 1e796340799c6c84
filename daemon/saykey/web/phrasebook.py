"""What can be said in a language, for the page. The phrases are those that the text rules use."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from saykey.settings.languages import language_label, user_languages
from saykey.settings.schema import Settings, SpokenWords
from saykey.text import spoken

# For each command: what is said after its phrase, and what it does.
_EDITS = {
    "scratch": ("", "Erases the last sentence."),
    "delete_word": ("", "Erases the last word."),
    "undo": ("", "Takes back the last command or phrase."),
    "correct": (" X {into} Y", "Changes the last X into Y."),
    "respell": (" K A T E", "Gives a recent word this spelling."),
    "spell": (" K A T E", "Writes the word that you spell."),
    "upper": ("", "Puts the last word in capitals."),
    "teach": ("", "Adds the word just corrected or spelled to your vocabulary."),
    "enter": ("", "Presses Enter. Say it last, as a sentence of its own."),
    "read": ("", "Reads the dictation aloud. Say it last, as a sentence of its own."),
    "stop": ("", "Ends the recording."),
}
_CASES = {
    "upper": (" …", "Writes the next word in capitals."),
    "upper_on": (" …", "Writes in capitals from here on."),
    "upper_off": ("", "Ends the capitals."),
    "lower": (" …", "Writes the next word in lower case."),
    "join": (" …", "Leaves out the space before the next word."),
    "snake": (" …", "Joins the next words as user_name."),
    "camel": (" …", "Joins the next words as userName."),
    "pascal": (" …", "Joins the next words as UserName."),
    "kebab": (" …", "Joins the next words as user-name."),
}
_BREAKS = {"\n": "Starts a new line.", "\n\n": "Starts a new paragraph."}
_MAX_CORRECTIONS = 4

Row = dict[str, Any]


def phrasebook(settings: Settings, code: str | None) -> dict[str, Any]:
    """For the user's first language, unless `code` names another."""
    code = code or user_languages(settings.language)[0]
    language = spoken.load(code, "", settings.spoken.get(code, SpokenWords()))
    commands, options = language.commands, settings.text
    into = commands.into[0] if commands.into else ""
    marks = [
        {"name": mark, "say": phrases, "writes": mark.strip(" ").replace("\n", "↵")}
        for mark, phrases in _by_meaning(commands.marks.phrases).items()
    ]
    breaks = _rows(commands.breaks.phrases, {name: ("", does) for name, does in _BREAKS.items()})
    literal = _rows(
        dict.fromkeys(sorted(commands.literal), "literal"),
        {"literal": (" …", "Writes the next command as words.")},
    )
    corrections = _rows(
        {f"X, {phrase}": "change" for phrase in [*language.tidying.corrections.phrases][:_MAX_CORRECTIONS]},
        {"change": (", Y", "Writes Y in place of X, as when you name the wrong day.")},
    )
    groups = [
        ("Punctuation", options.spoken_punctuation, marks),
        ("Lines", options.commands, breaks),
        ("Editing", options.commands, _rows(commands.edits.phrases, _EDITS, into)),
        ("Changing your mind", not options.verbatim, corrections),
        ("Capitals and spaces", options.commands, [*_rows(commands.cases.phrases, _CASES), *literal]),
    ]
    known = dict.fromkeys((*user_languages(settings.language), *spoken.languages(), *settings.spoken, code))
    return {
        "language": code,
        "languages": {each: language_label(each) for each in known},
        "groups": [
            {"title": title, "on": on, "rows": rows} for title, on, some in groups if (rows := [*some])
        ],
    }


def _rows(
    phrases: Mapping[str, str], commands: Mapping[str, tuple[str, str]], into: str = ""
) -> Iterator[Row]:
    by_meaning = _by_meaning(phrases)
    for name in sorted(by_meaning, key=list(commands).index):
        rest, does = commands[name]
        yield {
            "name": name,
            "say": [each + rest.format(into=into) for each in by_meaning[name]],
            "does": does,
        }


def _by_meaning(phrases: Mapping[str, str]) -> dict[str, list[str]]:
    """A phrase is listed once, though the data also has the ways in which a recogniser may spell it."""
    spellings: dict[str, dict[str, str]] = {}
    for phrase, meaning in phrases.items():
        if phrase.strip() and not (meaning in spellings and phrase[0].isdigit()):
            letters = re.sub(r"\W", "", unicodedata.normalize("NFD", phrase.casefold()))
            spellings.setdefault(meaning, {}).setdefault(letters, phrase)
    return {meaning: list(each.values()) for meaning, each in spellings.items()}
