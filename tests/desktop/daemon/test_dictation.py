"""Hold the key, speak, and the words are in the window: nothing here is faked."""

import fcntl
import json
import os
from itertools import cycle, pairwise

import jiwer
import numpy as np
import pytest
import soundfile
import soxr

from tests.rig.apps import open_gtk, open_xterm
from tests.rig.daemon import AS_PROSE
from tests.rig.desktop import wait_until
from tests.rig.logind import Logind
from tests.rig.panel import Panel
from tests.rig.speech import CORPUS, RATE, TEXTS, clip, hiss, pcm, said, sound, words


def two_recordings():
    """Of a person if the corpus is here, or else of the synthetic voice."""
    if not CORPUS.is_dir():
        return [(clip(name), TEXTS[name]) for name in ("report", "garden")]
    entries = map(json.loads, (CORPUS / "manifest.jsonl").read_text().splitlines())
    chosen = [each for each in entries if each["path"].startswith("en/ls-1089")][:2]
    return [(soundfile.read(CORPUS / "audio" / e["path"], dtype="float32")[0], e["text"]) for e in chosen]


def test_a_recording_is_typed_with_its_first_phrase_before_the_release(user):
    (first, first_text), (second, second_text) = two_recordings()
    panel = Panel(user.desktop)
    user.saykey.start(model="small")

    def matches(text):
        return user.window.text and jiwer.wer(" ".join(words(text)), " ".join(words(user.window.text))) < 0.2

    user.holds_key()
    user.says(first)
    wait_until(lambda: matches(first_text), lambda: f"the first phrase in {user.window.text!r}", 60)
    assert panel.icon_state() == "recording"
    user.says(second)
    user.releases_key()
    wait_until(lambda: matches(f"{first_text} {second_text}"), lambda: f"both in {user.window.text!r}", 60)
    wait_until(lambda: not user.microphone_is_open(), "the microphone to close")


def test_speech_that_starts_with_the_press_keeps_its_first_word_while_the_model_sleeps(user):
    assert user.saykey.start().status()["power"] == "sleep"
    user.presses_key()
    user.says(0.1, "report")
    user.releases_key()
    user.sees("report")


def test_a_release_during_the_last_syllable_keeps_the_last_word(user):
    user.saykey.start().cli("wake")
    user.holds_key()
    speech, cut = clip("window"), int(0.3 * RATE)
    user.says_in_two(speech[:-cut], user.releases_key, speech[-cut:])
    user.sees("window")


@pytest.mark.parametrize("keys", [["f9"], ["ctrl", "alt", "space"]])
def test_a_held_key_that_repeats_makes_one_recording_and_never_reaches_the_app(user, keys):
    user.hotkey = keys
    follower = user.saykey.start("--hotkey", " + ".join(keys).title(), settings=AS_PROSE).follow()
    user.holds_key()
    user.says("report")
    user.sees("report")
    user.says("window")
    user.releases_key()
    user.sees("report", "window")
    assert user.window.text == f"{TEXTS['report']} {TEXTS['window']}"
    recording = follower.values("status", "recording")
    assert sum(now and not before for before, now in pairwise(recording)) == 1


def test_speech_after_a_stray_scroll_is_typed(user):
    user.saykey.start()
    user.presses_key()
    user.keyboard.wheel()
    user.says(0.3, "report", 0.5)
    user.releases_key()
    user.sees("report")


@pytest.mark.parametrize("other", ["c", "click"])
def test_a_shortcut_on_the_hotkey_reaches_the_app_and_wakes_nothing(user, other):
    follower = user.saykey.start().follow()
    user.presses_key()
    user.keyboard.tap("c") if other == "c" else user.keyboard.click()
    user.says("morning", 0.5)
    user.releases_key()
    assert user.window.text == ("\x03" if other == "c" else "")
    assert set(follower.values("status", "state")) == {"sleep"}
    assert not user.microphone_is_open()
    assert not user.notifications.seen


def test_a_tap_ends_its_recording_and_types_nothing(user):
    user.saykey.start()
    user.taps_key()
    user.says("morning", 0.5)
    user.sees_nothing_typed()
    assert not user.microphone_is_open()
    assert user.saykey.status()["worker_pid"] is None


def test_a_hold_over_silence_and_hiss_types_nothing(user):
    user.saykey.start()
    user.dictates(1.0, hiss(2, dbfs=-30))
    user.sees_nothing_typed()


def test_two_dictations_in_a_row_keep_their_order_with_one_space_between(user):
    user.saykey.start(settings=AS_PROSE)
    user.dictates("garden")
    user.dictates("morning")
    user.sees("garden", "morning")
    assert user.window.text == f"{TEXTS['garden']} {TEXTS['morning']}"


def test_a_double_tap_locks_recording_on_until_the_next_tap(user):
    user.saykey.start()
    user.taps_key()
    user.taps_key()
    user.saykey.wait_for(state="recording")
    user.says("report")
    user.sees("report")
    assert user.saykey.status()["recording"]
    user.taps_key()
    user.saykey.wait_for(recording=False)


def test_toggle_mode_ends_by_itself_after_silence(user):
    user.saykey.start(settings='[hotkey]\nmode = "toggle"\ntoggle_silence_s = 3')
    user.taps_key()
    user.saykey.wait_for(state="recording")
    user.says("report")
    user.saykey.wait_for(recording=False)
    user.sees("report")


def test_escape_cancels_and_last_still_has_the_words(user):
    user.saykey.start(settings="[commit]\nsilence_s = 10")
    user.holds_key()
    user.says("report")
    user.keyboard.tap("escape")
    user.releases_key()
    assert user.last() == said("report")
    user.sees_nothing_typed()
    user.saykey.cli("last", "--type")
    wait_until(lambda: user.window.text == "zplease send the report today", "the text typed again")


def test_text_is_kept_when_the_focus_has_moved(user):
    user.saykey.start(settings="[commit]\nsilence_s = 10")
    user.holds_key()
    user.says("report")
    first, user.window = user.window, open_xterm(user.desktop)
    user.releases_key()
    assert "report" not in user.is_told("focus moved")
    user.sees_nothing_typed()
    assert first.text == ""
    assert user.last() == said("report")


def test_locking_the_screen_stops_the_recording_and_types_nothing(user):
    logind = Logind(user.desktop)
    user.saykey.start(settings="[commit]\nsilence_s = 10")
    user.holds_key()
    user.says("report")
    logind.lock()
    user.saykey.wait_for(locked=True, recording=False, busy=False)
    user.releases_key()
    assert "locked" in user.saykey.cli("record", "start", check=False).stderr
    logind.unlock()
    user.saykey.wait_for(locked=False)
    user.sees_nothing_typed()
    assert user.last() == said("report")


def test_record_commands_dictate_into_a_gtk_app_under_a_german_layout(user):
    user.desktop.run("setxkbmap", "de")
    app = open_gtk(user.desktop)
    user.saykey.start()
    user.saykey.cli("record", "start")
    user.saykey.wait_for(state="recording")
    user.says("report")
    user.saykey.cli("record", "toggle")
    user.sees("report", window=app)


def test_a_follower_sees_previews_and_then_the_final(user):
    user.saykey.start(settings=AS_PROSE).cli("wake")
    follower, bystander = user.saykey.follow(text=True), user.saykey.follow()
    clips, spoken = cycle(("garden", "report", "window")), []
    user.holds_key()
    # A busy machine makes fewer previews.
    while len(follower.values("interim", "text")) < 2:
        assert len(spoken) < 12, "too few previews"
        spoken.append(next(clips))
        user.says(spoken[-1])
    user.releases_key()
    user.sees(*spoken)
    assert all(before != after for before, after in pairwise(follower.values("interim", "text")))
    assert words(" ".join(follower.values("final", "text"))) == words(user.window.text)
    assert {event["type"] for event in bystander.events} <= {"status", "power"}


def test_a_microphone_of_the_sound_server_is_found_by_its_description(user):
    describe = "sink_properties=device.description=Studio"
    options = ("sink_name=usb", "rate=48000", "channels=2", "norewinds=1", describe)
    user.desktop.run("pactl", "load-module", "module-null-sink", *options)
    user.saykey.start(settings='[audio]\ndevice = "studio"')
    user.dictates("report", sink="usb")
    user.sees("report")


def test_a_stereo_microphone_fixed_at_48_khz_is_resampled(user):
    """A sound server would convert, so this is an ALSA device that reads a pipe and has no converter."""
    os.mkfifo(pipe := user.desktop.root / "microphone")
    (user.desktop.home / ".asoundrc").write_text(f"""
        pcm.pipe {{ type file; slave.pcm null; file /dev/null; infile "{pipe}" }}
        pcm.studio {{
            type plug; rate_converter none; slave {{ pcm pipe; rate 48000; channels 2; format S16_LE }}
        }}""")
    speech = pcm(np.repeat(soxr.resample(sound(0.3, "report", 1.5), RATE, 48_000), 2))
    with pipe.open("r+b", buffering=0) as device:
        # The speech goes in at once, as ALSA fills a short read with stale audio.
        fcntl.fcntl(device, fcntl.F_SETPIPE_SZ, 1 << 20)
        user.saykey.start(settings='[audio]\ndevice = "studio"')
        user.presses_key()
        wait_until(lambda: device.write(bytes(64)) and user.saykey.status()["state"] == "recording", "audio")
        device.write(speech)
        wait_until(lambda: device.write(bytes(64)) and user.window.text, lambda: user.saykey.log, 60)
        user.releases_key()
        wait_until(lambda: device.write(bytes(64)) and not user.saykey.status()["busy"], "the end")
        user.sees("report")


def test_a_microphone_kept_open_catches_speech_from_before_the_press(user):
    user.saykey.start(settings="[audio]\nkeep_open = true")
    wait_until(user.microphone_is_open, "the microphone to open")
    speech, cut = sound(1.0, "report", 0.3), int(1.25 * RATE)
    user.says_in_two(speech[:cut], user.presses_key, speech[cut:])
    user.releases_key()
    user.sees("report")
    assert user.microphone_is_open()
    user.saykey.cli("pause")
    wait_until(lambda: not user.microphone_is_open(), "the microphone to close")


def test_an_enter_just_after_the_release_arrives_after_the_text(user):
    # Awake, since Enter waits only so long, and a busy machine loads a model slowly.
    user.saykey.start().cli("wake")
    user.dictates("report")
    user.keyboard.tap("enter")
    user.sees("report")
    wait_until(lambda: user.window.text.endswith("today\n"), lambda: user.window.text)
    assert user.window.text.count("\n") == 1


def test_a_mouse_button_dictates_in_its_own_language_despite_a_scroll(user):
    user.saykey.start(settings='language = "de"\nhotkey.extra = [{ key = "mouse_back", language = "en" }]')
    user.hotkey, follower = ["mouse_back"], user.saykey.follow(text=True)
    user.presses_key()
    user.keyboard.wheel()
    user.dictates("report")
    user.sees("report")
    assert follower.values("final", "language") == ["en"]


def test_a_binding_may_give_its_own_language(user):
    follower = user.saykey.start(settings='language = "de"').follow(text=True)
    refused = user.saykey.cli("record", "start", "--language", "elvish", check=False)
    assert refused.returncode and "elvish" in refused.stderr and not user.saykey.status()["recording"]
    user.saykey.cli("record", "start", "--language", "en", "--task", "transcribe")
    wait_until(user.microphone_is_open, "the microphone")
    user.says("report")
    user.saykey.cli("record", "stop")
    user.sees("report")
    assert follower.values("final", "language") == ["en"]
