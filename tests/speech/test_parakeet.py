"""Parakeet, on real weights."""

import json
import subprocess

import onnx
import pytest
import soundfile

from benchmarks import corpus, files, scoring
from saykey.engines.engine import Bridge, Interrupt, Transcribe, Transcript, Word, text_of
from saykey.engines.interfaces import Part
from saykey.engines.parakeet import judging
from saykey.engines.parakeet.recogniser import Recogniser
from saykey.engines.parakeet.tokens import Token, Tokens
from saykey.engines.parakeet.vocabulary import MAX_ENTRIES, ScoredWord, Vocabulary
from tests.rig.speech import CORPUS, RATE, SAYKEY, TEXTS, clip, install_model, pcm, said, sound, words


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(Part(name="parakeet", engine="", path=str(install_model("parakeet"))), verify=False)


@pytest.fixture
def hears(recogniser):
    def hears(*parts, languages=("en",), **options):
        return recogniser.answer(Transcribe(pcm(sound(*parts)), languages, **options), Interrupt())

    return hears


@pytest.fixture
def transcribe(tmp_path, monkeypatch):
    """`saykey transcribe`, with default settings and only the given models installed."""

    def transcribe(audio, *models, language="system"):
        (store := tmp_path / "saykey/models").mkdir(parents=True)
        for name in models:
            (store / name).symlink_to(install_model(name))
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
        soundfile.write(tmp_path / "a.wav", audio, RATE)
        command = [SAYKEY, "transcribe", "--json", "--language", language, tmp_path / "a.wav"]
        result = subprocess.run(command, capture_output=True, text=True, check=True, timeout=200)
        return json.loads(result.stdout), result.stderr

    return transcribe


def spelled(text, entry, log_probability=0):
    heard = [ScoredWord(f" {word}", 0, 1, log_probability) for word in text.split()]
    return text_of(Vocabulary([entry]).spelled(heard))


def test_it_is_accurate():
    """On recorded people if the corpus is here, or else on the synthetic voice."""
    clips = [corpus.Clip(name, "en", "en", text, clip(name)) for name, text in TEXTS.items()]
    if CORPUS.is_dir():
        clips = corpus.spread(corpus.load(CORPUS, *corpus.POOLED), 24)
    # Whisper small has about 11, and any mistake in the conversion costs tens.
    assert scoring.word_error_rate(clips, files.texts(clips, "parakeet", "[limits]\nthreads = 1")) < 7


def test_no_weight_can_overflow_on_a_cpu_without_vnni():
    folder, peaks = install_model("parakeet"), []
    for graph in folder.glob("*.onnx"):
        for tensor in onnx.load(graph, load_external_data=False).graph.initializer:
            if tensor.data_type == onnx.TensorProto.INT8:
                peaks.append(int(abs(onnx.numpy_helper.to_array(tensor, str(folder))).max()))
                tensor.ClearField("raw_data")
    assert 2 * 255 * max(peaks) < 2**15


def test_previews_grow_to_the_whole_phrase_though_each_decodes_only_its_end(hears, recogniser, monkeypatch):
    audio, hint, counts, lengths, first_tries = sound("garden", 0.2, "report", 0.2), "", [], [], []
    encode = recogniser._encoder.encode
    monkeypatch.setattr(recogniser._encoder, "encode", lambda a, i: lengths.append(len(a)) or encode(a, i))
    for end in [*range(RATE, len(audio), RATE * 6 // 10), len(audio)]:
        lengths.clear()
        heard = hears(audio[:end], hint=hint, preview=True)
        first_tries.append(lengths[0])
        hint, counts = heard.hint, [*counts, len(words(heard.text))]
    assert words(heard.text) == said("garden", "report")
    assert len(set(counts)) > len(counts) * 0.7 and sum(first_tries) / len(counts) < 3 * RATE


def test_a_preview_without_text_is_tried_again_between_silences(hears, recogniser, monkeypatch):
    decode, audio = recogniser._decode, clip("garden")[RATE // 5 : 2 * RATE]
    plain = hears(audio, preview=True)
    monkeypatch.setattr(recogniser, "_decode", lambda ask, i, a: () if a[:800].any() else decode(ask, i, a))
    again = hears(audio, preview=True)
    assert words(again.text)[1:4] == words(plain.text)[1:4] != []
    starts = [Word(*json.loads(each.hint)[0][2]).start for each in (plain, again)]
    assert starts[1] == pytest.approx(starts[0], abs=0.17)


@pytest.mark.parametrize(("confidence", "is_kept"), [(-0.2, True), (-0.4, False)])
def test_a_sound_that_the_detector_doubts_gets_text_only_if_it_is_sure(
    hears, monkeypatch, confidence, is_kept
):
    monkeypatch.setattr(Recogniser, "_confidence", lambda *_: confidence)
    assert bool(hears("report", doubtful=True).text) == is_kept


def test_a_bridge_tells_a_pause_in_mid_sentence_from_one_between_sentences(hears, recogniser):
    def bridge(before, text, after):
        return recogniser.answer(Bridge(pcm(before), text, pcm(after), "en"), Interrupt()).text

    garden, found = clip("garden"), hears("garden").words
    at = round(found[7].start * RATE)
    assert bridge(garden[:at], text_of(found[:7]), garden[at : at + 2 * RATE]) == " and talked"
    assert bridge(sound("report", 0.1), TEXTS["report"][:-1], sound(0.15, "window")) == ". The kitchen"


def test_a_vocabulary_sways_a_near_miss_and_leaves_other_words_alone(hears):
    unrelated = tuple(f"Zyx{number}" for number in range(MAX_ENTRIES))
    assert "Grafana" not in hears(0.2, "names", 0.2).text
    assert "about Grafana before" in hears(0.2, "names", 0.2, vocabulary=("Grafana", "Kathryn")).text
    heard = hears("garden", vocabulary=("Kubernetes", *unrelated))
    assert words(heard.text) == said("garden") and "first 5,000 of its 5,001" in heard.notice


@pytest.mark.parametrize(
    ("heard", "entry", "written"),
    [
        ("on git hub, then", "GitHub", "on GitHub, then"),
        ("Siobhan's desk", "Siobhán", "Siobhán's desk"),
        ("in C plus plus.", "C++", "in C++."),
        ("IPhone first", "iPhone", "iPhone first"),
        ("on A W S", "AWS", "on AWS"),
        ('use "git hub" (or Github)', "GitHub", 'use "GitHub" (or GitHub)'),
        ("at Acme inc.", "Acme Inc.", "at Acme Inc."),
        ("on kubernetes now", "Kubernetes", "on Kubernetes now"),
        ("take meto prolol", "metoprolol", "take metoprolol"),
        ("the US army", "U.S.", "the U.S. army"),
    ],
)
def test_an_entry_is_written_as_the_user_spells_it(heard, entry, written):
    assert spelled(heard, entry) == written


@pytest.mark.parametrize(
    ("heard", "entry"),
    [
        *[("it will do", "Will"), ("use git. Hub next", "GitHub"), ("I am here", "IAM"), ("I'd go", "ID")],
        *[("she'll come", "Shell"), ("il y a", "Ilya"), ("Net gain", ".NET"), ("the windows", "Windows")],
        *[("tell us", "U.S."), ("I am", "A.M."), ("I am", "a.m."), ("no more", "No.")],
    ],
)
def test_everyday_words_that_happen_to_spell_an_entry_stay(heard, entry):
    assert spelled(heard, entry) == heard


def test_words_that_it_was_unsure_of_give_way_to_an_entry():
    assert spelled("open fig ma", "Figma", log_probability=-1) == "open Figma"


def test_an_entry_can_be_written_in_a_script_that_the_language_does_not_use(hears):
    assert "Grafana" in hears(0.2, "names", 0.2, languages=("ru",), vocabulary=("Grafana",)).text


@pytest.mark.parametrize(
    ("last", "frame", "log_probability", "is_kept"),
    [(" and", 45, -1.5, False), (" and", 45, -0.2, True), (" and", 30, -1.5, True)],
)
def test_only_an_unlikely_word_at_the_very_end_is_taken_for_made_up(last, frame, log_probability, is_kept):
    table = Tokens(install_model("parakeet"))
    tokens = [
        Token(table.texts.index(" we"), 2, 1, -2),
        Token(table.texts.index(last), frame, 1, log_probability),
    ]
    assert judging.without_made_up_end(table, tokens, 50) == tokens[: 1 + is_kept]


def test_an_unlikely_little_word_takes_no_later_word_with_it():
    table = Tokens(install_model("parakeet"))
    heard = ((" we", 2, 0), (" a", 44, -1), (" and", 46, 0))
    tokens = [Token(table.texts.index(text), frame, 1, odds) for text, frame, odds in heard]
    assert judging.without_made_up_end(table, tokens, 50) == tokens


def test_a_sentence_that_only_a_second_try_found_asks_for_a_second_opinion():
    heard = Transcript("a b c", "en", decoded_twice=True, words=[Word(" a", 0, 1)] * 3)
    assert judging.trust(0, 0, {"en": 1}, Transcribe(b"", ()), heard) == "unsure"


def test_a_short_phrase_of_foreign_words_is_not_thrown_away_when_a_language_is_set():
    heard = Transcript("Chili con carne", "es", words=[Word(" a", 0, 1)] * 3)
    assert judging.trust(0, 6, {"es": 1}, Transcribe(b"", ("en",)), heard) == "unsure"


def test_a_set_language_holds_it_to_its_script_and_other_text_is_not_trusted(hears):
    assert not any(letter.isascii() for letter in hears("report", languages=("ru",)).text if letter.isalpha())
    assert (hears("garden").trust, hears("garden", languages=("fr",)).trust) == ("sure", "gibberish")


def test_with_default_settings_another_language_is_written_as_it_was_spoken(transcribe):
    result, _ = transcribe(sound("report", 1.5, "french"), "parakeet", "base")
    assert words(result["phrases"][0]["text"]) == said("report")
    assert {"maison", "famille"} <= {*words(result["phrases"][1]["text"])}
    starts = [word["start"] for word in result["words"]]
    assert starts == sorted(starts) and starts[len(said("report"))] > result["phrases"][0]["end"]


def test_speech_in_no_language_that_it_knows_is_reported_and_not_written(transcribe):
    result, told = transcribe(clip("garden")[::-1], "parakeet")
    assert (result["text"], len(result["missed"])) == ("", 1)
    assert "gave no text" in told and "saykey models download small" in told
