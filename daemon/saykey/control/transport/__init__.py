"""Accepts the connections of this user, and of nobody else, in this system's way."""

import sys

__all__ = ["listening"]

if sys.platform == "win32":
    from saykey.control.transport.windows import listening
else:
    from saykey.control.transport.unix import listening
