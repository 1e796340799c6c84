"""The commands that ask the running daemon."""

import json
from contextlib import suppress
from typing import Any

import click

from saykey.cli.options import json_option, translate_to_option
from saykey.cli.waybar import follow_for_waybar, waybar_line
from saykey.control import client
from saykey.control.instance import stop_daemon
from saykey.control.quick import ACTIONS


@click.command()
@click.argument("action", type=click.Choice(ACTIONS))
@click.option("--language", help="The language of the dictation that this starts.")
@click.option("--task", type=click.Choice(("transcribe", "translate")), help="Its task.")
@translate_to_option
def record(action: str, language: str | None, task: str | None, translate_to: str | None) -> None:
    """Do what the hotkey does, for key bindings and pedals."""
    client.request(
        "record", action=action, language=language, task=task or "", translate_to=translate_to or ""
    )


@click.command()
@json_option
@click.option("--follow", is_flag=True, help="Print a line at every change.")
@click.option("--text", is_flag=True, help="With --follow, also print provisional and final text.")
@click.option("--waybar", is_flag=True, help="Print lines for a custom module of Waybar.")
def status(as_json: bool, follow: bool, text: bool, waybar: bool) -> None:
    """Show what the daemon is doing. Exits with 3 if none is running."""
    if text and not follow:
        raise click.UsageError("--text goes with --follow.")
    if waybar and follow:
        follow_for_waybar()
    elif waybar:
        click.echo(waybar_line(client.status()))
    elif follow:
        _follow(text, as_json)
    else:
        found = client.request("status")
        click.echo(json.dumps(found, ensure_ascii=False) if as_json else _report(found))


def _follow(text: bool, as_json: bool) -> None:
    shown = ""
    for event in client.follow(text):
        # Every change of power comes in a status too.
        if event["type"] in ("status", "interim", "final"):
            line = json.dumps(event, ensure_ascii=False) if as_json else _line(event)
            if line != shown or event["type"] == "final":
                click.echo(shown := line)


def _line(event: dict[str, Any]) -> str:
    if event["type"] == "status":
        return f"{event['state']}: {event['error'] or event['download'] or event['model']}"
    return f"{event['type']}: {event['text']}"


def _report(found: dict[str, Any]) -> str:
    language = found["language"]
    rows = {
        "state": found["state"] + (", screen locked" if found["locked"] else ""),
        "power": found["power"],
        "model": f"{found['model']} ({found['profile']}), since {found['profile_reason']}",
        "download": found["download"],
        "language": language if isinstance(language, str) else ", ".join(language),
        "translate to": found.get("translate_to"),
        "hotkey": found["hotkey"] or "none that Saykey can see",
        "slow phrases": found["slow_phrases"]
        and f"{found['slow_phrases']}; for the last, {found['slow_cause']}",
        "error": found["error"],
        "pid": found["pid"],
        "worker pid": found["worker_pid"],
    }
    return "\n".join(f"{name:<13}{value}" for name, value in rows.items() if value)


@click.command()
@click.option("--type", "retype", is_flag=True, help="Type it into the focused window instead.")
def last(retype: bool) -> None:
    """Print the last dictation, even one that was cancelled or could not be typed."""
    reply = client.request("last", timeout_s=None, type=retype)
    if not retype:
        click.echo(reply["text"])


@click.command()
def quit() -> None:
    """End the daemon, once what was said has been typed."""
    stop_daemon()


def _plain(name: str, summary: str) -> click.Command:
    return click.Command(name, callback=lambda: client.request(name, timeout_s=None), help=summary)


undo = _plain("undo", "Erase the last phrase typed, unless the window has changed or you have typed since.")
sleep = _plain("sleep", "Give the model's memory back now.")
wake = _plain("wake", "Load the model now.")
pause = _plain("pause", "Free the hotkey and sleep, until `saykey resume`.")
resume = _plain("resume", "Listen for the hotkey again.")


def tell_daemon_that_models_changed() -> None:
    with suppress(client.NoDaemon):
        client.request("refresh")
