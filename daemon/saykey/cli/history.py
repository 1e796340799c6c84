"""`saykey history`."""

import json
import time
from pathlib import Path

import click

from saykey.app.config import load_settings
from saykey.cli.options import config_option, json_option
from saykey.control import client
from saykey.dictation.history_file import HistoryFile, HistoryItem
from saykey.dictation.recovery import Recovery

_NOTHING_TYPED = "(nothing typed; see --said)"


@click.command()
@click.argument("words", nargs=-1)
@click.option("--search", default="", metavar="WORDS", help="Only those with all of these words.")
@click.option("--limit", type=click.IntRange(1, 1000), default=20, show_default=True)
@click.option("--said", is_flag=True, help="Print what was said, instead of what was typed.")
@click.option("--clear", is_flag=True, help="Forget them all, in memory and on disk.")
@config_option
@json_option
def history(
    words: tuple[str, ...],
    search: str,
    limit: int,
    said: bool,
    clear: bool,
    config_path: Path | None,
    as_json: bool,
) -> None:
    """Print recent dictations, the newest last; with WORDS, only those that have them all."""
    search = " ".join((search, *words)).strip()
    if clear and search:
        raise click.UsageError("--clear forgets everything, so it takes no words.")
    try:
        reply = client.request("history", search=search, limit=limit, clear=clear)
        items = [HistoryItem(**each) for each in reply["items"]]
    except client.NoDaemon:
        settings = load_settings(config_path)
        stored = HistoryFile(settings.history.keep_days)
        if not (settings.history.save or clear or stored.extent()[0]):
            raise
        if clear:
            stored.clear()
            for untyped in Recovery.left_behind(settings):
                untyped.discard()
        items = stored.search(search, limit)
    for item in reversed(items):
        stamp = time.strftime("%Y-%m-%d %H:%M", time.localtime(item.time))
        text = ((said and item.said) or item.text or _NOTHING_TYPED).replace("\n", " ⏎ ")
        click.echo(json.dumps(item._asdict(), ensure_ascii=False) if as_json else f"{stamp}  {text}")
