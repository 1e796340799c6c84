"""What a typed sentence would become if it had been dictated, under the user's rules."""

from typing import Any

from saykey.errors import SaykeyError
from saykey.settings.languages import user_languages
from saykey.settings.schema import HotkeyRule, Settings
from saykey.text.apps import place_under, rule_for
from saykey.text.cleaning import printable
from saykey.text.draft import Draft
from saykey.text.interpreting import Heard, Interpreter

LONGEST = 2000
# Saykey breaks no line in a window that it can't name.
_ORDINARY_APP = "an ordinary editor"


def preview(settings: Settings, text: str, language: str | None, app: str) -> dict[str, Any]:
    """Each line is a phrase. `notes` tell of what would happen besides the text."""
    if len(text) > LONGEST:
        raise SaykeyError(f"Try {LONGEST:,} characters at most.")
    rule = rule_for(app.strip() or _ORDINARY_APP, "", settings.apps)
    settings = settings.under(HotkeyRule(settings.hotkey.key), rule)
    language = language or user_languages(settings.language)[0]
    interpreter, notes = Interpreter(settings), []
    draft = Draft(place=place_under(rule))
    for line in filter(str.strip, map(printable, text.splitlines())):
        draft.write(utterance := interpreter.read(Heard(line.strip(), language)))
        if draft.outcome.refused:
            notes.append("A command found nothing to change.")
        if draft.outcome.taught:
            notes.append(f"“{draft.outcome.taught}” would be added to your vocabulary.")
        if utterance.stops:
            notes.append("The recording would end there.")
            break
    draft.close()
    if draft.enter:
        notes.append(
            "Enter would be pressed." if rule.press_enter else "Enter is not pressed in this application."
        )
    if draft.reads:
        notes.append("It would be read aloud.")
    if settings.translation.to != "none" or settings.task == "translate":
        notes.append("A dictation would be translated too.")
    if settings.text.hook:
        notes.append("A dictation would go through your hook too.")
    return {"text": draft.text, "notes": notes}
