"""GNOME Shell on the session bus."""

from saykey.desktop.linux.freedesktop.bus import Bus, Remote

GNOME_SHELL = Remote("org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell")


async def wait_for_shell(bus: Bus) -> None:
    """It has one thread for keys and calls, so any answer shows that it is no longer held up."""
    await bus.get(GNOME_SHELL, "ShellVersion", "s")
