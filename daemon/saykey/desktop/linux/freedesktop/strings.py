"""Makes any text safe to send over the bus and to show."""

import re

MAX_CHARACTERS = 1000

# The bus hangs up on a NUL, a lone surrogate has no UTF-8, and markup parsers refuse control characters.
_UNSENDABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def sendable(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        text = text[: MAX_CHARACTERS - 1] + "…"
    return _UNSENDABLE.sub("\ufffd", text)


def escape_markup(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
