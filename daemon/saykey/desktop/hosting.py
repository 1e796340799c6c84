"""What differs between systems about being a long-running process: streams, main loop and signals."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any

if sys.platform == "darwin":
    from saykey.desktop.macos import main_thread
elif sys.platform == "win32":
    from saykey.desktop.windows import streams


def share_log_with_children() -> None:
    if sys.platform == "win32":
        streams.share_log_with_children()


def run_main(main: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "darwin":
        main_thread.run_beside_appkit(main)
    else:
        asyncio.run(main)


def on_quit_signal(callback: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    if sys.platform == "darwin":
        main_thread.on_quit_signal(callback)
    elif sys.platform == "win32":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(callback))
    else:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, callback)
