"""Makes one utterance of several, for a hook or a translator, which need whole texts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import cast

from saykey.text.draft import Draft, draft_of
from saykey.text.sentences import split_sentences
from saykey.text.utterance import CLOSING, Command, Text, Utterance


def as_one(utterances: Iterable[Utterance]) -> Utterance:
    """First the commands that edit earlier text, then all the text as one, then teach, enter and read."""
    draft, before, after, texts = Draft(), list[Command](), list[Command](), list[Text]()
    for utterance in utterances:
        steps = list(utterance.steps)
        while (
            steps and not (draft.text or utterance.revision) and _edits_earlier_text(steps[0], draft.can_undo)
        ):
            before.append(cast(Command, steps.pop(0)))
        draft.write(utterance if len(steps) == len(utterance.steps) else Utterance(tuple(steps)))
        texts += [step for step in steps if isinstance(step, Text)]
        after += [Command("teach", Text(""), draft.outcome.taught)] if draft.outcome.taught else []
    draft.close()
    first = next(iter(texts), Text(""))
    keep_case = frozenset[str]().union(*(each.keep_case for each in texts))
    is_snippet = first.is_snippet and len(texts) == 1
    whole = replace(
        first, text=draft.text, firm_ending=is_snippet, keep_case=keep_case, is_snippet=is_snippet, as_item=""
    )
    return Utterance((*before, *([whole] if whole.text else []), *after, *draft.closing))


def _edits_earlier_text(step: Text | Command, can_undo: bool) -> bool:
    """For a command that has nothing before it in its own dictation."""
    own = (*CLOSING, "spell", *(["undo"] if can_undo else []))
    return isinstance(step, Command) and step.name not in own


def language_of(utterances: Iterable[Utterance]) -> str:
    """That of their text, or else of their commands. Empty if they hold no words."""
    steps = [step for utterance in utterances for step in utterance.steps]
    texts = [step for step in steps if isinstance(step, Text)]
    said = [step.said for step in steps if isinstance(step, Command)]
    return next((each.language for each in (*texts, *said)), "")


def is_new_sentence(utterance: Utterance, earlier: Sequence[Utterance]) -> bool:
    """Whether it leaves the `earlier` ones as they are, and they end with a whole sentence."""
    language = language_of(earlier)
    if language and language_of([utterance]) not in ("", language):
        return True
    before = draft_of(earlier)
    *finished, _ = split_sentences(draft_of([*earlier, utterance]).text, language) or [""]
    return bool(before.text) and not before.closing and before.text in accumulate(finished)
