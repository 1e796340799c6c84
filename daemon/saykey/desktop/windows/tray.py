"""The tray icon, on threads of its own. It shows the notifications too, as each belongs to an icon."""

import asyncio
import queue
import threading
from typing import Any

from saykey.desktop.interfaces import MenuItem
from saykey.desktop.pystray_tray import Job, PystrayTray, cut
from saykey.events import post_to

_MAX_SUMMARY_UNITS, _MAX_BODY_UNITS = 63, 255
_NOTICE_S = 15.0
_WM_QUERYENDSESSION, _WM_LBUTTONUP, _WM_RBUTTONUP = 0x11, 0x202, 0x205
# The message that pystray has the taskbar send for the mouse.
_WM_ICON = 0x40B


class WindowsTray(PystrayTray):
    def __init__(self, after_menu: Job = lambda: None) -> None:
        self._after_menu = after_menu
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._hiding: asyncio.TimerHandle | None = None
        self._menu_is_open = False
        super().__init__(self._jobs.put)
        threading.Thread(target=self._work, name="tray", daemon=True).start()

    def notify(self, summary: str, body: str = "") -> None:
        """With --no-tray, an icon shows for a while."""
        if self._closing:
            return
        self._submit(lambda: self._announce(summary, body))
        if self._hiding:
            self._hiding.cancel()
        if self._latest is None:
            self._hiding = self._loop.call_later(_NOTICE_S, self._submit, self._hide_unwanted)

    async def close(self) -> None:
        await super().close()
        self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            job()

    def _announce(self, summary: str, body: str) -> None:
        self._draw()
        # An empty body would take the notification away.
        title, body = (summary, body) if body else ("Saykey", summary)
        self._icon.notify(cut(body, _MAX_BODY_UNITS), cut(title, _MAX_SUMMARY_UNITS))

    def _hide_unwanted(self) -> None:
        if self._icon and self._latest is None:
            self._icon.visible = False

    def _new_icon(self) -> Any:
        icon = super()._new_icon()
        icon._message_handlers[_WM_ICON] = lambda _, event: self._on_mouse(icon, event)
        # pystray answers 0 to all that it does not know, which here refuses to let the user sign out.
        icon._message_handlers[_WM_QUERYENDSESSION] = lambda *_: True
        return icon

    def _draw_menu(self, icon: Any, items: tuple[MenuItem, ...]) -> None:
        """The menu is made only as it opens: pystray destroys the menu that it replaces, even an open one."""

    def _on_mouse(self, icon: Any, event: int) -> None:
        if event in (_WM_LBUTTONUP, _WM_RBUTTONUP) and self._latest and not self._menu_is_open:
            post_to(self._loop, self._latest.on_open)
            icon.menu, self._menu_is_open = self._menu(self._latest.menu, ()), True
            try:
                icon._on_notify(0, _WM_RBUTTONUP)
            finally:
                self._menu_is_open = False
                self._after_menu()

    def _run(self, icon: Any) -> None:
        ready = threading.Event()
        threading.Thread(target=icon.run, args=(lambda _: ready.set(),), name="pystray", daemon=True).start()
        ready.wait()

    def _label(self, text: str) -> str:
        # A single ampersand would mark an access key.
        return text.replace("&", "&&")
