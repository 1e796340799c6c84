"""Reads the focused field in a thread, on systems whose accessibility calls block."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from saykey.desktop.interfaces import FIELD_TIMEOUT_S, Field, Fields, Window
from saykey.events import log_bug, within


class ThreadedFields(Fields):
    """`read_field` always runs in the same thread, which starts with the first read."""

    def __init__(self, read_field: Callable[[Window], Field | None]) -> None:
        self._read_field = read_field
        self._thread = ThreadPoolExecutor(1, "fields")
        self._is_enabled = False

    def set_enabled(self, enabled: bool) -> None:
        self._is_enabled = enabled

    async def read(self, window: Window | None) -> Field | None:
        if not (self._is_enabled and window):
            return None
        try:
            return await within(
                FIELD_TIMEOUT_S, asyncio.wrap_future(self._thread.submit(self._read_field, window))
            )
        except Exception as error:
            log_bug(error)
            return None

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
