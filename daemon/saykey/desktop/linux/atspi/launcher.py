"""The session's service that runs the accessibility bus, and holds the switch that applications obey."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from saykey.checks import Check
from saykey.desktop.linux.freedesktop.bus import Bus, Remote
from saykey.desktop.linux.freedesktop.objects import PROPERTIES, BusError
from saykey.desktop.operating_system import Offer

T = TypeVar("T")

LAUNCHER = Remote("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus")
STATUS = "org.a11y.Status"
SETTING = "gsettings set org.gnome.desktop.interface toolkit-accessibility"


async def accessibility_bus(session: Bus) -> Bus:
    """It never starts the service: where that is not running, no application is on the bus."""
    (address,) = await session.call(LAUNCHER, "GetAddress", returns="s")
    return Bus("accessibility", address)


async def check_fields(session: Bus) -> Check:
    try:
        if await _is_on(session):
            return Check("fields", "ok", "read through AT-SPI")
    except BusError:
        detail = (
            "There is no accessibility bus, so Saykey can't see the text at the caret, or a password field."
        )
        return Check("fields", "warning", detail, "Install the package at-spi2-core, and log in again.")
    return Check(
        "fields",
        "warning",
        "Accessibility is off, so Saykey can't see the text at the caret, or a password field, "
        "in Firefox, Chromium and Qt applications.",
        f"Run `{SETTING} true`, and start those applications again.",
    )


def offer_accessibility() -> Offer | None:
    """None if it is on, or there is no such service. Call it outside an event loop."""
    with suppress(BusError):
        if not asyncio.run(_in_session(_is_on)):
            description = (
                "To fit your words to the text at the caret, and to know a password field, Saykey needs "
                "the desktop's accessibility interface. Firefox, Chromium and Qt applications offer it "
                "only if it is switched on, and then your other programs can read their windows too. "
                f"It starts no screen reader, and stays on until you run `{SETTING} false`."
            )
            return Offer(description, lambda: asyncio.run(_in_session(_switch_on)))
    return None


async def _in_session(work: Callable[[Bus], Awaitable[T]]) -> T:
    session = Bus("session")
    try:
        return await work(session)
    finally:
        await session.close()


async def _is_on(session: Bus) -> bool:
    properties = LAUNCHER._replace(interface=PROPERTIES)
    (value,) = await session.call(properties, "Get", "ss", STATUS, "IsEnabled", returns="v", autostart=True)
    return bool(value == ("b", True))


async def _switch_on(session: Bus) -> None:
    properties = LAUNCHER._replace(interface=PROPERTIES)
    await session.call(properties, "Set", "ssv", STATUS, "IsEnabled", ("b", True), autostart=True)
