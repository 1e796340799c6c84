"""The translator and the voice, in the real daemon with real weights."""

import contextlib
import json
import signal

import psutil

from tests.rig.daemon import AS_PROSE
from tests.rig.desktop import wait_until
from tests.rig.panel import Panel
from tests.rig.speech import SAYKEY, TEXTS, install_model
from tests.rig.voice import voice_part

T5 = "google-t5/t5-small"
LONG = "The weather will be fine tomorrow, with a light wind from the west. " * 20


def workers(user):
    found = []
    for process in user.saykey.processes():
        with contextlib.suppress(psutil.Error):
            found += [process] if "saykey.resources.host" in process.cmdline() else []
    return found


def is_sounding(user):
    return bool(user.desktop.run("pactl", "list", "short", "sink-inputs").stdout.strip())


def test_the_tray_turns_translation_on_and_sleep_ends_its_process(user):
    install_model(T5)
    panel = Panel(user.desktop)
    user.saykey.start(settings=f'{AS_PROSE}[translation]\nmodel = "{T5}"\n')
    panel.choose("Output", "Translated into…", "French")
    user.saykey.wait_for(translate_to="fr")
    user.holds_key()
    wait_until(lambda: len(workers(user)) == 2, "the translator to wake")
    user.says("report")
    user.releases_key()
    wait_until(lambda: "rapport" in user.window.text, lambda: f"French in {user.window.text!r}", timeout=60)
    user.waits_for_saykey()
    [item] = user.saykey.ask("history")["items"]
    assert item["said"] == TEXTS["report"] and "rapport" in item["text"]
    user.saykey.cli("sleep")
    assert not workers(user) and "rapport" not in user.saykey.log

    user.saykey.cli("record", "start", "--translate-to", "Spanish")
    user.says("garden")
    user.saykey.cli("record", "stop")
    assert "does not translate English to Spanish" in user.is_told("was not translated")
    wait_until(lambda: TEXTS["garden"] in user.window.text, "the original")

    checks = json.loads(user.saykey.cli("doctor", "--json", check=False).stdout)["checks"]
    [translator] = [check for check in checks if check["name"] == "translator"]
    assert translator["result"] == "ok" and "English to French" in translator["detail"]
    assert "translator: English to French" in user.saykey.cli("models", "list").stdout


def test_what_is_read_through_the_speakers_is_not_dictated_back(user):
    voice_part()
    # The microphone hears the speakers, and keeps half a second from before the press.
    user.saykey.env["PULSE_SINK"] = "mic"
    user.saykey.start(settings="[audio]\nkeep_open = true\n[feedback]\nsounds = false\n")
    level = user.saykey.meter()
    reading = user.desktop.spawn(SAYKEY, "read", LONG, env=user.saykey.env)
    wait_until(
        lambda: sum(peak > 0.1 for peak in level.values("level", "peak")) > 20, "the voice", timeout=60
    )
    level.close()
    user.dictates("report")
    assert reading.wait(10) == 0
    user.sees("report")

    for stop in (lambda _: user.keyboard.tap("escape"), lambda process: process.send_signal(signal.SIGINT)):
        reading = user.desktop.spawn(SAYKEY, "read", LONG, env=user.saykey.env)
        wait_until(lambda: is_sounding(user), "the voice", timeout=60)
        stop(reading)
        user.saykey.wait_for(reading=False, timeout=10)
        wait_until(lambda: not is_sounding(user), "silence")

    user.saykey.cli("read")
    assert len(workers(user)) == 2 and "weather" not in user.saykey.log
    user.saykey.cli("sleep")
    assert not workers(user)
