"""Downloads a model in a child process, which keeps the hub's libraries out of the daemon."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress

from saykey.engines.interfaces import ModelError
from saykey.errors import SaykeyError


async def fetch_in_child(name: str, on_progress: Callable[[str, int], None]) -> None:
    """Progress is a stage and a percentage."""
    command = (sys.executable, "-P", "-m", __name__, name)
    child = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    assert child.stdout
    problem = f'The download of "{name}" was interrupted. Run `saykey models download {name}`.'
    try:
        async for line in child.stdout:
            report = json.loads(line)
            if "error" in report:
                problem = report["error"]
            else:
                on_progress(report["stage"], report["percent"])
        if await child.wait():
            raise ModelError(problem)
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.terminate()
            await child.wait()


def _main(name: str) -> int:
    import signal

    from saykey.models.download import fetch_model

    # An exception, unlike the default, lets the download clear up after itself.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    shown: dict[str, object] = {}

    def report(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if (progress := {"stage": stage, "percent": 100 * done // max(total, 1)}) != shown:
            shown = progress
            print(json.dumps(progress), flush=True)

    try:
        fetch_model(name, report)
    except SaykeyError as error:
        print(json.dumps({"error": str(error)}))
        return 1
    except KeyboardInterrupt:
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1]))
