"""The lines of `saykey status --waybar`."""

import html
import json
from contextlib import suppress
from itertools import groupby
from typing import Any

import click

from saykey.control import client

_LABELS = {
    "sleep": "○ ready",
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


def follow_for_waybar() -> None:
    """With no daemon the last line says so, and Waybar's restart-interval brings the next try."""
    with suppress(client.NoDaemon):
        for line, _ in groupby(waybar_line(event) for event in client.follow() if event["type"] == "status"):
            click.echo(line)
    click.echo(waybar_line(None))
