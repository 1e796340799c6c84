"""Picks the back ends for this system."""

__all__ = ["check_desktop", "open_desktop"]

from saykey.desktop.linux import check_desktop, open_desktop
