"""The strip and the sounds of the real daemon, seen on the screen and heard from the speakers."""

import contextlib
import io
import signal
import subprocess
import sys

import msgspec
import numpy as np
import psutil
import pytest
from PIL import Image, ImageColor

from saykey.ui.cues import synthesise
from saykey.ui.overlay import strip
from saykey.ui.overlay.scene import View
from tests.rig.apps import open_xterm
from tests.rig.desktop import Desktop, wait_until
from tests.rig.overlay import strip_box
from tests.rig.speech import RATE, clip, sound

DRAWER, PLAYER = "saykey.ui.overlay", "saykey.ui.player"
RAW = ("--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=20")


def screen(desktop):
    picture = desktop.run("import", "-silent", "-window", "root", "ppm:-", text=False).stdout
    return Image.open(io.BytesIO(picture))


def sees_on_strip(desktop, *colours, without=None):
    def shown():
        if not (box := strip_box(desktop)):
            return False
        pixels = np.asarray(screen(desktop).crop(box), int)

        def has(colour):
            return (abs(pixels - ImageColor.getrgb(colour)).max(axis=2) <= 3).sum() >= 5

        return all(map(has, colours)) and not (without and has(without))

    wait_until(shown, f"{colours} on the strip", 60, interval=0.2)


def child(user, module):
    for process in user.saykey.processes():
        with contextlib.suppress(psutil.Error):
            if process.cmdline()[-1:] == [module]:
                return process
    return None


class Ear:
    """Listens to a sink, and tells the cues apart by their second note."""

    def __init__(self, desktop, sink):
        self._path = desktop.root / f"{sink}.heard"
        with self._path.open("wb") as file:
            desktop.spawn("parec", "-d", f"{sink}.monitor", *RAW, stdout=file)
        wait_until(lambda: self._path.stat().st_size, "the recorder")

    def cues(self):
        audio = np.fromfile(self._path, "<i2", self._path.stat().st_size // 2) / 32768
        found = []
        for name in ("start", "stop"):
            note = cue(name)[round(0.09 * RATE) : round(0.13 * RATE)]
            energy = np.convolve(audio**2, np.ones(len(note)), "valid") + 1e-6
            likeness = np.correlate(audio, note, "valid") / np.sqrt(energy * (note @ note))
            places = np.flatnonzero(likeness > 0.95)
            found += [(place, name) for place in places[np.diff(places, prepend=-RATE) > RATE // 5]]
        return [name for _, name in sorted(found)]

    def hears(self, *names):
        wait_until(lambda: self.cues() == list(names), lambda: f"{names} in {self.cues()}", interval=0.2)


def cue(name):
    return np.frombuffer(synthesise(name, RATE), "<i2").astype(np.float32) / 32768


def test_the_strip_shows_loading_then_grey_words_then_white_ones_and_goes_when_they_are_typed(user):
    user.saykey.start(settings="[commit]\nsilence_s = 2")
    assert child(user, DRAWER) is None
    user.holds_key()
    worker = psutil.Process(wait_until(lambda: user.saykey.status()["worker_pid"], "the worker"))
    worker.suspend()
    sees_on_strip(user.desktop, strip.LOADING)
    worker.resume()
    user.saykey.wait_for(power="active")
    narrow = strip_box(user.desktop)
    speaker = user.starts_saying("garden")
    wait_until(lambda: strip_box(user.desktop) not in (None, narrow), "the strip to widen for words", 60)
    sees_on_strip(user.desktop, strip.RECORDING, strip.PROVISIONAL, without=strip.FINAL)
    speaker.wait(60)
    sees_on_strip(user.desktop, strip.FINAL, without=strip.PROVISIONAL)
    user.releases_key()
    user.sees("garden")
    wait_until(lambda: not strip_box(user.desktop), "the strip to go")
    assert "PIL/_imagingft" not in " ".join(each.path for each in user.saykey.processes()[0].memory_maps())

    user.saykey.cli("sleep")
    wait_until(lambda: not child(user, DRAWER) and not child(user, PLAYER), "both children to end")


def test_a_double_tap_brings_the_badge_and_the_way_to_finish_and_a_hold_does_not(user):
    def has_badge():
        return (box := strip_box(user.desktop)) and screen(user.desktop).getpixel(
            (box[2] - 14, box[1] + 22)
        ) == ImageColor.getrgb(strip.RECORDING)

    user.saykey.start(model="tiny")
    user.holds_key()
    sees_on_strip(user.desktop, strip.RECORDING, without=strip.FINAL)
    assert not has_badge()
    user.releases_key()
    user.waits_for_saykey()
    user.taps_key()
    user.taps_key()
    wait_until(has_badge, "the badge", interval=0.2)
    sees_on_strip(user.desktop, strip.FINAL)


def test_the_strip_takes_neither_the_focus_nor_a_click(user):
    def xdotool(*arguments):
        return user.desktop.run("xdotool", *map(str, arguments)).stdout

    user.saykey.start()
    beneath = open_xterm(user.desktop)
    xdotool("windowmove", "--sync", beneath.window, 250, 270)
    user.window.focus()
    user.saykey.cli("record", "start")
    left, top, right, bottom = wait_until(lambda: strip_box(user.desktop), "the strip")
    assert int(xdotool("getwindowfocus")) == user.window.window
    xdotool("mousemove", (left + right) // 2, (top + bottom) // 2, "click", 1)
    wait_until(lambda: int(xdotool("getwindowfocus")) == beneath.window, "the click to go through")


def test_a_shortcut_shows_and_sounds_nothing_and_both_can_be_turned_off_and_on_while_running(user):
    ear = Ear(user.desktop, "speakers")

    def turn(overlay, sounds, hotkey):
        # The hotkey shows in the status, and so tells when the file has been read.
        feedback = f"[feedback]\noverlay = {overlay}\nsounds = {sounds}"
        user.saykey.configure(f'model = "base"\n[hotkey]\nkey = "{hotkey}"\n{feedback}')
        user.saykey.wait_for(hotkey=hotkey)
        user.hotkey = [hotkey]

    user.saykey.start()
    user.presses_key()
    user.keyboard.tap("c")
    user.releases_key()
    wait_until(lambda: user.window.text, "the shortcut")
    assert (child(user, DRAWER), child(user, PLAYER)) == (None, None)

    turn("false", "true", "f9")
    user.holds_key()
    ear.hears("start")
    assert child(user, DRAWER) is None
    user.releases_key()
    ear.hears("start", "stop")

    turn("true", "false", "f10")
    user.saykey.cli("record", "start")
    wait_until(lambda: strip_box(user.desktop) and not child(user, PLAYER), "the strip, and no player")
    turn("false", "false", "f9")
    wait_until(lambda: not strip_box(user.desktop) and not child(user, DRAWER), "the strip to go")
    assert ear.cues() == ["start", "stop"]


def test_sounds_that_the_microphone_hears_are_not_typed_and_cost_no_word(user):
    user.saykey.env["PULSE_SINK"] = "mic"
    ear = Ear(user.desktop, "mic")
    # A microphone that is kept open hears the stop sound too.
    user.saykey.start(settings="[audio]\nkeep_open = true").cli("wake")
    user.holds_key()
    ear.hears("start")
    user.says(1.0, cue("stop") * 4, 1.0, cue("start") * 4, 0.5)
    user.releases_key()
    ear.hears("start", "stop", "start", "stop")
    user.waits_for_saykey()
    assert user.window.text == ""

    user.presses_key()
    user.says(0.1, "report")
    user.releases_key()
    user.sees("report")

    speech = clip("window")
    speech = speech[np.argmax(abs(speech) > 0.01) :]
    speech[: len(cue("start"))] += cue("start") * 2
    user.dictates(sound(0.3, speech))
    user.sees("report", "window")


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["crash", "hang"])
def test_children_that_crash_or_hang_cost_no_words_and_are_replaced(user, fault):
    ear = Ear(user.desktop, "speakers")
    user.saykey.start()
    user.holds_key()
    wait_until(lambda: strip_box(user.desktop), "the strip")
    ear.hears("start")
    children = [child(user, DRAWER), child(user, PLAYER)]
    for each in children:
        each.send_signal(fault)
    user.says("report")
    user.releases_key()
    user.sees("report")
    wait_until(lambda: not any(each.is_running() for each in children), "both to be ended")
    user.holds_key()
    wait_until(lambda: strip_box(user.desktop), "a new strip")
    ear.hears("start", "start")


@pytest.fixture
def desktop():
    with Desktop() as desktop:
        yield desktop


def start_drawer(desktop):
    return desktop.spawn(sys.executable, "-m", DRAWER, stdin=subprocess.PIPE, bufsize=0)


def test_without_an_x_server_the_drawer_ends_quietly_and_never_says_that_it_is_ready(desktop):
    drawer = start_drawer(desktop)
    assert (drawer.wait(60), drawer.log.read_text()) == (0, "")


def test_the_strip_follows_the_active_monitor_and_the_scale_and_ends_with_its_input(desktop):
    desktop.start_x("1600x600")
    desktop.run("xrandr", "--setmonitor", "left", "800/200x600/150+0+0", "screen")
    desktop.run("xrandr", "--setmonitor", "right", "800/200x600/150+800+0", "none")
    drawer = start_drawer(desktop)
    drawer.stdin.write(msgspec.json.encode(View("listening")) + b"\n")

    def is_at(centre, height):
        box = strip_box(desktop)
        return box and ((box[0] + box[2]) // 2, box[3] - box[1]) == (centre, height)

    desktop.run("xdotool", "mousemove", "100", "100")
    wait_until(lambda: is_at(400, 44), "the strip on the pointer's monitor")
    desktop.spawn("xterm", "-geometry", "20x5+1000+50")
    wait_until(lambda: is_at(1200, 44), "the strip on the focused window's monitor")
    desktop.run("xrdb", "-nocpp", "-merge", input="Xft.dpi: 192\n")
    wait_until(lambda: is_at(1200, 88), "a strip of twice the size")
    drawer.stdin.close()
    assert drawer.wait(30) == 0


@pytest.mark.parametrize("compositor", [False, True])
def test_the_corners_are_round_and_smooth_with_and_without_a_compositor(desktop, compositor):
    desktop.start_x()
    if compositor:
        desktop.spawn("xcompmgr")
    desktop.spawn("xterm", "-bg", "white", "-geometry", "160x44+0+0", "-e", "cat")
    wait_until(
        lambda: screen(desktop).getpixel((500, 520)) == (255, 255, 255), "a white window", interval=0.2
    )
    start_drawer(desktop).stdin.write(msgspec.json.encode(View("listening", "Hello.")) + b"\n")
    sees_on_strip(desktop, strip.BODY, strip.FINAL)
    box = strip_box(desktop)
    assert (box[3] - box[1] > 44) == compositor, "only a compositor can show the shadow"
    margin = (box[3] - box[1] - 44) // 2
    corner = np.asarray(screen(desktop).crop(box).convert("L"))[margin:, margin:][:22, :22]
    assert corner[0, 0] > 230
    assert corner[-1, 10] < 40
    assert ((corner > 90) & (corner < 190)).sum() >= 5
