"""`saykey transcribe --translate-to`, `saykey read` and `saykey bench`, with real weights and no daemon."""

import json
import re
import subprocess

import pytest
import soundfile

from saykey.engines.engine import IdentifyLanguage, Interrupt
from saykey.engines.language import TextLanguage
from saykey.engines.registry import LANGUAGE_IDENTIFIER
from tests.rig.recordings import parsed
from tests.rig.speech import RATE, SAYKEY, install_model, sound
from tests.rig.voice import share_heard, voice_part

T5 = "google-t5/t5-small"


def saykey(*arguments, feed=b""):
    done = subprocess.run([SAYKEY, *map(str, arguments)], input=feed, capture_output=True, timeout=200)
    assert b"Traceback" not in done.stderr
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.fixture(autouse=True)
def settings(store, tmp_path):
    install_model("tiny"), install_model(T5), voice_part()
    (tmp_path / "saykey").mkdir()
    toml = f'model = "tiny"\nlanguage = "en"\n[translation]\nmodel = "{T5}"\n'
    (tmp_path / "saykey/config.toml").write_text(toml)


@pytest.fixture
def recording(tmp_path):
    soundfile.write(path := tmp_path / "speech.wav", sound(1.0, "report", 3.0, "window"), RATE)
    return path


def test_translated_subtitles_keep_the_times_of_their_sentences(recording):
    code, document, _ = saykey("transcribe", "--translate-to", "French", "--format", "srt", recording)
    (start, end, first), (later, _, second) = parsed(document, "srt")
    assert code == 0 and "rapport" in first and "cuisine" in second
    assert 0.7 < start < 1.4 and end < later and later > 5


def test_a_pair_that_the_model_lacks_leaves_the_words_as_they_were_said(recording):
    code, line, errors = saykey("transcribe", "--to", "es", "--json", "--dictation", recording)
    entry = json.loads(line)
    assert (code, entry["language"], errors.count("does not translate English to Spanish")) == (1, "en", 1)
    assert "report" in entry["text"] and "kitchen" in entry["text"] and entry["error"]


def test_a_translator_is_no_speech_model(recording):
    for command in (("models", "use", T5), ("transcribe", "--model", T5, recording)):
        code, _, errors = saykey(*command)
        assert code == 1 and "is a translator, not a recogniser" in errors
    assert re.search(rf"^  {T5} +\d+ MB, translator: not in use$", saykey("models", "list")[1], re.MULTILINE)


def test_a_text_is_read_into_a_file_that_the_recogniser_understands(tmp_path):
    text, output = "The weather is fine today.\r\nWe will walk home.", tmp_path / "read.wav"
    assert saykey("read", "--output", output, "-", feed=text.encode("utf-16")) == (0, "", "")
    heard = saykey("transcribe", "--model", install_model("base").name, output)[1]
    # Either sentence alone is under this share.
    assert share_heard(text, heard) >= 0.65, heard


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ((), 3, "not running"),
        (("...",), 1, "no words"),
        (("word " * 2001,), 1, "10,000 characters"),
        (("--language", "frenh", "Salut"), 1, 'Did you mean "french"'),
        (("--language", "la", "Salve"), 1, "Latin"),
    ],
)
def test_what_cannot_be_read_is_refused_and_no_file_is_touched(tmp_path, arguments, code, message):
    (output := tmp_path / "read.wav").write_text("mine")
    status, _, errors = saykey("read", "--output", output, *arguments)
    assert (status, message in errors, output.read_text()) == (code, True, "mine")


def test_a_text_is_taken_for_an_unexpected_language_only_if_it_clearly_is():
    engine = TextLanguage(LANGUAGE_IDENTIFIER, verify=False)
    for text, likely, language in [
        ("Merci de m'envoyer le rapport avant la réunion.", ("en",), "fr"),
        ("Пришлите отчёт до начала встречи.", ("en",), "ru"),
        ("请在会议之前把报告发给我。", ("en",), "zh"),
        ("Guten Morgen", ("en", "de"), "de"),
        *(
            (short, ("en",), "en")
            for short in ("OK", "Hello", "No problem", "Paris, 12 May", "Test 1 2 3", "Pizza")
        ),
    ]:
        assert (text, engine.answer(IdentifyLanguage(text, likely), Interrupt()).language) == (text, language)
