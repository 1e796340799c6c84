"""A worker of a command's own, for the commands that need no daemon."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import click

from saykey.resources.client import Worker, Workers
from saykey.resources.hardware import Hardware
from saykey.resources.limits import apply_limits
from saykey.resources.scheduler import Resources
from saykey.settings.schema import NEVER, Settings, SleepSettings


@asynccontextmanager
async def own_worker(settings: Settings, hardware: Hardware) -> AsyncIterator[Resources[Worker]]:
    def limit(pid: int) -> None:
        apply_limits(pid, settings.limits, hardware)

    workers = Workers(lambda notice: click.echo(f"saykey: {notice}", err=True), limit)
    resources = Resources(workers.start, SleepSettings(NEVER, NEVER))
    resources.memory_budget_mb = 0
    try:
        yield resources
    finally:
        await resources.shut_down()
