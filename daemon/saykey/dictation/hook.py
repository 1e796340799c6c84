"""The user's own command, which may rewrite each phrase, or a whole dictation."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

from saykey.child import OutputTooLong, run_async
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.settings.schema import TextSettings
from saykey.text.cleaning import printable
from saykey.text.draft import Draft
from saykey.text.utterance import Command, Text, Utterance

LONGEST_OUTPUT = 32 * 1024


def as_one(utterances: Iterable[Utterance]) -> Utterance:
    """A dictation as one text, between the commands that reach before it and those that reach beyond it."""
    draft, before, after, texts = Draft(), list[Command](), list[Command](), list[Text]()
    for utterance in utterances:
        steps = list(utterance.steps)
        while steps and not (draft.text or utterance.revision) and _reaches_back(steps[0], bool(texts)):
            before.append(cast(Command, steps.pop(0)))
        draft.write(utterance if len(steps) == len(utterance.steps) else Utterance(tuple(steps)))
        texts += [step for step in steps if isinstance(step, Text)]
        after += [Command("teach", Text(""), draft.outcome.taught)] if draft.outcome.taught else []
    draft.close()
    after += [Command("enter", draft.enter)] if draft.enter else []
    first, keep_case = (
        next(iter(texts), Text("")),
        frozenset[str]().union(*(each.keep_case for each in texts)),
    )
    is_snippet = first.is_snippet and len(texts) == 1
    whole = replace(
        first, text=draft.text, firm_ending=is_snippet, keep_case=keep_case, is_snippet=is_snippet, as_item=""
    )
    return Utterance((*before, *([whole] if whole.text else []), *after))


def _reaches_back(step: Text | Command, has_own_text: bool) -> bool:
    """For a command that has nothing before it in its own dictation."""
    own = ("enter", "stop", "spell", "undo") if has_own_text else ("enter", "stop", "spell")
    return isinstance(step, Command) and step.name not in own


async def through_hook(utterance: Utterance, options: TextSettings, events: Events) -> Utterance:
    """If the hook fails, the user is told and the utterance is unchanged."""
    steps = list(utterance.steps)
    for index, step in enumerate(steps):
        if isinstance(step, Text) and (text := step.text.strip("\n")).strip():
            try:
                rewritten = await run_hook(options.hook, text, options.hook_timeout_s)
            except SaykeyError as error:
                events.notify("The hook failed", f"{error} The original text is used.")
                return utterance
            steps[index] = replace(step, text=step.text.replace(text, rewritten, 1), as_item="")
    # The hook gets each phrase once, so none is revised.
    return Utterance(tuple(steps))


async def run_hook(command: str, text: str, timeout_s: float) -> str:
    """No shell is involved. What the command prints as errors is dropped, as it may quote the text."""
    try:
        program, *arguments = shlex.split(command.replace("\\", "/") if os.sep == "\\" else command)
        path = Path(program).expanduser()
        result = await run_async(
            path, *arguments, feed=text.encode(), timeout_s=timeout_s, most_bytes=LONGEST_OUTPUT
        )
    except TimeoutError:
        raise SaykeyError(f"It took more than {timeout_s:g} s (text.hook_timeout_s).") from None
    except OutputTooLong:
        raise SaykeyError(f"It printed more than {LONGEST_OUTPUT} bytes.") from None
    except (OSError, ValueError, RuntimeError) as error:  # The last is for a ~user who does not exist.
        raise SaykeyError(f"It could not be started ({getattr(error, 'strerror', error)}).") from error
    if result.status:
        raise SaykeyError(f"It exited with {result.status}.")
    try:
        output = result.output.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SaykeyError("What it printed is not UTF-8.") from None
    if not (lines := "\n".join(map(printable, output.strip().splitlines()))):
        raise SaykeyError("It printed nothing.")
    return lines
