"""The daemon's life as a process: its log, its lock, its desktop, and its end."""

import asyncio
import logging
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from saykey.app.daemon import Role, running
from saykey.child import Parent
from saykey.control.instance import only_instance, taking_over
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.system import system
from saykey.errors import SaykeyError
from saykey.events import first_of, post_to
from saykey.models.names import parse_model
from saykey.resources.hardware import Hardware, detect_hardware
from saykey.service.background import log_to_file
from saykey.service.supervision import supervised
from saykey.settings.live import LiveConfig
from saykey.ui.advice import how_to_dictate

log = logging.getLogger(__name__)

_WAITING = "Saykey is waiting for a display. Log in to a desktop, or run `saykey` in one."


def run_on_desktop(
    config_path: Path | None, flags: Mapping[str, object], tray: bool, unattended: bool = False
) -> None:
    _start_logging()
    config = LiveConfig(config_path, flags, parse_model)
    hardware = detect_hardware(config.settings.engine.device)

    async def run() -> None:
        system.on_quit_signal((quitting := asyncio.Event()).set)
        async with supervised() as is_service:
            # To someone who started it by hand, an error is of more use than a wait.
            if (unattended or is_service) and not system.has_display():
                await _wait_for_display(config, hardware, quitting)
            if not quitting.is_set():
                with taking_over():
                    await _run_on_desktop(config, hardware, tray, quitting)

    system.run_main(run())


def run_without_desktop(config_path: Path | None, flags: Mapping[str, object], stand_in: bool) -> None:
    """A stand-in gives way to any other daemon, and can't outlive the program that started it."""
    _start_logging()
    config = LiveConfig(config_path, flags, parse_model)
    hardware = detect_hardware(config.settings.engine.device)
    parent = Parent() if stand_in else None

    async def run() -> None:
        system.on_quit_signal((quitting := asyncio.Event()).set)
        if parent:
            loop = asyncio.get_running_loop()
            parent.when_gone(lambda: post_to(loop, quitting.set))
        async with (
            supervised(),
            running(config, hardware, Role(quitting, giving_way=quitting if parent else None)),
        ):
            log.info("ready, without the desktop")
            await quitting.wait()

    with only_instance() if stand_in else taking_over():
        asyncio.run(run())


def _start_logging() -> None:
    if sys.stderr is None:  # pythonw.exe
        log_to_file()
    # For the log and for children: descriptor 2 itself is closed off at times, to silence ALSA.
    sys.stderr = os.fdopen(os.dup(2), "w", 1, encoding=sys.stderr.encoding, errors="backslashreplace")
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    logging.basicConfig(level=logging.INFO, format=f"{stamp}%(message)s", datefmt="%X")
    logging.raiseExceptions = False  # The disk under the log may be full.


async def _wait_for_display(config: LiveConfig, hardware: Hardware, quitting: asyncio.Event) -> None:
    """Meanwhile it answers `status` and `quit`, but keeps no other daemon from starting."""
    display, giving_way = asyncio.create_task(system.wait_for_display()), asyncio.Event()
    with suppress(SaykeyError), only_instance():
        async with running(config, hardware, Role(quitting, giving_way=giving_way, waiting=_WAITING)):
            await first_of(asyncio.shield(display), quitting.wait(), giving_way.wait())
    await first_of(display, quitting.wait())
    with suppress(SaykeyError):
        await config.reload()


async def _run_on_desktop(
    config: LiveConfig, hardware: Hardware, tray: bool, quitting: asyncio.Event
) -> None:
    display_lost = asyncio.Event()
    async with (
        system.backends().open_desktop(config.settings.desktop, display_lost.set) as desktop,
        running(config, hardware, Role(quitting, desktop, tray)) as controller,
    ):
        log.info("ready: %s", how_to_dictate(config.settings.hotkey, desktop))
        await first_of(quitting.wait(), display_lost.wait())
        if display_lost.is_set():
            await controller.close(patience_s=0)
            raise DesktopError("The display closed. Start Saykey again from the desktop.")
