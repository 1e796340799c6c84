"""Lists the microphones in a child process: PortAudio can't look again while the daemon has one open."""

import asyncio
import json
import sys
from contextlib import suppress

from saykey.audio.device import DEFAULT, InputDevice, MicrophoneError, sound_server_sources
from saykey.errors import SaykeyError

_PATIENCE_S = 8


async def microphone_names() -> list[str]:
    """Values for audio.device, besides "default"."""
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    try:
        names: list[str] = json.loads((await asyncio.wait_for(child.communicate(), _PATIENCE_S))[0])
    except (TimeoutError, ValueError):
        raise MicrophoneError("The microphones could not be listed. Run `saykey doctor`.") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
    return names


if __name__ == "__main__":
    # Behind a sound server, what PortAudio lists is the same hardware again, and busy.
    found = list(sound_server_sources().values())
    with suppress(SaykeyError):
        found = found or list(InputDevice().inputs().values())
    print(json.dumps([name for name in dict.fromkeys(found) if name != DEFAULT]))
