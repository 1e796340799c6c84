"""The control channel, which only this user can reach, in this system's way.

`saykey record` imports this package, so what only the daemon needs is imported late.
"""

import sys

if sys.platform == "win32":
    from saykey.control.transport.windows import NamedPipe as Transport
elif sys.platform == "darwin":
    from saykey.control.transport.unix import MacSocket as Transport
else:
    from saykey.control.transport.unix import LinuxSocket as Transport

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import StreamReader, StreamWriter
    from collections.abc import Awaitable, Callable

    Welcome = Callable[[StreamReader, StreamWriter], Awaitable[None]]

transport = Transport()
