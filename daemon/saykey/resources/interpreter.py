"""The Python for a child process that is to be limited."""

import sys


def direct_interpreter() -> tuple[str, dict[str, str]]:
    """The program, and the variables that it needs.

    On Windows a virtual environment's python.exe only starts the real one, which limits on it would miss.
    """
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        return getattr(sys, "_base_executable", sys.executable), {"__PYVENV_LAUNCHER__": sys.executable}
    return sys.executable, {}
