from types import SimpleNamespace

import pytest

from saykey.desktop.interfaces import KeyAction, KeyEvent
from saykey.dictation.gestures import Gestures
from saykey.settings.hotkey import parse_hotkey
from saykey.settings.schema import HotkeySettings

KEYS = {"down": KeyAction.PRESSED, "up": KeyAction.RELEASED, "esc": KeyAction.ESCAPE}
KEYS |= {"other": KeyAction.OTHER_INPUT, "wheel": KeyAction.IDLE_INPUT}


class Bench:
    """Both the clock and the recorder. `calls` lists only those that changed something."""

    def __init__(self):
        self.now, self.timers, self.calls, self.state = 0.0, [], [], "idle"

    def call_later(self, delay, callback):
        timer = [self.now + delay, callback]
        self.timers.append(timer)
        return SimpleNamespace(cancel=lambda: timer in self.timers and self.timers.remove(timer))

    def wait(self, seconds):
        self.now += seconds
        for timer in [each for each in self.timers if each[0] <= self.now]:
            self.timers.remove(timer)
            timer[1]()

    def _become(self, state, call):
        if state != self.state and (call == "begin" or self.state != "idle"):
            self.state = state
            self.calls.append(call)

    def begin(self, translate):
        self._become("tentative", "begin")

    def confirm(self, hands_free):
        self._become(*["hands-free" if hands_free else "held"] * 2)

    def finish(self):
        self._become("idle", "finish")

    def cancel(self):
        self._become("idle", "cancel")

    def discard(self):
        self._become("idle", "discard")


@pytest.mark.parametrize(
    ("key", "mode", "script", "expected"),
    [
        ("ctrl_r", "hold", "down 0.15", "begin"),
        ("ctrl_r", "hold", "down 2 up", "begin held finish"),
        ("ctrl_r", "hold", "down 0.05 up 1", "begin discard"),
        ("ctrl_r", "hold", "down 0.1 other 1 up", "begin discard"),
        ("ctrl_r", "hold", "down 0.4 wheel 1 up", "begin held discard"),
        ("ctrl_r", "hold", "down 0.6 other 1 up", "begin held finish"),
        ("ctrl_r", "hold", "down 1 esc 1 up", "begin held cancel"),
        ("ctrl_r", "hold", "down 0.1 up 0.1 down 0.1 up 9", "begin discard begin hands-free"),
        ("ctrl_r", "hold", "down up down up 9 down other up 1", "begin discard begin hands-free"),
        ("ctrl_r", "hold", "down up down up 9 down 0.1 up", "begin discard begin hands-free finish"),
        ("ctrl_r", "hold", "down 0.1 up 0.5 down 0.1 up", "begin discard begin discard"),
        ("ctrl_r", "hold", "down other up down other up", "begin discard begin discard"),
        ("ctrl_r", "hold", "down 0.1 up 0.1 down 2 up", "begin discard begin held finish"),
        ("ctrl_r", "toggle", "down 0.1 up 5 down 0.1 up", "begin hands-free finish"),
        ("ctrl_r", "toggle", "down 0.1 other up 1", "begin discard"),
        ("f9", "hold", "down 0.1 other 1 up", "begin held finish"),
        ("f9", "toggle", "down up 5 down", "begin hands-free finish"),
    ],
)
def test_gestures(key, mode, script, expected):
    bench = Bench()
    gestures = Gestures(bench, bench, HotkeySettings(key=parse_hotkey(key), mode=mode))
    for step in script.split():
        gestures.on_key(KeyEvent(KEYS[step], bench.now)) if step in KEYS else bench.wait(float(step))
    assert bench.calls == expected.split()
