"""The menu bar's icon: pystray's, with a sharp picture and a menu that may change while it is open."""

import io
from collections.abc import Callable
from typing import Any

import AppKit
import pystray

from saykey.desktop.pystray_tray import PystrayTray
from saykey.events import post_to


class SaykeyMenuTarget(AppKit.NSObject):  # type: ignore[misc]
    def choose_(self, item: Any) -> None:
        item.representedObject()()

    def opened_(self, _notification: Any) -> None:
        self.on_visible(True)

    def closed_(self, _notification: Any) -> None:
        self.on_visible(False)


class _Icon(pystray.Icon):  # type: ignore[misc]
    def __init__(self, on_visible: Callable[[bool], None]) -> None:
        # A menu item does not keep its target alive.
        self._target = SaykeyMenuTarget.alloc().init()
        self._target.on_visible = on_visible
        # Only this process's menus are told of, and the tray's is its only one.
        observe = AppKit.NSNotificationCenter.defaultCenter().addObserver_selector_name_object_
        observe(self._target, "opened:", AppKit.NSMenuDidBeginTrackingNotification, None)
        observe(self._target, "closed:", AppKit.NSMenuDidEndTrackingNotification, None)
        super().__init__("saykey", title="Saykey")

    def _create_menu_item(self, descriptor: Any, callbacks: list[Any]) -> Any:
        """Each item carries its action. pystray would look its number up in the newest menu."""
        item = super()._create_menu_item(descriptor, callbacks)
        if descriptor is not pystray.Menu.SEPARATOR and not descriptor.submenu:
            item.setRepresentedObject_(lambda: descriptor(self))
            item.setTarget_(self._target)
            item.setAction_("choose:")
        return item

    def _assert_image(self) -> None:
        """It keeps all its pixels, where pystray would keep one for each point."""
        self.icon.save(file := io.BytesIO(), "png")
        data = AppKit.NSData.dataWithBytes_length_(file.getvalue(), file.tell())
        image, side = AppKit.NSImage.alloc().initWithData_(data), self._status_bar.thickness()
        image.setSize_((side, side))
        # macOS colours a template to suit the bar, but keeps only its shape, so a white mark would be lost.
        image.setTemplate_(self.icon.convert("RGB").getcolors(maxcolors=1) is not None)
        self._status_item.button().setImage_(image)


class MacTray(PystrayTray):
    def _new_icon(self) -> Any:
        return _Icon(lambda is_open: post_to(self._loop, self._on_visible, is_open))

    def _on_visible(self, is_open: bool) -> None:
        if self._latest:
            self._latest.on_visible(is_open)
            if is_open:
                self._latest.on_open()
