"""Saykey.app, which macOS files the permissions under.

Its program is a copy of this interpreter, and its Contents folder a virtual environment that borrows the
packages of this one. So it holds none of Saykey's code, and stays the same through an upgrade.
"""

import os
import plistlib
import shutil
import site
import sys
import sysconfig
import zlib
from collections.abc import Callable
from pathlib import Path

from saykey import APP_ID, child
from saykey.desktop.icons import launcher_icon
from saykey.desktop.login import run_tool, try_tool
from saykey.errors import SaykeyError

_PROGRAM = "Contents/MacOS/Saykey"
_INFO = {
    "CFBundleExecutable": "Saykey",
    "CFBundleIconFile": "Saykey",
    "CFBundleIdentifier": APP_ID,
    "CFBundleName": "Saykey",
    "CFBundlePackageType": "APPL",
    # Not Saykey's version: any change makes a new signature, which has no permissions.
    "CFBundleVersion": "1",
    "LSUIElement": True,
    "NSHighResolutionCapable": True,
    "NSMicrophoneUsageDescription": "Saykey listens while you dictate. What you say stays on this Mac.",
}


def path() -> Path:
    return Path.home() / "Applications/Saykey.app"


def program() -> Path:
    return path() / _PROGRAM


def is_this_process() -> bool:
    return sys.executable.endswith(f"Saykey.app/{_PROGRAM}")


def install(stop_daemon: Callable[[], None]) -> None:
    """One that is up to date is left alone."""
    app = path()
    try:
        files = _files()
        checksum = zlib.crc32(b"".join(files.values()))
        info = _INFO | {"SaykeyChecksum": f"{checksum:08x}"}
        if _info_of(app) == info and try_tool("codesign", "--verify", str(app)) is not None:
            return
        if app.exists() and not _is_ours(app):
            raise SaykeyError(f"{app} is another program. Move it away, and try again.")
        draft = app.with_name(".Saykey.new.app")
        try:
            _build(draft, files | {"Contents/Info.plist": plistlib.dumps(info)})
            if app.exists():
                # A tap that loses its permission holds up every key.
                stop_daemon()
                uninstall()
            draft.rename(app)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise SaykeyError(f"Can't make {app}: {error.strerror}. Mend that, and try again.") from error


def uninstall() -> None:
    if not _is_ours(app := path()):
        return
    # Under another signature, the old switches would show as on and do nothing.
    try_tool("tccutil", "reset", "All", APP_ID)
    try:
        shutil.rmtree(app)
    except OSError as error:
        raise SaykeyError(f"Can't remove {app}: {error.strerror}. Move it to the Trash.") from error


def _files() -> dict[str, bytes]:
    python = Path(sys._base_executable).resolve()  # type: ignore[attr-defined]
    # In a framework, bin/python only starts this one.
    real = Path(sys.base_prefix, "Resources/Python.app/Contents/MacOS/Python")
    folders = [each for each in (site.getusersitepackages(), *site.getsitepackages()) if each in sys.path]
    start = child.python_command("saykey", "service", "start")
    # Python runs the lines of a .pth file as it starts. The Finder gives it no arguments.
    lines = [f"import site; site.addsitedir({folder!a})" for folder in folders]
    lines.append(f"import os, sys; sys.orig_argv[1:] or os.execv({start[0]!a}, {start!a})")
    packages = f"Contents/lib/python{sysconfig.get_python_version()}/site-packages"
    files = {
        _PROGRAM: (real if real.exists() else python).read_bytes(),
        "Contents/Resources/pyvenv.cfg": os.fsencode(
            f"home = {python.parent}\ninclude-system-site-packages = false\n"
        ),
        f"{packages}/saykey.pth": "\n".join(lines).encode(),
    }
    # Some builds look for it at @executable_path/../lib.
    library = f"lib/libpython{sysconfig.get_python_version()}.dylib"
    if Path(sys.base_prefix, library).exists() and not real.exists():
        files[f"Contents/{library}"] = Path(sys.base_prefix, library).read_bytes()
    return files


def _build(app: Path, files: dict[str, bytes]) -> None:
    shutil.rmtree(app, ignore_errors=True)
    for name, content in (files | {"Contents/Resources/Saykey.icns": launcher_icon(256, "ICNS")}).items():
        (app / name).parent.mkdir(parents=True, exist_ok=True)
        (app / name).write_bytes(content)
    (app / _PROGRAM).chmod(0o755)
    # codesign takes a file that is directly in Contents for unsigned code, unless it is a link.
    (app / "Contents/pyvenv.cfg").symlink_to("Resources/pyvenv.cfg")
    try:
        run_tool("codesign", "--force", "--sign", "-", "--identifier", APP_ID, str(app))
    except SaykeyError as error:
        raise SaykeyError(f"{error}. Run `xcode-select --install`, and try again.") from None
    if try_tool(str(app / _PROGRAM), "-I", "-c", "import ctypes, saykey") is None:
        raise SaykeyError(
            f"A copy of {sys.executable} does not run as Saykey.app. "
            "Install Saykey with installers/install.sh, which fetches uv's Python 3.12. "
            "If you did, report this as a bug."
        )


def _is_ours(app: Path) -> bool:
    return _info_of(app).get("CFBundleIdentifier") == APP_ID


def _info_of(app: Path) -> dict[str, object]:
    try:
        return dict(plistlib.loads((app / "Contents/Info.plist").read_bytes()))
    except Exception:  # What a missing or damaged file raises is of many kinds.
        return {}
