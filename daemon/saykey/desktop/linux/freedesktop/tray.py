"""Keeps exactly one icon in whichever kind of tray the desktop has."""

import asyncio
import logging
import os
from typing import TYPE_CHECKING

from saykey.desktop.interfaces import TrayView
from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.freedesktop.status_item import WATCHER, StatusItem, has_host
from saykey.events import within

if TYPE_CHECKING:
    from saykey.desktop.linux.x11.xembed import XEmbedHosts
    from saykey.desktop.linux.x11.xembed_icon import XEmbedIcon

log = logging.getLogger(__name__)

# A panel starts and ends its watcher and its two kinds of host a moment apart.
HOST_GRACE_S = 2.0
REGISTER_RETRIES_S = (0.2, 1.0, 5.0)


class FreedesktopTray:
    """A StatusNotifierItem where there is a host for one, and otherwise an XEmbed icon with no menu."""

    _view: TrayView

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._task: asyncio.Task[None] | None = None
        self._hosts_changed = asyncio.Event()
        self._item: StatusItem | None = None
        self._registered_with: str | None = None
        self._xembed_hosts: XEmbedHosts | None = None
        self._xembed_icon: XEmbedIcon | None = None
        self._absence_logged = False

    def show(self, view: TrayView) -> None:
        self._view = view
        self._task = self._task or asyncio.create_task(self._follow_hosts())
        if self._item:
            self._item.update(view)
            self._bus.connect_soon()
        if self._xembed_icon:
            self._xembed_icon.show(view)

    async def has_menu(self) -> bool:
        return await has_host(self._bus)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self._stop_xembed()
        item, self._item = self._item, None
        if item:
            await item.withdraw()

    async def _follow_hosts(self) -> None:
        self._item = item = StatusItem(self._bus, self._view)
        self._bus.watch_name(WATCHER.name, self._on_watcher)
        for member in ("StatusNotifierHostRegistered", "StatusNotifierHostUnregistered"):
            self._bus.subscribe(
                WATCHER.name, WATCHER.interface, member, "", lambda _: self._hosts_changed.set()
            )
        await within(HOST_GRACE_S, self._bus.settled())
        while True:
            self._hosts_changed.clear()
            try:
                await self._place_icon(item)
            except Exception:
                log.exception("The tray icon could not be shown")
            await self._hosts_changed.wait()

    def _on_watcher(self, _owner: str | None) -> None:
        self._registered_with = None
        self._hosts_changed.set()

    async def _place_icon(self, item: StatusItem) -> None:
        if self._bus.owner(WATCHER.name) and await has_host(self._bus):
            self._absence_logged = False
            self._stop_xembed()
            await self._register(item)
            return
        host = await self._find_xembed_host()
        if self._xembed_icon and self._xembed_icon.host != host:
            self._remove_xembed_icon()
        if host is None:
            if not self._absence_logged:
                log.info("There is no tray; the icon will appear when one does.")
            self._absence_logged = True
            # Some watchers never admit to a host. Wait first: Waybar misses an item while its host starts.
            if await self._hosts_stay_the_same():
                await self._register(item)
        elif self._xembed_icon is None and await self._hosts_stay_the_same():
            from saykey.desktop.linux.x11.xembed_icon import XEmbedIcon

            self._registered_with = None
            await item.withdraw()
            log.info("This tray can't show Saykey's menu. A click on the icon pauses and resumes.")
            self._xembed_icon = XEmbedIcon(host, self._view)

    async def _hosts_stay_the_same(self) -> bool:
        return not await within(HOST_GRACE_S, self._hosts_changed.wait())

    async def _register(self, item: StatusItem) -> None:
        # A watcher can own its name before it is ready for calls.
        for delay in REGISTER_RETRIES_S:
            watcher = self._bus.owner(WATCHER.name)
            if watcher in (None, self._registered_with):
                return
            try:
                await item.register()
                self._registered_with = watcher
            except BusError as error:
                log.debug("%s", error)
                if await within(delay, self._hosts_changed.wait()):
                    return

    async def _find_xembed_host(self) -> int | None:
        if not os.environ.get("DISPLAY"):
            return None
        # Imported late: a desktop with a host for the item has no need of Xlib here.
        from saykey.desktop.linux.x11.xembed import XEmbedHosts

        self._xembed_hosts = self._xembed_hosts or XEmbedHosts(self._hosts_changed.set)
        return await self._xembed_hosts.find()

    def _remove_xembed_icon(self) -> None:
        icon, self._xembed_icon = self._xembed_icon, None
        if icon:
            icon.close()

    def _stop_xembed(self) -> None:
        if self._xembed_hosts:
            self._xembed_hosts.close()
        self._remove_xembed_icon()
