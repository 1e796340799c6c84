"""What a phrase asks for: text to write, and commands."""

from dataclasses import dataclass
from typing import Literal

CommandName = Literal[
    "scratch", "undo", "delete_word", "spell", "respell", "correct", "upper", "teach", "enter", "read", "stop"
]
# These are commands only at the end of what is said.
CLOSING = ("enter", "read", "stop")


@dataclass(frozen=True)
class Text:
    # It may hold line breaks.
    text: str
    language: str = ""
    # How the recogniser carried on from the previous phrase's last word, if it was asked.
    bridge: str | None = None
    # Its closing mark was spoken, so it is not the recogniser's guess.
    firm_ending: bool = False
    # Words whose case is the user's own.
    keep_case: frozenset[str] = frozenset()
    # No space comes before it.
    joined: bool = False
    # It is typed exactly, whatever the style.
    is_snippet: bool = False
    # What to write instead at the start of a line, where "number one" begins a list.
    as_item: str = ""


@dataclass(frozen=True)
class Command:
    name: CommandName
    # Its own words, in case it turns out to be no command.
    said: Text
    # For "spell", the word. For "correct", each way to read what is wrong and what is right.
    word: str = ""
    changes: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Utterance:
    steps: tuple[Text | Command, ...]
    # The text before a change of mind was applied, which "undo that" brings back.
    unrepaired: Text | None = None
    # A pause can split a number, an address or a command. Then `revision` is this phrase read together
    # with those in `revises`, and takes their place if they can still be erased.
    revision: "Utterance | None" = None
    revises: tuple["Utterance", ...] = ()

    @property
    def has_text(self) -> bool:
        return any(isinstance(step, Text) for step in self.steps)

    @property
    def stops(self) -> bool:
        steps = (self.revision or self).steps
        return any(isinstance(step, Command) and step.name == "stop" for step in steps)
