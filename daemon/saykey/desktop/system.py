"""Picks this operating system. Importing it loads no back end."""

import sys

from saykey.desktop.operating_system import OperatingSystem

if sys.platform == "win32":
    from saykey.desktop.windows.system import Windows as ThisSystem
elif sys.platform == "darwin":
    from saykey.desktop.macos.system import MacOS as ThisSystem
else:
    from saykey.desktop.linux.system import Linux as ThisSystem

system: OperatingSystem = ThisSystem()
