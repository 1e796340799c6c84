"""Runs a daemon without the desktop, and has one that only stands in give way to the real one."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from saykey.app.daemon import Daemon
from saykey.audio.device import InputDevice, MicrophoneError
from saykey.control.server import serving
from saykey.desktop.headless import NO_DESKTOP, no_desktop
from saykey.desktop.system import system
from saykey.resources.hardware import Hardware
from saykey.service.supervision import supervised
from saykey.settings.live import LiveConfig

log = logging.getLogger(__name__)


class _NoInput(InputDevice):
    def __init__(self) -> None:
        """PortAudio is not loaded."""

    def open(self, name: str, on_audio: Callable[[bytes], None], on_end: Callable[[], None]) -> str:
        raise MicrophoneError(NO_DESKTOP)

    def close(self) -> None: ...


async def run_headless(config: LiveConfig, hardware: Hardware, stand_in: bool) -> None:
    """A stand-in ends when its standard input closes, and so can't outlive the program that started it."""
    daemon = Daemon(config, no_desktop(), _NoInput(), hardware, on_desktop=False)
    loop = asyncio.get_running_loop()

    def wait_for_parent() -> None:
        while os.read(0, 1):
            pass
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(daemon.quitting.set)

    system.on_quit_signal(daemon.quitting.set)
    if stand_in:
        threading.Thread(target=wait_for_parent, daemon=True).start()
    async with supervised(), serving(daemon, stand_in), daemon.running():
        log.info("ready, without the desktop")
        await daemon.quitting.wait()
