"""The tray on Windows and macOS, through pystray."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import pystray

from saykey.desktop.icons import icon_image
from saykey.desktop.interfaces import MenuItem, TrayState, TrayView
from saykey.events import post_to, within

log = logging.getLogger(__name__)

ICON_SIZE = 64
# Windows has room for 128 UTF-16 units, with the final NUL.
MAX_TITLE_UNITS = 127
CLOSE_TIMEOUT_S = 2.0

Job = Callable[[], None]


class PystrayTray:
    """pystray's calls can block, so none is made on the event loop: `post_job` takes them to another thread.

    On macOS that must be the main thread, running AppKit's loop.
    """

    def __init__(self, post_job: Callable[[Job], None]) -> None:
        self._post_job = post_job
        self._loop = asyncio.get_running_loop()
        self._latest: TrayView | None = None
        self._started = self._closing = False
        self._closed = asyncio.Event()
        self._icon: Any = None
        self._drawn_state: TrayState | None = None
        self._drawn_menu: object = None
        self._failure_logged = False

    def show(self, view: TrayView) -> None:
        if self._closing:
            return
        if self._latest is None:
            # These menus can't wait until they are open to learn what is in them.
            post_to(self._loop, view.on_open)
        self._latest = view
        self._submit(self._draw)

    async def has_menu(self) -> bool:
        return True

    async def close(self) -> None:
        was_closing, self._closing = self._closing, True
        if self._started and not was_closing:
            self._submit(self._stop)
            await within(CLOSE_TIMEOUT_S, self._closed.wait())

    def _submit(self, job: Job) -> None:
        def guarded() -> None:
            try:
                job()
            except Exception as error:
                if not self._failure_logged:
                    log.warning("The tray icon can't be shown: %r", error)
                self._failure_logged = True

        self._started = True
        self._post_job(guarded)

    def _draw(self) -> None:
        view = self._latest or TrayView("sleep", "Saykey", (), lambda: None)
        if (icon := self._icon) is None:
            self._run(icon := self._new_icon())
            self._icon = icon
        if view.state != self._drawn_state:
            icon.icon = icon_image(view.state, ICON_SIZE)
            self._drawn_state = view.state
        self._draw_menu(icon, view.menu)
        icon.title = cut(view.tooltip, MAX_TITLE_UNITS)
        icon.visible = True

    def _new_icon(self) -> Any:
        return pystray.Icon("saykey", title="Saykey")

    def _draw_menu(self, icon: Any, items: tuple[MenuItem, ...]) -> None:
        if (looks := _looks(items)) != self._drawn_menu:
            icon.menu = self._menu(items, ())
            self._drawn_menu = looks

    def _run(self, icon: Any) -> None:
        icon.run_detached(lambda _: None)

    def _label(self, text: str) -> str:
        return text

    def _stop(self) -> None:
        icon, self._icon = self._icon, None
        try:
            if icon:
                icon.visible = False
                icon.stop()
        finally:
            post_to(self._loop, self._closed.set)

    def _menu(self, items: tuple[MenuItem, ...], parents: tuple[str, ...]) -> Any:
        def convert(item: MenuItem) -> Any:
            if not item.label:
                return pystray.Menu.SEPARATOR
            path = (*parents, item.label)

            def choose() -> None:
                post_to(self._loop, self._choose, path, item)

            return pystray.MenuItem(
                self._label(item.label),
                self._menu(item.children, path) if item.children else choose,
                checked=None if item.checked is None else lambda _: bool(item.checked),
                radio=item.checked is not None,
                enabled=item.enabled,
            )

        return pystray.Menu(*map(convert, items))

    def _choose(self, path: tuple[str, ...], shown: MenuItem) -> None:
        """Run the newest action under these labels, or the one that was shown if they are gone."""
        if self._latest is None or self._closing:
            return
        item = MenuItem(children=self._latest.menu)
        for label in path:
            item = next((child for child in item.children if child.label == label), shown)
        if item.enabled and item.action:
            item.action()


def _looks(items: tuple[MenuItem, ...]) -> tuple[object, ...]:
    return tuple((item.label, item.checked, item.enabled, _looks(item.children)) for item in items)


def cut(text: str, units: int) -> str:
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")
