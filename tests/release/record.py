"""Records the fixtures. Run it with the release's own Python: see README.md."""

import json
import re
import shutil
import signal
import tomllib
from pathlib import Path

import numpy as np
import soundfile

from tests.release.surface import RECORDED, a_user, tour
from tests.rig.speech import RATE, install_model, said, words

STORED = Path(__file__).with_name("stored")
ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "cp1252")
MARKED = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
EVERY_KEY = """
model = small; language = en, fr; task = translate
hotkey.key = ctrl+alt+space; hotkey.translate_key = f10; hotkey.mode = toggle
hotkey.toggle_silence_s = 30; hotkey.max_recording_s = 600; audio.device = Røde; audio.keep_open = true
commit.interim_s = 0.5; commit.silence_s = 1.2; commit.max_phrase_s = 15; sleep.idle_s = 10
sleep.deep_s = never; engine.device = cpu
engine.window = full; engine.budget_s = 2.5; limits.threads = 2; limits.ram_mb = 4000
typing.method = paste; desktop.hotkeys = evdev; desktop.typist = virtual-keyboard
text.vocabulary = Zoë, Kubernetes; text.commands = false; text.spoken_punctuation = true
text.remove_fillers = true; text.hook = ~/bin/tidy --formal; text.hook_timeout_s = 2
text.replacements.cafe = café; text.replacements.euro sign = €; feedback.overlay = false
feedback.sounds = false; history.save = true; history.keep_days = 7
"""
SPOKEN = """{ it = { new_line = ["a capo"], new_paragraph = ["paragrafo"], scratch_that = ["cancella ciò"], \
fillers = ["ehm"], punctuation = { virgola = "," } } }"""
APPS = """[{ match = ["slack", "discord*"], method = "type", paste_chord = "ctrl+v", \
line_break = "shift+enter", language = "de", style = "plain" }]"""
# What the release's manual allows besides what one tour happens to see.
ALSO = {
    r"status.*\.(model|profile|download|error|slow_cause)": "string or null",
    r"models\[\]\.error|waits\[\]\.cause": "string or null",
    r"status.*\.worker_pid|models\[\]\.bytes": "integer or null",
}


def record_surface():
    seen = tour()
    for name, values in seen.items():
        for pattern, types in ALSO.items():
            values.update(types.split(" or ") if re.search(f"({pattern})$", name) else ())
    facts = {name: " or ".join(sorted(values)) for name, values in sorted(seen.items())}
    RECORDED.write_text(json.dumps(facts, indent=0) + "\n")


def record_configs(saykey):
    changes = [each.split(" = ") for each in re.split("; |\n", EVERY_KEY.strip())]
    for encoding, mark in [*((each, "") for each in ENCODINGS), *((each, "\ufeff") for each in MARKED)]:
        path = STORED / f"config-{encoding}{mark and '-marked'}.toml"
        line_end = "\n" if encoding == "utf-8" and not mark else "\r\n"
        path.write_bytes(f"{mark}# Réglages{line_end}".encode(encoding))
        for key, value in (*changes, ("spoken", SPOKEN), ("apps", APPS)):
            saykey.cli("config", "set", "--config", path, key, value)
    shown, defaults = (saykey.cli("config", "show", *flag).stdout for flag in (("--config", path), ()))
    assert not {line for line in defaults.splitlines() if "=" in line} & set(shown.splitlines())
    return tomllib.loads(shown)


def record_models():
    from saykey.speech import store

    for name in ("tiny", "Acme/Whisper_v2.1"):
        folder = STORED / "models" / store.store_path(name).name
        shutil.copytree(install_model("tiny"), folder, ignore=shutil.ignore_patterns(store.MANIFEST))
        store.write_manifest(folder, name)
        for file in set(folder.iterdir()) - {folder / store.MANIFEST}:
            file.unlink()


def record_history_and_check_recovery(user):
    settings = 'history.save = true\ntext.replacements = { kitchen = "café’s 台所" }\ncommit.silence_s = 10'
    saykey = user.saykey.start(model="tiny", settings=settings)
    for name in ("report", "window"):
        user.dictates(name)
        user.waits_for_saykey()
    history = list(map(json.loads, saykey.cli("history", "--json").stdout.splitlines()))
    user.holds_key()
    user.says(0.3, "report", 2)
    saykey.process.send_signal(signal.SIGKILL)
    [left] = (user.desktop.runtime / "saykey/unheard").iterdir()
    assert re.fullmatch(r"\d{20}\.pcm", left.name)
    # Read as bare 16-bit samples at 16 kHz, it is the clip.
    soundfile.write(wav := user.desktop.root / "left.wav", np.fromfile(left, "<i2"), RATE)
    assert words(saykey.cli("transcribe", wav).stdout) == said("report")
    shutil.copy(Path(saykey.env["XDG_DATA_HOME"], "saykey/history.sqlite"), STORED)
    return history


def main():
    record_surface()
    shutil.rmtree(STORED, ignore_errors=True)
    STORED.mkdir()
    record_models()
    with a_user() as user:
        printed = {"config": record_configs(user.saykey), "history": record_history_and_check_recovery(user)}
    (STORED / "printed.json").write_text(json.dumps(printed, indent=2, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
