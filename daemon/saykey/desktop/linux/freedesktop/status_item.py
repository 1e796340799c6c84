"""The tray icon, as a StatusNotifierItem."""

import asyncio
import contextlib
import html
import os
from functools import cache

from saykey.desktop.icons import TRAY_SIZES, icon_pixels
from saykey.desktop.interfaces import TrayState, TrayView
from saykey.desktop.linux.freedesktop import dbusmenu
from saykey.desktop.linux.freedesktop.bus import DAEMON, Bus, Remote
from saykey.desktop.linux.freedesktop.objects import BusError, Interface, Method, Variant, sendable

WATCHER = Remote("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher")
PATH = "/StatusNotifierItem"
INTERFACE = "org.kde.StatusNotifierItem"
DO_NOT_QUEUE = 4
NAME_IS_TAKEN = 3


async def has_host(bus: Bus) -> bool:
    """Whether a panel shows such icons. A watcher that does not say is assumed to have one."""
    has_watcher = await bus.has_owner(WATCHER.name)
    with contextlib.suppress(BusError):
        return has_watcher and bool(await bus.get(WATCHER, "IsStatusNotifierHostRegistered", "b"))
    return has_watcher


class StatusItem:
    def __init__(self, bus: Bus, view: TrayView) -> None:
        self._bus = bus
        self._view = view
        self._name = f"{INTERFACE}-{os.getpid()}-1"
        self._menu = dbusmenu.DBusMenu(
            bus, lambda: self._view.on_open(), lambda is_open: self._view.on_visible(is_open)
        )
        self._menu.update(view.menu)
        methods = {
            # Hosts that honour ItemIsMenu open the menu on a left click; the others call this.
            "Activate": Method("i i", "", self._click),
            "SecondaryActivate": Method("i i", "", self._click),
            "ContextMenu": Method("i i", "", lambda *_: None),
            "Scroll": Method("i s", "", lambda *_: None),
        }
        bus.objects.export(
            PATH, Interface(INTERFACE, methods, self._properties, {"NewIcon": "", "NewToolTip": ""})
        )

    def update(self, view: TrayView) -> None:
        before, self._view = self._view, view
        if view.state != before.state:
            self._bus.emit(PATH, INTERFACE, "NewIcon")
        if view.tooltip != before.tooltip:
            self._bus.emit(PATH, INTERFACE, "NewToolTip")
        if view.menu is not before.menu:
            self._menu.update(view.menu)

    async def register(self) -> None:
        # Giving up a name is the only way to leave the tray while staying on the bus.
        (outcome,) = await self._bus.call(DAEMON, "RequestName", "su", self._name, DO_NOT_QUEUE, returns="u")
        name = self._bus.unique_name if outcome == NAME_IS_TAKEN else self._name
        await self._bus.call(WATCHER, "RegisterStatusNotifierItem", "s", name or self._name)

    async def withdraw(self) -> None:
        if self._bus.unique_name:
            with contextlib.suppress(BusError):
                await self._bus.call(DAEMON, "ReleaseName", "s", self._name, returns="u", timeout=1)

    def _click(self, _x: int, _y: int) -> None:
        asyncio.get_running_loop().call_soon(self._view.on_click)

    def _properties(self) -> dict[str, Variant]:
        tooltip = html.escape(sendable(self._view.tooltip), quote=False)
        return {
            "Category": ("s", "ApplicationStatus"),
            "Id": ("s", "saykey"),
            "Title": ("s", "Saykey"),
            # Hosts hide a Passive item, and a sleeping Saykey still needs its menu.
            "Status": ("s", "Active"),
            "WindowId": ("i", 0),
            "IconName": ("s", ""),
            "IconPixmap": ("a(iiay)", _pixmaps(self._view.state)),
            "OverlayIconName": ("s", ""),
            "OverlayIconPixmap": ("a(iiay)", []),
            "AttentionIconName": ("s", ""),
            "AttentionIconPixmap": ("a(iiay)", []),
            "AttentionMovieName": ("s", ""),
            # Hosts differ on whether the title is markup, but agree that the description is.
            "ToolTip": ("(sa(iiay)ss)", ("", [], "Saykey", tooltip)),
            "ItemIsMenu": ("b", True),
            "Menu": ("o", dbusmenu.PATH),
        }


@cache
def _pixmaps(state: TrayState) -> list[tuple[int, int, bytes]]:
    return [(size, size, pixels) for size, pixels in icon_pixels(state).items() if size in TRAY_SIZES]
