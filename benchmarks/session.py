"""One timed dictation on the real desktop."""

import contextlib
import itertools
import time

import numpy as np
import psutil

from benchmarks.peers import Run, peak_mb
from tests.rig.desktop import Desktop
from tests.rig.speech import RATE
from tests.rig.user import User

RELEASE_AFTER_S = 0.25
_POLL_S = 0.002


@contextlib.contextmanager
def user_at_desktop():
    with Desktop() as desktop, contextlib.closing(User(desktop)) as user:
        yield user


def until_release(clip, release_after_s):
    """What is heard while the key is down, and what after."""
    release = clip.speech_span()[1] + int(release_after_s * RATE)
    audio = np.pad(clip.audio, (0, max(0, release - len(clip.audio))))
    return audio[:release], audio[release : release + RATE // 2]


def cpu_seconds(saykey):
    total = 0.0
    for process in saykey.processes():
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def release_and_wait(user, follower):
    """Seconds from the release to the last change of the window's text."""
    text, changed, idle_since = user.window.text, None, None
    released = time.monotonic()
    user.releases_key()
    while (now := time.monotonic()) < (idle_since or now) + 0.2:
        if (current := user.window.text) != text:
            text, changed = current, time.monotonic()
        if idle_since is None and not follower.values("status", "busy")[-1]:
            idle_since = now
        time.sleep(_POLL_S)
    return released, (changed or released) - released


def dictate(user, clip, release_after_s):
    held, after = until_release(clip, release_after_s)
    speech_start_s = clip.speech_span()[0] / RATE
    follower, earlier, cpu = user.saykey.follow(text=True), len(user.window.text), cpu_seconds(user.saykey)
    timing = []
    user.presses_key()
    user.says_in_two(held, lambda: timing.extend(release_and_wait(user, follower)), after)
    follower.close()
    released, wait_s = timing
    extra = _previews(follower.events, released - len(held) / RATE + speech_start_s)
    extra["phrases"] = follower.values("final", "text")
    extra["held_s"] = len(held) / RATE
    peak = sum(peak_mb(process.pid) for process in user.saykey.processes())
    return Run(user.window.text[earlier:], wait_s, cpu_seconds(user.saykey) - cpu, peak, extra)


def _previews(events, speech_started):
    """A preview is furthest behind just before the next text takes its place."""
    shown = [event for event in events if event["type"] in ("interim", "final") and event["text"]]
    lags = [
        event["behind_s"] + following["at"] - event["at"]
        for event, following in itertools.pairwise(shown)
        if event["type"] == "interim"
    ]
    return {"first_words_s": shown[0]["at"] - speech_started, "worst_lag_s": max(lags)} if lags else {}
