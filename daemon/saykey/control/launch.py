"""Runs the daemon with its socket and its tray, until it is told to end."""

import asyncio
import logging
import os
import signal
from collections.abc import Mapping
from pathlib import Path

from saykey.app.config import LiveConfig
from saykey.app.daemon import Daemon
from saykey.app.menu import TrayMenu
from saykey.audio.input_device import InputDevice
from saykey.control.instance import only_instance
from saykey.control.server import serving
from saykey.desktop.backends import open_desktop
from saykey.desktop.interfaces import DesktopError
from saykey.resources.hardware import Hardware, detect_hardware

log = logging.getLogger(__name__)


def run_daemon(config_path: Path | None, flags: Mapping[str, object], tray: bool) -> None:
    config = LiveConfig(config_path, flags)
    _start_logging()
    with only_instance():
        asyncio.run(_run(config, detect_hardware(), tray))


def _start_logging() -> None:
    # A descriptor of its own, as number 2 is closed off at times to silence ALSA.
    stream = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    logging.basicConfig(stream=stream, level=logging.INFO, format=f"{stamp}%(message)s", datefmt="%X")
    logging.raiseExceptions = False  # The disk under the log may be full.


async def _run(config: LiveConfig, hardware: Hardware, tray: bool) -> None:
    display_lost = False

    def on_display_lost() -> None:
        nonlocal display_lost
        display_lost = True
        daemon.dictator.cancel_all()
        daemon.quitting.set()

    async with open_desktop(config.settings.desktop, on_display_lost) as desktop:
        daemon = Daemon(config, desktop, InputDevice(), hardware)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, daemon.quitting.set)
        async with serving(daemon), daemon.running():
            if tray:
                daemon.follow(TrayMenu(daemon).on_news)
            log.info("ready: the hotkey is %s", config.settings.hotkey.key)
            await daemon.quitting.wait()
            if display_lost:
                # Its audio stays in the spool for the next daemon, as its text would end with this one.
                await daemon.dictator.abort()
    if display_lost:
        raise DesktopError("The display closed. Start Saykey again from the desktop.")
