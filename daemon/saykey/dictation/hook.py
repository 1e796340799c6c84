"""The user's own command, which may rewrite each phrase, or a whole dictation."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from saykey.child import OutputTooLong, run_async
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.settings.schema import TextSettings
from saykey.text.cleaning import printable
from saykey.text.utterance import Text, Utterance

LONGEST_OUTPUT = 32 * 1024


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
            path, *arguments, feed=text.encode(), timeout_s=timeout_s, max_bytes=LONGEST_OUTPUT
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
