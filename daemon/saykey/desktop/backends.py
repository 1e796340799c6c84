"""Picks the back ends for this system."""

import sys

__all__ = ["check_desktop", "open_desktop"]

if sys.platform == "win32":
    from saykey.desktop.windows.backends import open_desktop
    from saykey.desktop.windows.checks import check_desktop
elif sys.platform == "darwin":
    from saykey.desktop.macos.backends import open_desktop
    from saykey.desktop.macos.checks import check_desktop
else:
    from saykey.desktop.linux.backends import check_desktop, open_desktop
