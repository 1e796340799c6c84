"""Linux."""

import asyncio
import ctypes
import os
import shutil
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from saykey import APP_ID, child
from saykey.desktop.icons import launcher_icon
from saykey.desktop.linux import display, gnome_shortcut, login
from saykey.desktop.linux.inotify import InotifyFileWatch
from saykey.desktop.login import LoginEntry
from saykey.desktop.operating_system import Backends, Offer
from saykey.desktop.screen import FontFile, Screen
from saykey.desktop.unix import XDG, Unix, run_opener
from saykey.settings.hotkey import Hotkey

_PORTAUDIO_COMMANDS = {
    "apt-get": "sudo apt-get install libportaudio2 libasound2-plugins",
    "dnf": "sudo dnf install portaudio alsa-plugins-pulseaudio",
    "pacman": "sudo pacman -S portaudio alsa-plugins libpulse",
    "zypper": "sudo zypper install libportaudio2 alsa-plugins-pulse",
}

_M_MMAP_THRESHOLD = -3


class Linux(Unix):
    sound_settings = "the desktop's sound settings, or `pavucontrol`"
    has_display = staticmethod(display.has_display)
    wait_for_display = staticmethod(display.wait_for_display)
    remove_shortcut = staticmethod(gnome_shortcut.remove_shortcut)

    def backends(self) -> Backends:
        from saykey.desktop.linux import backends

        return backends

    def tell_service_manager(self, address: str, message: str) -> None:
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.settimeout(1)
            manager.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)

    def keep_heap_small(self) -> None:
        # Left alone, glibc raises this threshold to the size of each large block that is freed.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 128 * 1024)

    def give_back_memory(self) -> None:
        # Only glibc has it.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)

    def show_alert(self, summary: str, body: str) -> None:
        from saykey.desktop.linux.freedesktop.backends import FreedesktopBackends

        async def send() -> None:
            backends = FreedesktopBackends()
            backends.notifier.notify(summary, body)
            await backends.close()

        asyncio.run(send())

    def watch_file(self, path: Path, on_change: Callable[[], object]) -> Callable[[], None]:
        return InotifyFileWatch(path, on_change).stop

    def _open_in_editor(self, path: Path) -> bool:
        return self.open_outside_service(str(path)) or run_opener("xdg-open", str(path))

    def open_outside_service(self, target: str) -> bool:
        run = ("systemd-run", "--user", "--collect", "--quiet", "--property=KillMode=process", "--")
        command = (*run, "xdg-open", target.replace("$", "$$"))
        return "INVOCATION_ID" in os.environ and child.output_of(*command, timeout_s=10) is not None

    def is_another_users(self, from_port: int, to_port: int) -> bool:
        for table in ("tcp", "tcp6"):
            with suppress(OSError):
                for row in map(str.split, Path("/proc/net", table).read_text().splitlines()[1:]):
                    if row[1].endswith(f":{from_port:04X}") and row[2].endswith(f"0100007F:{to_port:04X}"):
                        return int(row[7]) != os.getuid()
        return False

    def open_screen(self) -> Screen | None:
        from saykey.desktop.linux.x11.overlay import open_x11

        return open_x11()

    def font_files(self, character: str) -> list[FontFile]:
        # The character is not named to fc-match, as other users can read a command line.
        code = ord(character)
        return [font for font, spans in _fallback_fonts() if any(code in span for span in spans)][:1]

    def login_entries(self) -> list[LoginEntry]:
        return [login.SystemdUnit(), login.AutostartEntry()]

    def launcher_files(self) -> dict[Path, Callable[[], bytes]]:
        theme = XDG.user_data_path / "icons/hicolor"
        icons: dict[Path, Callable[[], bytes]] = {
            theme / f"{size}x{size}/apps/{APP_ID}.png": partial(launcher_icon, size, "PNG")
            for size in (32, 48, 128, 256)
        }
        # Portals know Saykey by this file's name.
        return icons | {XDG.user_data_path / f"applications/{APP_ID}.desktop": login.launcher_entry}

    def offer_shortcut(self, hotkey: Hotkey) -> Offer | None:
        from saykey.desktop.linux.backends import offer_shortcut

        return offer_shortcut(hotkey)

    def offer_accessibility(self) -> Offer | None:
        from saykey.desktop.linux.atspi.launcher import offer_accessibility

        return offer_accessibility()

    def portaudio_command(self) -> str:
        return next((command for tool, command in _PORTAUDIO_COMMANDS.items() if shutil.which(tool)), "")

    def unmute_command(self) -> str:
        answer = child.output_of("env", "LC_ALL=C", "pactl", "get-source-mute", "@DEFAULT_SOURCE@")
        return "pactl set-source-mute @DEFAULT_SOURCE@ 0" if "yes" in (answer or "") else ""


@cache
def _fallback_fonts() -> list[tuple[FontFile, list[range]]]:
    """As fontconfig ranks them, each with the characters that it has."""
    layout = "--format=%{index}\\t%{charset}\\t%{file}\\n"
    listing = child.output_of("fc-match", "--sort", layout, "sans-serif:scalable=true") or ""
    rows = (line.split("\t", 2) for line in listing.splitlines())
    try:
        return [(FontFile(path, int(face)), list(map(_span, spans.split()))) for face, spans, path in rows]
    except ValueError:
        return []


def _span(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first, 16), int(last or first, 16) + 1)
