"""The rules for the application that has focus."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec.structs import asdict

from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import AppRule
from saykey.text.prose import Place

# In a terminal, a line break runs whatever was dictated.
_TERMINALS = re.compile(
    r"term(?!ost)|tty\b|console|konsole|rxvt|^(foot|footclient|st|st-256color|tilix|tilda|guake|yakuake|kgx|ptyxis|sakura"
    r"|xshell|securecrt|wave|hyper|tabby|rio|warp(-\w+)?|contour|blackbox"
    r"|cmd|powershell(_ise)?|pwsh|conhost|conemu\w*|cascadia\w*)$"
)


def _names(app: str, program: str) -> set[str]:
    names = {app.casefold(), program.casefold().removesuffix(".exe")}
    # The last part of an id such as org.gnome.Ptyxis.
    return (names | {name.rpartition(".")[2] for name in names}) - {""}


def rule_for(app: str, program: str, rules: Sequence[AppRule], is_terminal: bool = False) -> AppRule:
    """The first matching rule to set a key decides it. `line_break` and `press_enter` always get a value."""
    names = _names(app, program)
    is_terminal = is_terminal or any(_TERMINALS.search(name) for name in names)
    line_break = Hotkey("enter") if names and not is_terminal else "none"
    chosen: dict[str, object] = {
        "match": (),
        "line_break": line_break,
        "style": "plain" if is_terminal else "",
    }
    for rule in reversed(rules):
        if any(
            fnmatchcase(name, wanted.casefold().removesuffix(".exe"))
            for name in names
            for wanted in rule.match
        ):
            chosen |= {key: value for key, value in asdict(rule).items() if value or value is False}
    may_press = chosen["line_break"] == Hotkey("enter") or (
        chosen["line_break"] != "none" and not is_terminal
    )
    chosen.setdefault("press_enter", may_press)
    return AppRule(**chosen)  # type: ignore[arg-type]


def place_under(rule: AppRule, after: str = "", is_password: bool = False) -> Place:
    return Place(is_password or rule.style == "plain", isinstance(rule.line_break, Hotkey), after)
