"""Whether an input method is on, such as pinyin or hangul, which would turn typed letters into other text."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress

from saykey.desktop.linux.display import listens
from saykey.desktop.linux.freedesktop.bus import Bus, Remote
from saykey.desktop.linux.freedesktop.objects import BusError
from saykey.desktop.linux.freedesktop.wire import socket_address
from saykey.desktop.unix import XDG

IBUS = Remote("org.freedesktop.IBus", "/org/freedesktop/IBus", "org.freedesktop.IBus")
FCITX = Remote("org.fcitx.Fcitx5", "/controller", "org.fcitx.Fcitx.Controller1")
FCITX_XIM_NAMES = ("fcitx", "fcitx5")
PATIENCE_S = 0.5


class InputMethods:
    """IBus and Fcitx 5 are asked. One that fails to answer counts as on, and of any other nothing is known.

    `xim_servers` names those that have registered with the X server.
    """

    def __init__(self, session: Bus, xim_servers: Callable[[], set[str]] = set) -> None:
        self._session = session
        self._xim_servers = xim_servers
        session.watch_name(FCITX.name, lambda owner: None)

    async def is_composing(self) -> bool | None:
        with suppress(BusError, TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                return await self._ask()
        return True

    async def _ask(self) -> bool | None:
        unknown = self._xim_servers()
        if self._session.owner(FCITX.name):
            (name,) = await self._session.call(FCITX, "CurrentInputMethod", returns="s")
            # It has none while the focus is not in a text field.
            if name and not name.startswith("keyboard-"):
                return True
            unknown -= set(FCITX_XIM_NAMES)
        for address in _ibus_addresses():
            if not await _ibus_has_plain_layout(address):
                return True
            unknown -= {"ibus"}
        return None if unknown else False


async def wait_for_ibus() -> None:
    """Any answer shows that it is no longer held up."""
    for address in _ibus_addresses():
        await _ibus_has_plain_layout(address)


def _ibus_addresses() -> set[str]:
    """IBus has a bus of its own. Its files outlast it."""
    addresses = {os.environ.get("IBUS_ADDRESS", "")}
    for file in (XDG.user_config_path / "ibus/bus").glob("*"):
        with suppress(OSError):
            addresses.update(re.findall(r"(?m)^IBUS_ADDRESS=(.+)", file.read_text(errors="replace")))
    # Fcitx poses as IBus too.
    return {
        each
        for each in addresses
        if each and "fcitx" not in each and listens(socket_address("ibus", each) or "")
    }


async def _ibus_has_plain_layout(address: str) -> bool:
    bus = Bus("ibus", address)
    try:
        _, (_, _, name, *_) = await bus.get(IBUS, "GlobalEngine", "v")
        return str(name).startswith("xkb:")
    except BusError:
        # With no engine at all it passes keys on. With one for each window, it does not tell.
        return bool((await bus.call(IBUS, "GetUseGlobalEngine", returns="b"))[0])
    finally:
        await bus.close()
