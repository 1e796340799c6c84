"""The user's own command, which may rewrite each phrase."""

import os
import shlex
from pathlib import Path

from saykey.child import OutputTooLong, run_async
from saykey.errors import SaykeyError
from saykey.text.cleaning import printable

LONGEST_OUTPUT = 32 * 1024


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
