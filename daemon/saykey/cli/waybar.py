"""`saykey status --waybar`: lines for a custom module of Waybar."""

import html
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from saykey.control import client

_LABELS = {
    "sleep": "○ asleep",
    "loading": "◐ loading",
    "active": "● ready",
    "recording": "◉ recording",
    "paused": "⊘ paused",
    "error": "▲ error",
    "off": "× off",
}


def waybar_line(status: dict[str, Any] | None) -> str:
    state, notes = "off", ["Saykey is not running"]
    if status:
        state = status["state"]
        notes = [status["error"], status["download"], status["model"] and f"Model: {status['model']}"]
    # Waybar reads a tooltip as Pango markup.
    tooltip = html.escape("\n".join(filter(None, notes)), quote=False)
    line = {"text": _LABELS.get(state, state), "alt": state, "class": state, "tooltip": tooltip}
    return json.dumps(line, ensure_ascii=False)


def waybar_lines(follow: bool) -> Iterator[str]:
    """With no daemon the last line says so, and Waybar's restart-interval brings the next try."""
    with suppress(client.NoDaemon):
        if not follow:
            yield waybar_line(client.request("status"))
            return
        shown = ""
        for event in client.follow():
            if event["type"] == "status" and (line := waybar_line(event)) != shown:
                yield (shown := line)
    yield waybar_line(None)
