"""The menu as any host sees it over a real bus."""

import pytest

from saykey.desktop.interfaces import MenuItem
from saykey.desktop.linux.freedesktop.bus import Bus, Remote
from saykey.desktop.linux.freedesktop.dbusmenu import INTERFACE, PATH, DBusMenu
from saykey.desktop.linux.freedesktop.objects import BusError


class Host:
    def __init__(self, bus, name):
        self.bus = bus
        self.menu = Remote(name, PATH, INTERFACE)

    async def items(self):
        _, root = await self.bus.call(self.menu, "GetLayout", "iias", 0, -1, [], returns="u(ia{sv}av)")
        return {properties["label"][1]: key for _, (key, properties, _) in root[2]}

    async def click(self, *keys):
        return await self.tell("clicked", *keys)

    async def tell(self, kind, *keys):
        events = [(key, kind, ("i", 0), 0) for key in keys]
        return (await self.bus.call(self.menu, "EventGroup", "a(isvu)", events, returns="ai"))[0]


@pytest.fixture
async def ends(desktop):
    desktop.start_bus()
    ours, theirs = Bus("session"), Bus("session")
    ours.connect_soon()
    await ours.settled()
    yield DBusMenu(ours), Host(theirs, ours.unique_name)
    await ours.close()
    await theirs.close()


async def test_a_late_click_runs_the_item_that_was_seen_not_the_one_now_in_its_place(ends):
    menu, host = ends
    ran = []

    def item(label, **options):
        return MenuItem(label, lambda: ran.append(label), **options)

    menu.update((item("Pause"), item("Sleep"), item("Copy")))
    seen = await host.items()
    menu.update((item("Quit"), item("Sleep", enabled=False), item("Resume"), item("Copy")))
    assert await host.click(seen["Pause"], seen["Sleep"], 9999, seen["Copy"]) == [9999]
    assert ran == ["Pause", "Copy"]


async def test_only_the_whole_menu_opening_or_closing_and_a_click_tell_whether_it_is_visible(ends):
    menu, host = ends
    menu._on_visible = (told := []).append
    menu.update((MenuItem("More", children=(MenuItem("Quit"),)),))
    more = (await host.items())["More"]
    for key, kind in ((0, "opened"), (more, "opened"), (more, "closed"), (0, "closed"), (more, "clicked")):
        await host.tell(kind, key)
    assert told == [True, False, False]


async def test_hosts_are_told_only_of_real_changes(ends):
    menu, host = ends
    heard = []
    for member, signature in (("LayoutUpdated", "ui"), ("ItemsPropertiesUpdated", "a(ia{sv})a(ias)")):
        host.bus.subscribe(host.menu.name, INTERFACE, member, signature, lambda _, m=member: heard.append(m))
    await host.bus.settled()
    for checked in (False, False, True, True):
        menu.update((MenuItem("base", lambda: None, checked=checked),))
    await host.items()
    assert heard == ["LayoutUpdated", "ItemsPropertiesUpdated"]


async def test_an_underscore_is_not_an_access_key(ends):
    menu, host = ends
    menu.update((MenuItem("my_model"),))
    assert list(await host.items()) == ["my__model"]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (("Explode",), "UnknownMethod"),
        (("GetLayout", "s", "all"), "InvalidArgs"),
        (("GetLayout", "iias", 77, -1, []), "InvalidArgs"),
        (("GetProperty", "is", 0, "colour"), "InvalidArgs"),
        (("Event", "isvu", -1, "clicked", ("s", ""), 0), "InvalidArgs"),
        (("Event", "isvu", 0, "clicked", ("ay", bytes(1_000_000)), 0), "NoReply"),
    ],
)
async def test_an_odd_call_is_refused_and_the_menu_still_works(ends, call, error):
    menu, host = ends
    menu.update((MenuItem("Quit"),))
    with pytest.raises(BusError) as refusal:
        await host.bus.call(host.menu, *call, timeout=0.3 if error == "NoReply" else 30)
    assert refusal.value.name.endswith(error)
    assert list(await host.items()) == ["Quit"]


async def test_the_menu_describes_itself(ends):
    _, host = ends
    remote = Remote(host.menu.name, PATH, "org.freedesktop.DBus.Introspectable")
    (description,) = await host.bus.call(remote, "Introspect", returns="s")
    assert '<method name="AboutToShow"><arg type="i" direction="in"/>' in description
    assert await host.bus.get(host.menu, "Version", "u") == 3
