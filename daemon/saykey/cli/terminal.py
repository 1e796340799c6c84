"""Shows notices and downloads in the terminal, for the commands that need no daemon."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from tqdm import tqdm

from saykey.cli.console import tell
from saykey.engines.interfaces import Kind
from saykey.events import Events, Notice
from saykey.models.add_ons import AddOns
from saykey.models.downloads import Downloads, Installed, Progress
from saykey.resources.hardware import Hardware, detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.schema import Settings


def terminal_events() -> Events:
    events = Events()
    events.subscribe(Notice, lambda notice: tell(notice.body))
    return events


def download_with_progress(name: str, kind: Kind | None = "recogniser") -> None:
    async def download() -> None:
        async with _shown_downloads() as downloads:
            await downloads.start(name, kind).task

    asyncio.run(download())


@asynccontextmanager
async def own_add_ons(settings: Settings, hardware: Hardware | None = None) -> AsyncIterator[AddOns]:
    """With resources of their own. The bars tell of their downloads, so no notice does."""
    hardware = hardware or detect_hardware("cpu")
    async with (
        own_resources(settings, hardware, terminal_events()) as resources,
        _shown_downloads() as downloads,
    ):
        yield AddOns(settings, resources, downloads, Events())


@asynccontextmanager
async def _shown_downloads() -> AsyncIterator[Downloads]:
    bars: dict[tuple[str, str], Any] = {}

    def close_bars(model: str) -> None:
        for (name, _), bar in bars.items():
            if name == model:
                bar.close()

    def show(progress: Progress) -> None:
        if (key := (progress.model, progress.stage)) not in bars:
            close_bars(progress.model)
            bars[key] = tqdm(
                desc=f"{progress.stage} {progress.model}", unit="B", unit_scale=True, mininterval=0.5
            )
        bars[key].total = progress.total or None
        bars[key].update(progress.done - bars[key].n)

    (events := Events()).subscribe(Progress, show)
    events.subscribe(Installed, lambda installed: close_bars(installed.model))
    downloads = Downloads(events)
    try:
        yield downloads
    finally:
        await downloads.close()
        for bar in bars.values():
            bar.close()
