"""The tray, notifier and session watcher that every Linux desktop shares."""

from saykey.desktop.linux.freedesktop.bus import Bus
from saykey.desktop.linux.freedesktop.notifier import BusNotifier
from saykey.desktop.linux.freedesktop.session import BusSession
from saykey.desktop.linux.freedesktop.tray import FreedesktopTray
from saykey.events import within

LAST_NOTICE_S = 0.5


class FreedesktopBackends:
    """Each connects when it is first used, and again when it must."""

    def __init__(self) -> None:
        self.session_bus = Bus("session")
        self.system_bus = Bus("system")
        self.tray = FreedesktopTray(self.session_bus)
        self.notifier = BusNotifier(self.session_bus)
        self.session = BusSession(self.session_bus, self.system_bus)

    async def close(self) -> None:
        self.session.close()
        await self.tray.close()
        # A notice sent on the way out may be the only word of why the daemon ended.
        await within(LAST_NOTICE_S, self.session_bus.settled())
        await self.session_bus.close()
        await self.system_bus.close()
