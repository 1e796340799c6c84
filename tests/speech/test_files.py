"""`saykey transcribe`: formats, folders, pipes, and output that fails."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from saykey.cli.transcribe import transcribe as command
from saykey.errors import SaykeyError
from tests.rig.recordings import encoded, parsed
from tests.rig.speech import CLIPS, RATE, SAYKEY, TEXTS, clip, install_model, said, sound, words

REPORT = CLIPS / "report.flac"


def line(*arguments, model="tiny"):
    install_model(model)
    return [SAYKEY, "transcribe", "--model", model, "--language", "en", *arguments]


def run(arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 200} | options
    done = subprocess.run(arguments, **options)
    return done.returncode, (done.stdout or b"").decode(), done.stderr.decode()


def wav(*parts, **options):
    return encoded(sound(*parts), "wav", "pcm_s16le", RATE, **options)


@pytest.mark.parametrize(("model", "form", "kind"), [("parakeet", "srt", "srt"), ("tiny", "vtt", "webvtt")])
def test_cues_follow_the_speech_with_either_engine(model, form, kind):
    parts = (2.0, "report", 3.0, "garden", 0.4, "window", 2.0)
    code, document, _ = run(line("--format", form, "-", model=model), input=wav(*parts))
    cues = parsed(document, kind)
    assert code == 0 and words(" ".join(text.replace(r"\N", " ") for *_, text in cues)) == said(*parts[1::2])
    assert all(one[0] < one[1] <= other[0] for one, other in pairwise(cues))
    assert all(len(each) <= 42 for *_, text in cues for each in text.split(r"\N"))
    for place in (1, 3, 5):
        loud = (np.flatnonzero(np.abs(clip(parts[place])) > 0.02) + len(sound(*parts[:place]))) / RATE
        assert min(abs(start - loud[0]) for start, *_ in cues) < 0.4
        assert min(abs(end - loud[-1]) for _, end, _ in cues) < 0.7


def test_whispers_translation_has_no_word_times_and_still_has_cues(tmp_path):
    (config := tmp_path / "translate.toml").write_text('task = "translate"')
    options = ("--config", config, "--language", "fr", "--format", "srt", "-")
    cues = parsed(run(line(*options), input=wav(3.0, "french", 3.0))[1], "srt")
    assert cues[0][0] == pytest.approx(3, abs=0.5)
    assert cues[-1][1] == pytest.approx(3 + len(clip("french")) / RATE, abs=1)


def test_a_folder_gets_a_document_for_each_file_and_keeps_what_is_there(tmp_path):
    (tmp_path / "talk.v2.wav").write_bytes(wav("report", 3.0, "window"))
    (tmp_path / "quiet.wav").write_bytes(wav(1.0))
    (out := tmp_path / "out").mkdir()
    (out / "report.txt").write_text("Corrected by hand.")
    files = ("talk.v2.wav", "missing.wav", "quiet.wav", REPORT, "-")
    options = ("--format", "paragraphs", "--output-dir", "out")
    code, printed, errors = run(line(*options, *files), cwd=tmp_path, input=wav("window"))
    assert (code, printed) == (1, "")
    assert {each.name: each.read_text() for each in out.iterdir()} == {
        "talk.v2.txt": f"{TEXTS['report']}\n\n{TEXTS['window']}\n",
        "quiet.txt": "\n",
        "report.txt": "Corrected by hand.",
        "stdin.txt": f"{TEXTS['window']}\n",
    }
    assert all(each in errors for each in ("Add --overwrite", "missing.wav: No such", "quiet.wav: no words"))


def test_overwrite_replaces_a_file_and_what_cannot_be_written_is_printed(tmp_path):
    (tmp_path / "report.json").write_text("old")
    (tmp_path / "window.json").mkdir()
    options = ("--format", "json", "--output-dir", tmp_path, "--overwrite")
    code, printed, errors = run(line(*options, REPORT, CLIPS / "window.flac"))
    entry = json.loads((tmp_path / "report.json").read_text())
    assert [word["text"] for word in entry["words"]] == entry["text"].split() == TEXTS["report"].split()
    assert (code, words(json.loads(printed)["text"])) == (1, said("window"))
    assert "Its text is on standard output" in errors and not list(tmp_path.glob(".saykey*"))


def test_a_partial_transcript_never_takes_the_proper_name(tmp_path):
    (tmp_path / "talk.wav").write_bytes(wav("report", 1.0, "window")[: len(wav("report", 0.5))])
    (tmp_path / "talk.txt").write_text("Whole.")
    code, printed, errors = run(line("--output-dir", ".", "--overwrite", "talk.wav"), cwd=tmp_path)
    assert (code, printed, (tmp_path / "talk.txt").read_text()) == (1, "", "Whole.")
    assert words((tmp_path / "talk.partial.txt").read_text()) == said("report")
    assert "goes to talk.partial.txt" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--json --format srt a.wav", "short for --format json"),
        ("--format vtt a.wav b.wav", "Add --output-dir"),
        ("--format paragraphs a.wav b.wav", "Add --output-dir"),
        ("--format srt --dictation a.wav", "Leave out --dictation"),
        ("--overwrite a.wav", "goes with --output-dir"),
        ("- -", "only once"),
        ("--output-dir out a.wav old/A.mp3", "would both be written to out/A.txt"),
        ("--output-dir out a.wav a.partial.wav", "would both be written to out/a.partial.txt"),
        ("--output-dir . --overwrite notes.txt", "is one of the files to transcribe"),
        ("--output-dir notes.txt a.wav", "is a file"),
        ("--output-dir notes.txt/out a.wav", "can't write in notes.txt/out"),
        ("--output-dir . notes.wav", "notes.txt is there already"),
    ],
)
def test_what_cannot_work_is_refused_before_any_model_is_needed(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("saykey.cli.transcribe.ModelPlan", None)
    (tmp_path / "notes.txt").write_text("mine")
    result = CliRunner().invoke(command, arguments.split())
    assert isinstance(result.exception, SystemExit | SaykeyError)
    assert message in result.output + str(result.exception)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_a_terminal_is_not_waited_on():
    screen, terminal = pty.openpty()
    code, _, errors = run(line("-"), stdin=terminal)
    os.close(screen)
    os.close(terminal)
    assert code == 2 and "Nothing is piped" in errors


def test_a_piped_m4a_a_wav_cut_short_and_a_latin_1_name(tmp_path):
    m4a = encoded(sound("report", 1.0, "garden", "window"), "ipod", "aac")
    assert m4a.index(b"moov") > 1 << 16
    (cut := tmp_path / "cut.wav").write_bytes(wav("report", 1.0, "window")[: len(wav("report", 0.5))])
    latin = shutil.copy(REPORT, tmp_path / os.fsdecode(b"caf\xe9.flac"))
    code, printed, errors = run(line("--json", "/dev/stdin", cut, latin, f"{latin}.gone"), input=m4a)
    piped, short, named, gone = map(json.loads, printed.splitlines())
    assert (piped["error"], words(piped["text"])) == (None, said("report", "garden", "window"))
    assert (code, words(short["text"])) == (1, said("report"))
    assert "cut short" in short["error"] and short["error"] in errors
    assert named["file"].endswith("caf\ufffd.flac") and words(named["text"]) == said("report")
    assert "caf\ufffd.flac.gone" in gone["error"]


def test_a_header_with_no_samples_as_the_only_file_ends_with_an_error(tmp_path):
    soundfile.write(file := tmp_path / "header.wav", np.zeros(0), RATE, "PCM_16")
    code, printed, errors = run(line(file))
    assert (code, printed) == (1, "\n") and errors.startswith(f"saykey: {file}: ")


def test_ctrl_c_ends_the_wait_for_a_silent_pipe_and_prints_what_was_heard(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line("--output-dir", tmp_path / "out", "-"), **pipes) as process:
        # It reads only so far ahead, so once all this is taken the speech has its text.
        process.stdin.write(wav("report", 100.0, piped=True))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
        assert words(process.stdout.read().decode()) == said("report")
        errors = process.stderr.read().decode()
    assert "stopped after" in errors and "Traceback" not in errors
    assert not list((tmp_path / "out").iterdir())


def test_ctrl_c_after_recognition_prints_the_text_as_it_was_said(tmp_path):
    (hook := tmp_path / "hook.py").write_text(
        "import os, signal\nos.kill(os.getppid(), signal.SIGINT)\nsignal.pause()"
    )
    (config := tmp_path / "config.toml").write_text(f"[text]\nhook = '{sys.executable} {hook}'")
    code, printed, errors = run(line("--config", config, "--dictation", REPORT))
    assert (code, words(printed)) == (1, said("report")) and "printed as it was said" in errors


@pytest.mark.parametrize("arguments", ["transcribe", "--help", "config show", "completion bash"])
def test_a_full_disk_is_one_message_in_any_command(arguments):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        arguments = line(REPORT) if arguments == "transcribe" else [SAYKEY, *arguments.split()]
        code, _, errors = run(arguments, stdout=full)
    assert (code, errors.count("\n")) == (1, 1) and "standard output: No space left" in errors


def test_a_write_that_only_partly_fits_is_an_error_too(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    with (tmp_path / "help").open("wb") as file:
        unbuffered = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        code, _, errors = run([SAYKEY, "config", "--help"], stdout=file, preexec_fn=limit, env=unbuffered)
    assert code == 1 and "standard output: File too large" in errors


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    assert run(line(REPORT, REPORT), stdout=writer) == (1, "", "")
    os.close(writer)
