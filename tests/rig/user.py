"""Someone at a test desktop, with a voice, a keyboard and a terminal."""

import itertools
import subprocess

from tests.rig.apps import open_xterm
from tests.rig.daemon import Saykey
from tests.rig.desktop import wait_until
from tests.rig.keyboard import Keyboard
from tests.rig.notifications import Notifications
from tests.rig.speech import pcm, said, sound, words

_numbers = itertools.count()


def play(desktop, audio, sink="mic"):
    """Starts playing into the microphone, and returns the player."""
    path = desktop.root / f"speech-{next(_numbers)}.pcm"
    path.write_bytes(pcm(audio))
    options = ("--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=60")
    return desktop.spawn("pacat", "-d", sink, *options, str(path))


class User:
    def __init__(self, desktop, screen_size="1000x600"):
        self.desktop = desktop
        desktop.start_x(screen_size)
        self.bus = desktop.start_bus()
        desktop.start_bus("system-bus")
        self.sound_server = desktop.start_sound()
        desktop.run("pactl", "load-module", "module-null-sink", "sink_name=speakers", "norewinds=1")
        desktop.run("pactl", "set-default-sink", "mic")
        self.notifications = Notifications(desktop)
        self.keyboard = Keyboard(desktop)
        self.window = open_xterm(desktop)
        self.saykey = Saykey(desktop)
        # Or the microphone would hear Saykey's own sounds.
        self.saykey.env["PULSE_SINK"] = "speakers"
        self.hotkey = ["ctrl_r"]

    def close(self):
        self.keyboard.close()
        self.notifications.stop()

    def presses_key(self):
        for key in self.hotkey:
            self.keyboard.down(key)

    def holds_key(self):
        self.presses_key()
        self.saykey.wait_for(state="recording")

    def releases_key(self):
        for key in self.hotkey:
            self.keyboard.up(key)

    def taps_key(self):
        self.presses_key()
        self.releases_key()

    def starts_saying(self, *parts, sink="mic"):
        return play(self.desktop, sound(*parts), sink)

    def says(self, *parts, sink="mic"):
        player = self.starts_saying(*parts, sink=sink)
        assert player.wait(120) == 0
        self.desktop.stop(player)

    def says_in_two(self, before, action, after):
        """One unbroken sound, with `action` done as the microphone gets to the end of `before`."""
        options = ("--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=10")
        ear = self.desktop.spawn("parec", "-d", "mic.monitor", *options, stdout=subprocess.PIPE)
        ear.stdout.read(2)
        player = self.starts_saying(before, after)
        while ear.stdout.read(2) == bytes(2):
            pass
        ear.stdout.read(len(pcm(before).lstrip(bytes(1))))
        action()
        player.wait(60)
        self.desktop.stop(ear)
        ear.stdout.close()

    def dictates(self, *parts, sink="mic"):
        self.holds_key()
        self.says(*parts, sink=sink)
        self.releases_key()

    def waits_for_saykey(self):
        self.saykey.wait_for(recording=False, busy=False)

    def sees(self, *names, window=None):
        """Exactly these clips' words are in the window, and no more are coming."""
        window = window or self.window
        wait_until(
            lambda: words(window.text) == said(*names),
            lambda: f"{names} in {window.text!r}\n{self.saykey.log}",
            timeout=60,
        )
        if not self.saykey.status()["recording"]:
            self.waits_for_saykey()
            assert words(window.text) == said(*names)

    def sees_nothing_typed(self):
        """A key of the user's own follows whatever Saykey sent, so its arrival shows that nothing did."""
        self.waits_for_saykey()
        self.keyboard.tap("z")
        assert wait_until(lambda: "z" in self.window.text and self.window.text, "the marker") == "z"

    def is_told(self, phrase):
        def notices():
            return [" ".join(notice) for notice in self.notifications.seen]

        found = wait_until(
            lambda: [each for each in notices() if phrase in each],
            lambda: f"{phrase!r} in {notices()}\n{self.saykey.log}",
            timeout=90,
        )
        return found[0]

    def microphone_is_open(self):
        return bool(self.desktop.run("pactl", "list", "short", "source-outputs").stdout.strip())

    def last(self):
        return words(self.saykey.cli("last").stdout)
