"""Runs the daemon with its socket and its tray, until it is told to end."""

import logging
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from saykey.app.config import live_config
from saykey.app.daemon import Daemon
from saykey.app.headless import run_headless
from saykey.audio.device import InputDevice
from saykey.control.instance import only_instance, taking_over
from saykey.control.server import serving
from saykey.desktop.interfaces import DesktopError
from saykey.desktop.system import system
from saykey.resources.hardware import Hardware, detect_hardware
from saykey.service.background import log_to_file
from saykey.service.supervision import supervised
from saykey.settings.live import LiveConfig
from saykey.ui.menu import TrayMenu

log = logging.getLogger(__name__)


def run_daemon(
    config_path: Path | None, flags: Mapping[str, object], tray: bool, unattended: bool = False
) -> None:
    _start_logging()
    config = live_config(config_path, flags)
    system.run_main(_run_supervised(config, detect_hardware(), tray, unattended))


def run_without_desktop(config_path: Path | None, flags: Mapping[str, object], stand_in: bool) -> None:
    _start_logging()
    config = live_config(config_path, flags)
    with only_instance() if stand_in else taking_over():
        system.run_main(run_headless(config, detect_hardware(), stand_in))


def _start_logging() -> None:
    if sys.stderr is None:  # pythonw.exe
        log_to_file()
    # A descriptor of its own, as number 2 is closed off at times to silence ALSA.
    stream = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "
    logging.basicConfig(stream=stream, level=logging.INFO, format=f"{stamp}%(message)s", datefmt="%X")
    logging.raiseExceptions = False  # The disk under the log may be full.


async def _run_supervised(config: LiveConfig, hardware: Hardware, tray: bool, unattended: bool) -> None:
    async with supervised() as is_service:
        # To someone who started it by hand, an error is of more use than a wait.
        if unattended or is_service:
            await system.wait_for_display()
        # Only now, so that one which is still waiting keeps no other from starting.
        with taking_over():
            await _run(config, hardware, tray)


async def _run(config: LiveConfig, hardware: Hardware, tray: bool) -> None:
    display_lost = False

    def on_display_lost() -> None:
        nonlocal display_lost
        display_lost = True
        daemon.controller.cancel_all()
        daemon.quitting.set()

    async with system.open_desktop(config.settings.desktop, on_display_lost) as desktop:
        daemon = Daemon(config, desktop, InputDevice(), hardware)
        system.on_quit_signal(daemon.quitting.set)
        async with serving(daemon), daemon.running():
            if tray:
                daemon.follow(TrayMenu(daemon).on_news)
            log.info("ready: the hotkey is %s", config.settings.hotkey.key)
            await daemon.quitting.wait()
            if display_lost:
                # Its audio stays in the spool for the next daemon, as its text would end with this one.
                await daemon.controller.abort()
    if display_lost:
        raise DesktopError("The display closed. Start Saykey again from the desktop.")
