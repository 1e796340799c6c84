"""Puts clips through `saykey transcribe`."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import soundfile

from tests.rig.speech import CLIPS, RATE, SAYKEY, STORE


def transcribe(clips, model, settings="", language=None):
    """Each clip's JSON, by default with its language set; and the seconds that all took, loading aside."""
    results, seconds, environment = {}, 0.0, os.environ | STORE | {"LC_ALL": "en_US.UTF-8"}
    for setting in dict.fromkeys(language or clip.language for clip in clips):
        batch = [clip for clip in clips if (language or clip.language) == setting]
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "config.toml")
            config.write_text(settings, encoding="utf-8")
            paths = [f"{folder}/{number}.wav" for number in range(len(batch))]
            for path, clip in zip(paths, batch, strict=True):
                soundfile.write(path, clip.audio, RATE, "PCM_16")
            options = ("--json", "--model", model, "--language", setting, "--config", config)
            command = (SAYKEY, "transcribe", *options, CLIPS / "morning.flac", *paths)
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
                process.stdout.readline()  # The first file pays for the loading.
                started = time.perf_counter()
                results |= {clip: json.loads(process.stdout.readline()) for clip in batch}
                seconds += time.perf_counter() - started
    return [results[clip] for clip in clips], seconds


def texts(clips, model, settings="", language=None):
    return [result["text"] for result in transcribe(clips, model, settings, language)[0]]
