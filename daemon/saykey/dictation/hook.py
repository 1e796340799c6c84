"""The user's own command, which may rewrite each phrase."""

import asyncio
import os
import shlex
import signal
from contextlib import suppress
from pathlib import Path

from saykey.errors import SaykeyError
from saykey.text.cleaning import printable

LONGEST_OUTPUT = 32 * 1024


async def run_hook(command: str, text: str, timeout_s: float) -> str:
    """No shell is involved. What the command prints as errors is dropped, as it may quote the text."""
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    try:
        program, *arguments = shlex.split(command.replace("\\", "/") if os.sep == "\\" else command)
        child = await asyncio.create_subprocess_exec(
            Path(program).expanduser(),
            *arguments,
            stdin=pipe,
            stdout=pipe,
            stderr=nowhere,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise SaykeyError(f"It could not be started ({getattr(error, 'strerror', error)}).") from error
    try:
        async with asyncio.timeout(timeout_s):
            output = await _exchange(child, text)
    except TimeoutError:
        raise SaykeyError(f"It took more than {timeout_s:g} s (text.hook_timeout_s).") from None
    finally:
        if child.returncode is None:
            _kill_with_children(child)
            with suppress(TimeoutError):
                await asyncio.wait_for(child.communicate(), 1)
    if not (lines := "\n".join(map(printable, output.strip().splitlines()))):
        raise SaykeyError("It printed nothing.")
    return lines


async def _exchange(child: asyncio.subprocess.Process, text: str) -> str:
    assert child.stdin and child.stdout
    child.stdin.write(text.encode())
    child.stdin.close()
    try:
        await child.stdout.readexactly(LONGEST_OUTPUT + 1)
    except asyncio.IncompleteReadError as end:
        if await child.wait():
            raise SaykeyError(f"It exited with {child.returncode}.") from None
        try:
            return end.partial.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise SaykeyError("What it printed is not UTF-8.") from None
    raise SaykeyError(f"It printed more than {LONGEST_OUTPUT} bytes.")


def _kill_with_children(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        if kill_group := getattr(os, "killpg", None):
            kill_group(child.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        else:
            child.kill()
