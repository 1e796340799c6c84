"""Copies text on Windows and macOS."""

import asyncio

import pyperclip

from saykey.desktop.interfaces import DesktopError


class TextClipboard:
    async def copy(self, text: str) -> None:
        try:
            # It retries for half a second while another program has the clipboard open.
            await asyncio.to_thread(pyperclip.copy, text)
        except pyperclip.PyperclipException as error:
            raise DesktopError("Another program is holding the clipboard. Try again.") from error
