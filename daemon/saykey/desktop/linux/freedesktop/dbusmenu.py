"""The tray's menu, as com.canonical.dbusmenu."""

import asyncio
import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from saykey.desktop.interfaces import MenuItem
from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.objects import ERROR, BusError, Interface, Method, Variant, sendable

PATH = "/MenuBar"
INTERFACE = "com.canonical.dbusmenu"
ROOT = 0
MAX_RETIRED = 256

Properties = dict[str, Variant]
Layout = tuple[int, Properties, list[Variant]]

SUBMENU: Properties = {"children-display": ("s", "submenu")}


@dataclass(frozen=True)
class _Node:
    item: MenuItem
    properties: Properties
    children: tuple[int, ...]


class DBusMenu:
    """An id stands for one label in one place and is never reused, so a late click can't hit another item."""

    def __init__(
        self,
        bus: Bus,
        on_open: Callable[[], None] = lambda: None,
        on_visible: Callable[[bool], None] = lambda _: None,
    ) -> None:
        self._bus = bus
        self._on_open, self._on_visible = on_open, on_visible
        self._revision = 1
        self._new_ids = itertools.count(ROOT + 1)
        self._ids: dict[tuple[object, ...], int] = {}
        self._nodes: dict[int, _Node] = {}
        # Items that have left the menu, but that an open menu may still show.
        self._retired: dict[int, MenuItem] = {}
        self._rebuild(())
        methods = {
            "GetLayout": Method("i i as", "u (ia{sv}av)", self._get_layout),
            "GetGroupProperties": Method("ai as", "a(ia{sv})", self._get_group_properties),
            "GetProperty": Method("i s", "v", self._get_property),
            "Event": Method("i s v u", "", self._event),
            "EventGroup": Method("a(isvu)", "ai", self._event_group),
            "AboutToShow": Method("i", "b", lambda key: (bool(self._about_to_show([key])[0]),)),
            "AboutToShowGroup": Method("ai", "ai ai", self._about_to_show),
        }
        signals = {"LayoutUpdated": "u i", "ItemsPropertiesUpdated": "a(ia{sv}) a(ias)"}
        bus.objects.export(PATH, Interface(INTERFACE, methods, _menu_properties, signals))

    def update(self, items: tuple[MenuItem, ...]) -> None:
        before = self._nodes
        self._rebuild(items)
        self._retired |= {key: node.item for key, node in before.items() if key not in self._nodes}
        self._retired = dict(list(self._retired.items())[-MAX_RETIRED:])
        kept = [(key, before[key], node) for key, node in self._nodes.items() if key in before]
        if changed := [(key, new.properties) for key, old, new in kept if old.properties != new.properties]:
            self._bus.emit(PATH, INTERFACE, "ItemsPropertiesUpdated", "a(ia{sv})a(ias)", changed, [])
        if any(old.children != new.children for _, old, new in kept):
            self._revision += 1
            self._bus.emit(PATH, INTERFACE, "LayoutUpdated", "ui", self._revision, ROOT)

    def _rebuild(self, items: tuple[MenuItem, ...]) -> None:
        known, self._ids, self._nodes = self._ids, {}, {}

        def add(key: int, item: MenuItem) -> int:
            children = []
            seen: Counter[str] = Counter()
            for child in item.children:
                seen[child.label] += 1
                place = (key, child.label, seen[child.label], child.checked is None, bool(child.children))
                self._ids[place] = known.get(place) or next(self._new_ids)
                children.append(add(self._ids[place], child))
            properties = SUBMENU if key == ROOT else _item_properties(item)
            self._nodes[key] = _Node(item, properties, tuple(children))
            return key

        add(ROOT, MenuItem(children=items))

    def _node(self, key: int) -> _Node:
        if key not in self._nodes:
            raise BusError(f"The menu has no item {key}.", ERROR + "InvalidArgs")
        return self._nodes[key]

    def _unknown(self, keys: Sequence[int]) -> list[int]:
        return [key for key in keys if key not in self._nodes and key not in self._retired]

    def _properties(self, key: int, names: Sequence[str]) -> Properties:
        return {
            name: value for name, value in self._node(key).properties.items() if not names or name in names
        }

    def _get_layout(self, parent: int, depth: int, names: Sequence[str]) -> tuple[int, Layout]:
        def layout(key: int, levels: int) -> Layout:
            children = self._node(key).children if levels else ()
            nested: list[Variant] = [("(ia{sv}av)", layout(child, levels - 1)) for child in children]
            return key, self._properties(key, names), nested

        return self._revision, layout(parent, depth)

    def _get_group_properties(self, keys: Sequence[int], names: Sequence[str]) -> tuple[Any]:
        wanted = dict.fromkeys(keys or self._nodes)
        return ([(key, self._properties(key, names)) for key in wanted if key in self._nodes],)

    def _get_property(self, key: int, name: str) -> tuple[Variant]:
        if (value := self._node(key).properties.get(name)) is None:
            raise BusError("The item has no such property.", ERROR + "InvalidArgs")
        return (value,)

    def _about_to_show(self, keys: Sequence[int]) -> tuple[list[int], list[int]]:
        """Returns the ids that need an update, and the unknown ones."""
        if ROOT in keys:
            self._on_open()
        return [], self._unknown(keys)

    def _event(self, key: int, kind: str, _data: Variant, _time: int) -> None:
        item = self._retired.get(key) or self._node(key).item
        if kind == "clicked" or (key == ROOT and kind in ("opened", "closed")):
            self._on_visible(kind == "opened")
        if kind == "opened":
            self._about_to_show([key])
        elif kind == "clicked" and item.enabled and item.action:
            # The host gets its answer first, even when the action is to quit.
            asyncio.get_running_loop().call_soon(item.action)

    def _event_group(self, events: Sequence[tuple[int, str, Variant, int]]) -> tuple[list[int]]:
        for event in events:
            if not self._unknown([event[0]]):
                self._event(*event)
        return (self._unknown([event[0] for event in events]),)


def _menu_properties() -> Properties:
    return {
        "Version": ("u", 3),
        "TextDirection": ("s", "ltr"),
        "Status": ("s", "normal"),
        "IconThemePath": ("as", []),
    }


def _item_properties(item: MenuItem) -> Properties:
    if not item.label:
        return {"type": ("s", "separator")}
    # A single underscore would mark the next letter as an access key.
    label = sendable(item.label).replace("_", "__")
    properties: Properties = {"label": ("s", label), "enabled": ("b", item.enabled)}
    if item.checked is not None:
        properties |= {"toggle-type": ("s", "radio"), "toggle-state": ("i", int(item.checked))}
    if item.children:
        properties |= SUBMENU
    return properties
