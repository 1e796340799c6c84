"""Notices, in a banner of Saykey's own.

Notification Center needs a further permission, and drops what osascript sends without ever asking for it.
"""

import asyncio
from typing import Any

import AppKit

from saykey.desktop.macos import main_thread
from saykey.desktop.macos.panel import floating_panel

SHOWN_S = 10.0
LONGEST_TEXT = 500
MAX_AT_ONCE = 4
_WIDTH, _MARGIN = 340, 14


class MacNotifier:
    def __init__(self) -> None:
        # The oldest first, each with the timer that takes it away.
        self._shown: dict[str, asyncio.TimerHandle] = {}
        self._panel: Any = None
        self._label: Any = None

    def notify(self, summary: str, body: str = "") -> None:
        text = f"{summary}\n{body}".strip()[:LONGEST_TEXT]
        if timer := self._shown.pop(text, None):
            timer.cancel()
        self._shown[text] = asyncio.get_running_loop().call_later(SHOWN_S, self._remove, text)
        self._redraw()

    def _remove(self, text: str) -> None:
        del self._shown[text]
        self._redraw()

    def _redraw(self) -> None:
        texts = list(self._shown)[-MAX_AT_ONCE:]
        main_thread.post(lambda: self._draw(texts))

    def _draw(self, texts: list[str]) -> None:
        if self._panel is None:
            self._panel, self._label = floating_panel(), AppKit.NSTextField.wrappingLabelWithString_("")
            self._panel.setHasShadow_(True)
            self._label.setPreferredMaxLayoutWidth_(_WIDTH)
            self._panel.contentView().addSubview_(self._label)
        if not (texts and (screens := AppKit.NSScreen.screens())):
            self._panel.orderOut_(None)
            return
        self._label.setStringValue_("\n\n".join(["Saykey", *texts]))
        _, text_height = self._label.fittingSize()
        self._label.setFrame_(((_MARGIN, _MARGIN), (_WIDTH, text_height)))
        (x, y), (screen_width, screen_height) = screens[0].visibleFrame()
        width, height = _WIDTH + 2 * _MARGIN, text_height + 2 * _MARGIN
        corner = (x + screen_width - width - _MARGIN, y + screen_height - height - _MARGIN)
        self._panel.setFrame_display_((corner, (width, height)), True)
        self._panel.orderFrontRegardless()
