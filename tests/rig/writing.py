"""The text rules with no audio: what a recogniser wrote goes in, and what would be typed comes out."""

import tomllib

import pytest

from saykey.settings.schema import Settings
from saykey.settings.values import SettingsReader
from saykey.text.draft import draft_of
from saykey.text.interpreting import Heard, Interpreter
from saykey.text.tokens import PAUSE


def settings_of(toml="", language="auto"):
    return SettingsReader().read({"language": language} | tomllib.loads(toml), Settings)


def dictated(heard, language="en", toml=""):
    """A ~ is a short pause. A | ends a phrase, and |+ does so where the sentence is heard to go on."""
    interpreter, utterances = Interpreter(settings_of(toml, language)), []
    for number, phrase in enumerate(heard.replace(" ~ ", PAUSE).split(" |")):
        text = phrase.removeprefix("+").strip()
        bridge = None if not number else f" {text.lower()}" if phrase.startswith("+") else f". {text}"
        utterances.append(interpreter.read(Heard(text, language[:2], bridge)))
    return draft_of(utterances).text


def cases(table):
    """A line is "heard => written", or words that stay. "[fr]" sets the language. ⏎ is a line break."""
    rows, language = [], "en"
    for line in filter(None, map(str.strip, table.splitlines())):
        if line.startswith("["):
            language = line.strip("[]")
        else:
            heard, _, written = line.partition(" =>")
            rows.append((language, heard, (written.strip() if "=>" in line else heard).replace("⏎", "\n")))
    return pytest.mark.parametrize(("language", "heard", "written"), rows, ids=[row[1] for row in rows])
