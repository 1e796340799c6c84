"""Films a real dictation for the README: `uv run python -m tools.make_animation`.

It needs what `./tests/run` installs, Mousepad, and an idle machine. The speech is Saykey's own synthetic
voice. Only the caption under the screen is drawn here.
"""

import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from PIL import Image, ImageDraw, ImageFont
from Xlib import X, Xatom
from Xlib.display import Display

from saykey.ui.overlay import strip
from tests.rig.apps import App
from tests.rig.desktop import Desktop, wait_until
from tests.rig.overlay import strip_box
from tests.rig.panel import Panel
from tests.rig.speech import RATE, REPOSITORY, install_model
from tests.rig.user import User
from tests.rig.voice import VOICE

TARGET = REPOSITORY / "docs/images/dictating.gif"
HELD = ("Thanks for the photos. New paragraph.", "Let's meet on Tuesday, no wait, Wednesday.")
HANDS_FREE = "The tickets are twenty five dollars."
EXPECTED = "Thanks for the photos.\n\nLet's meet on Wednesday. The tickets are $25."

WIDTH, HEIGHT, CAPTION_HEIGHT = 800, 380, 60
FRAME_S = 0.08
FONT = "Noto Sans CJK JP"
WALLPAPER, CAPTION, KEY_UP, KEY_DOWN = 0x5B7CC4, "#14161c", "#2c313d", "#ffd166"

# By path under the home folder.
LOOKS = {
    ".config/fontconfig/fonts.conf": (
        f"<fontconfig><alias><family>sans-serif</family><prefer><family>{FONT}</family></prefer></alias>"
        '<match target="font"><edit name="rgba"><const>none</const></edit></match></fontconfig>'
    ),
    ".config/gtk-3.0/settings.ini": "[Settings]\ngtk-cursor-blink=false\ngtk-decoration-layout=:close\n",
    ".config/gtk-3.0/gtk.css": (
        "scrolledwindow { border: solid white; border-width: 12px 20px; } "
        "headerbar { min-height: 0; background: #eceef2; } "
        "decoration, window { padding: 0; margin: 0; border: none; box-shadow: none; }"
    ),
    ".config/glib-2.0/settings/keyfile": (
        "[org/xfce/mousepad/preferences/view]\n"
        f"use-default-monospace-font=false\nfont-name='{FONT} 16'\n"
        "[org/xfce/mousepad/preferences/window]\n"
        "menubar-visible=false\npath-in-title=false\nclient-side-decorations=true\n"
    ),
}


class Caption(NamedTuple):
    action: str = ""
    said: str = ""
    is_key_down: bool = False


@dataclass
class Camera:
    caption: Caption = field(default_factory=Caption)
    shots: list[tuple[float, bytes, Caption]] = field(default_factory=list)

    @contextmanager
    def rolling(self, desktop: Desktop) -> Iterator[None]:
        def film() -> None:
            with closing(Display(desktop.env["DISPLAY"])) as display:
                while not cut.wait(FRAME_S - time.monotonic() % FRAME_S):
                    pixels = display.screen().root.get_image(0, 0, WIDTH, HEIGHT, X.ZPixmap, 0xFFFFFFFF).data
                    self.shots.append((time.monotonic(), pixels, self.caption))

        cut, thread = threading.Event(), threading.Thread(target=film)
        thread.start()
        try:
            yield
        finally:
            cut.set()
            thread.join()

    def show(self, **changes: str | bool) -> None:
        self.caption = self.caption._replace(**changes)


def paint_wallpaper(desktop: Desktop) -> None:
    """A compositor ignores the colour that xsetroot gives."""
    with closing(Display(desktop.env["DISPLAY"])) as display:
        root = display.screen().root
        tile = root.create_pixmap(1, 1, display.screen().root_depth)
        tile.point(tile.create_gc(foreground=WALLPAPER), 0, 0)
        root.change_property(display.get_atom("_XROOTPMAP_ID"), Xatom.PIXMAP, 32, [tile.id])
        display.set_close_down_mode(X.RetainPermanent)
        display.sync()


def open_editor(user: User) -> App:
    desktop = user.desktop
    user.window.close()
    for name, content in LOOKS.items():
        (path := desktop.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    paint_wallpaper(desktop)
    desktop.spawn("xcompmgr")
    Panel(desktop, dark=True)
    (desktop.root / "Letter").touch()
    # Mousepad shows a banner to root.
    as_nobody = ("unshare", "--user") if os.geteuid() == 0 else ()
    command = (*as_nobody, "mousepad", "--disable-server", str(desktop.root / "Letter"))
    editor = App(desktop, "Letter", desktop.spawn(*command, env={"GSETTINGS_BACKEND": "keyfile"})).focus()
    desktop.run("xdotool", "windowsize", "--sync", str(editor.window), "580", "190")
    desktop.run("xdotool", "windowmove", "--sync", str(editor.window), "110", "60")
    return editor


def synthesise(user: User, text: str) -> np.ndarray:
    user.saykey.cli("read", "--language", "en", "--output", path := user.desktop.root / "said.wav", text)
    audio, rate = soundfile.read(path, dtype="float32")
    audible = np.flatnonzero(abs(audio) > 0.005)
    return soxr.resample(0.6 * audio[audible[0] : audible[-1]], rate, RATE)


def perform(user: User, camera: Camera, speech: dict[str, np.ndarray]) -> None:
    """The sleeps are the performer's timing."""

    def key(is_down: bool, then_s: float) -> None:
        (user.presses_key if is_down else user.releases_key)()
        camera.show(is_key_down=is_down)
        time.sleep(then_s)

    def say(text: str, pause_s: float) -> None:
        camera.show(said=f"“{text}”")
        user.says(speech[text], pause_s)

    time.sleep(0.5)
    key(True, 0.3)
    say(HELD[0], 0.9)
    say(HELD[1], 0.5)
    key(False, 0)
    user.waits_for_saykey()
    time.sleep(0.7)
    camera.show(action="Or tap twice", said="")
    for then_s in (0.1, 0.7):
        key(True, 0.1)
        key(False, then_s)
    say(HANDS_FREE, 0.5)
    camera.show(action="Tap to finish")
    key(True, 0.2)
    key(False, 0)
    user.waits_for_saykey()
    time.sleep(0.3)


@cache
def draw_caption(caption: Caption) -> Image.Image:
    found = subprocess.check_output(["fc-match", "--format=%{file}", FONT], text=True)
    font, middle = ImageFont.truetype(found, 17), CAPTION_HEIGHT // 2
    band = Image.new("RGB", (WIDTH, CAPTION_HEIGHT), CAPTION)
    draw = ImageDraw.Draw(band)
    draw.text((130, middle), caption.action, strip.PROVISIONAL, font, "rm")
    ground, ink = (KEY_DOWN, CAPTION) if caption.is_key_down else (KEY_UP, strip.FINAL)
    draw.rounded_rectangle((142, middle - 17, 248, middle + 17), 6, ground)
    draw.text((195, middle), "Right Ctrl", ink, font, "mm")
    draw.text((272, middle), caption.said, strip.FINAL, font, "lm")
    return band


def save(camera: Camera) -> None:
    frames = []
    for _, pixels, caption in camera.shots:
        frames.append(frame := Image.new("RGB", (WIDTH, HEIGHT + CAPTION_HEIGHT)))
        frame.paste(Image.frombytes("RGB", (WIDTH, HEIGHT), pixels, "raw", "BGRX"))
        frame.paste(draw_caption(caption), (0, HEIGHT))
    # With one palette and no dithering, a frame holds only what has changed.
    samples = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::10]]))
    palette = samples.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [round(1000 * (end[0] - start[0]), -1) for start, end in pairwise(camera.shots)]
    first.save(TARGET, save_all=True, append_images=rest, duration=[*durations, 1500], loop=0)


def main() -> None:
    install_model(VOICE)
    with Desktop() as desktop, closing(User(desktop, f"{WIDTH}x{HEIGHT}")) as user:
        editor, camera = open_editor(user), Camera(Caption("Hold"))
        speech = {text: synthesise(user, text) for text in (*HELD, HANDS_FREE)}
        user.saykey.start(model="parakeet", settings='language = "en"')
        # The film is of a Saykey that has been used before, and is awake.
        user.dictates(1.0, "morning", "scratch")
        user.waits_for_saykey()
        desktop.run("xdotool", "key", "ctrl+a", "BackSpace", "ctrl+s")
        wait_until(lambda: not strip_box(desktop), "the overlay to go")
        with camera.rolling(desktop):
            perform(user, camera, speech)
        desktop.run("xdotool", "key", "ctrl+s")
        wait_until(lambda: editor.text.strip() == EXPECTED, lambda: f"other text than {editor.text!r}", 5)
    save(camera)


if __name__ == "__main__":
    main()
