"""Waybar with nothing but a tray, at the top left, and a pointer to click it with."""

import io
import json
import socket

from PIL import Image, ImageColor

from saykey.desktop.linux.wayland.connection import BIND, DISPLAY, GET_REGISTRY, REGISTRY, request
from tests.rig.desktop import wait_until
from tools.draw_icons import COLOURS

HEIGHT = 30
ARROWS = "#00ffff"
STYLE = (
    "window#waybar { background: black; } menu { background: #ff00ff; }"
    f" menu > arrow {{ background: {ARROWS}; }}"
)
POINTERS = "zwlr_virtual_pointer_manager_v1"
SIZE = (900, 500)


class Waybar:
    def __init__(self, sway):
        self._desktop = desktop = sway.desktop
        # Waybar opens a menu only when the seat has a pointer.
        self._pointer = Pointer(desktop.env["WAYLAND_DISPLAY"])
        config, style = desktop.root / "waybar.json", desktop.root / "waybar.css"
        config.write_text(json.dumps({"height": HEIGHT, "modules-left": ["tray"], "tray": {"icon-size": 22}}))
        style.write_text(STYLE)
        desktop.spawn("waybar", "-c", str(config), "-s", str(style))

    def _screen(self):
        return Image.open(io.BytesIO(self._desktop.run("grim", "-t", "ppm", "-", text=False).stdout))

    def icon_state(self):
        """The state whose colour is on the screen where the icon belongs."""
        seen = {colour for _, colour in self._screen().crop((0, 0, HEIGHT, HEIGHT)).getcolors(9999)}
        return next((state for state, colour in COLOURS.items() if ImageColor.getrgb(colour) in seen), None)

    def menu_box(self):
        """Left, top, right and bottom, or None while no menu is open."""
        red, green, blue = (band.tobytes() for band in self._screen().split())
        is_menu = bytes(pixel == (255, 0, 255) for pixel in zip(red, green, blue, strict=True))
        return Image.frombytes("L", SIZE, is_menu).getbbox()

    def _settled_menu_box(self):
        boxes = [None]

        def is_settled():
            boxes.append(self.menu_box())
            return boxes[-1] == boxes[-2] and boxes[-1]

        return wait_until(is_settled, "the menu to keep its size", interval=0.5)

    def open_menu(self):
        def opens():
            # A click is lost until the bar has loaded the menu.
            self._pointer.click(12, HEIGHT // 2)
            try:
                wait_until(self.menu_box, "the menu", timeout=3)
            except TimeoutError:
                return None
            box = left, _, _, bottom = self._settled_menu_box()
            if self._screen().getpixel((left + 40, bottom + 5)) != ImageColor.getrgb(ARROWS):
                return box
            # A menu that grows while it opens keeps its size, and scrolls.
            self._pointer.click(SIZE[0] - 20, SIZE[1] - 20)
            wait_until(lambda: not self.menu_box(), "the menu to close")
            return None

        return wait_until(opens, "the menu to open")

    def choose_last(self):
        left, _, _, bottom = self.open_menu()

        def is_taken():
            # GTK ignores a click that comes just after the menu opened.
            self._pointer.click(left + 40, bottom - 14)
            return not self.menu_box()

        wait_until(is_taken, "the menu to close", interval=0.3)

    def close(self):
        self._pointer.close()


class Pointer:
    def __init__(self, display):
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(30)
        self._socket.connect(display)
        self._socket.sendall(request(DISPLAY, GET_REGISTRY, REGISTRY))
        events = b""
        while (at := events.find(POINTERS.encode())) < 0:
            events += self._socket.recv(65536)
        number = int.from_bytes(events[at - 8 : at - 4], "little")
        self._socket.sendall(request(REGISTRY, BIND, number, POINTERS, 1, 3) + request(3, 0, 0, 4))

    def click(self, x, y):
        motion, frame = request(4, 1, 0, x, y, *SIZE), request(4, 4)
        press, release = (request(4, 2, 0, 0x110, state) for state in (1, 0))
        self._socket.sendall(frame.join((motion, press, release, b"")))

    def close(self):
        self._socket.close()
