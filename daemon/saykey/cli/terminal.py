"""Shows notices and downloads in the terminal, for the commands that need no daemon."""

import asyncio
from typing import Any

import click
from tqdm import tqdm

from saykey.engines.interfaces import Kind
from saykey.events import Events, Notice
from saykey.models.downloads import Downloads, Progress


def terminal_events() -> Events:
    events = Events()
    events.subscribe(Notice, lambda notice: click.echo(f"saykey: {notice.body}", err=True))
    return events


def download_with_progress(name: str, kind: Kind | None = "recogniser") -> None:
    bars: dict[str, Any] = {}

    def show(progress: Progress) -> None:
        if (stage := progress.stage) not in bars:
            for finished in bars.values():
                finished.close()
            bars[stage] = tqdm(desc=f"{stage} {name}", unit="B", unit_scale=True, mininterval=0.5)
        bars[stage].total = progress.total or None
        bars[stage].update(progress.done - bars[stage].n)

    async def download() -> None:
        (events := terminal_events()).subscribe(Progress, show)
        await Downloads(events).start(name, kind).task

    try:
        asyncio.run(download())
    finally:
        for bar in bars.values():
            bar.close()
