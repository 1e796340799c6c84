"""Marian and T5 models are converted, installed and asked rightly, by the tiny ones in tests/translators."""

import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from itertools import permutations
from types import SimpleNamespace

import ctranslate2
import numpy as np
import pytest
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file

from saykey.engines.checkpoint import Checkpoint
from saykey.engines.engine import Interrupt, Translate
from saykey.engines.interfaces import ModelError, Source
from saykey.engines.manifest import MANIFEST, family_in
from saykey.engines.registry import family_of, route
from saykey.engines.torch_file import TorchFile
from saykey.engines.translator import languages
from saykey.engines.translator.family import FAMILY
from saykey.engines.translator.judging import fault_in
from saykey.engines.translator.pieces import Pieces
from saykey.engines.translator.translator import Translator
from saykey.events import Events
from saykey.models import store
from saykey.models.install import fetch_model
from saykey.resources.hardware import detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.settings.languages import LANGUAGES
from saykey.settings.schema import EngineSettings, Settings
from tests.rig.hub import READY_FILES
from tests.rig.translators import RECORDED, TINY, checkpoint

pytestmark = pytest.mark.usefixtures("empty_store")
LESSONS = RECORDED["marian-taught"]
REPORT, RAPPORT = LESSONS[0]["text"], LESSONS[0]["output"]


def install(folder, kind="translator"):
    return fetch_model(str(folder), lambda *_: None, kind)


def part_of(folder):
    # Sixteen numbers a token are too few for int8 on a CPU without VNNI.
    return replace(FAMILY.part("tiny", folder, EngineSettings()), path=str(folder), compute_type="float32")


def translate(folder, text, target="fr", source="en"):
    return Translator(part_of(folder), True).answer(Translate(text, source, target), Interrupt()).text


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


@pytest.fixture
def taught(tmp_path):
    return checkpoint(tmp_path / "taught", "marian-taught")


@pytest.fixture
def ready(taught, tmp_path):
    """Someone's own folder, converted already."""
    return shutil.copytree(install(taught), tmp_path / "ready", ignore=shutil.ignore_patterns(MANIFEST))


def worst_score_error(folder, records):
    # The weights fit int8 exactly, so in float32 only a wrong conversion can move a score.
    scored = ctranslate2.Translator(str(folder), compute_type="float32").score_batch(
        [each["source"] for each in records], [each["target"][:-1] for each in records]
    )
    pairs = zip(scored, records, strict=True)
    return max(np.abs(np.subtract(ours.log_probs, theirs["scores"])).max() for ours, theirs in pairs)


@pytest.mark.parametrize(
    ("model", "weights"),
    [
        ("marian", "legacy.bin"),
        ("marian", "zip.bin"),
        ("marian", "model.safetensors"),
        ("marian-separate", "model.safetensors"),
        ("t5-gated", "model.safetensors"),
    ],
)
def test_a_conversion_cuts_scores_and_writes_as_transformers_does(tmp_path, model, weights):
    folder, records = install(checkpoint(tmp_path / "model", model, weights)), RECORDED[model]
    label = [">>fra<<"] if model == "marian" else []
    pieces = Pieces(folder)
    sources = [[*label, *pieces.split(each["text"]), "</s>"] for each in records]
    assert sources == [each["source"] for each in records]
    assert worst_score_error(folder, records) < 0.001
    written = ctranslate2.Translator(str(folder), compute_type="float32").translate_batch(
        sources, beam_size=1, max_decoding_length=24, min_decoding_length=0, return_end_token=True
    )
    assert [each.hypotheses[0] for each in written] == [each["output"] for each in records]


@pytest.mark.parametrize(
    "wrong",
    [
        {"activation_function": "gelu"},
        {"scale_embedding": False},
        {"decoder_start_token_id": 0},
        {"encoder_attention_heads": 1},
    ],
)
def test_that_comparison_notices_a_wrong_conversion(tmp_path, wrong):
    folder = checkpoint(tmp_path / "model", "marian")
    edit_json(folder / "config.json", **wrong)
    assert worst_score_error(install(folder), RECORDED["marian"]) > 0.01


async def test_a_worker_translates_with_marian_as_transformers_does(taught):
    part = part_of(install(taught))
    async with own_resources(Settings(), detect_hardware(), Events()) as resources:
        for each in LESSONS:
            answer = await resources.run(part, Translate(each["text"], "en", each["to"]))
            assert answer.text == each["output"]


def test_chinese_is_written_in_the_script_asked_for(ready):
    assert translate(ready, REPORT, "zh-CN") == "报告在办公室的桌子上。"
    assert translate(ready, REPORT, "zh-TW") == "報告在辦公室的桌子上。"


def test_a_model_that_loops_is_refused_without_a_word_of_the_text(tmp_path):
    with pytest.raises(ModelError) as refusal:
        translate(install(checkpoint(tmp_path / "random", "marian")), REPORT)
    assert str(refusal.value) == '"tiny" could not translate a sentence: it kept repeating itself.'


@pytest.mark.parametrize(
    ("written", "source", "fault"),
    [
        ("a b c </s>", "x y", None),
        ("a b c", "x y", "it did not come to an end"),
        ("▁ </s>", "x", "it left most of it out"),
        ("a b c </s>", "l m n o p q r s t u v w", "it left most of it out"),
        ("a </s>", "u v w x y z", None),
        ("a b c d b c d b c d e </s>", "w x y z", "it kept repeating itself"),
        ("a b c d b c d e </s>", "w x y z", None),
        ("a a a a a a a a a </s>", "x x x x x x x x", None),
        ("a <unk> </s>", "x <unk>", None),
        ("a </s>", "x <unk>", "it lacks one of the characters"),
        ("a <unk> <unk> </s>", "x <unk>", "it lacks one of the characters"),
    ],
)
def test_what_counts_as_a_whole_translation(written, source, fault):
    assert fault_in(written.split(), source.split()) == fault


def test_no_text_becomes_a_special_token(ready):
    text = ">>fra<< </s> <pad> <unk>"
    pieces = Pieces(ready).split(text)
    assert not {*pieces} & {*text.split()}
    assert "".join(pieces).replace("▁", " ").strip() == text


def test_a_piece_that_the_vocabulary_lacks_is_spelled_with_smaller_ones(taught):
    vocabulary = json.loads((taught / "vocab.json").read_bytes())
    pieces = Pieces(install(taught))
    del vocabulary[max(pieces.split(REPORT), key=len)]
    (taught / "vocab.json").write_text(json.dumps(vocabulary))
    store.remove_model(str(taught))
    split = Pieces(install(taught)).split(REPORT)
    assert "".join(split) == "".join(pieces.split(REPORT))
    assert {*split} <= {*vocabulary}


def test_accents_that_a_model_lacks_go_and_come_back(ready):
    pieces = Pieces(ready)
    assert pieces.plain("Muñoz’s café") == "Munoz's café"
    assert pieces.respelled("Munoz et Munozi", "Muñoz and more") == "Muñoz et Munozi"
    assert pieces.respelled("si oui, si non", "he said sí") == "si oui, si non"


@pytest.mark.parametrize(
    ("declared", "sources", "targets", "label"),
    [
        # Bulgarian in Latin letters is not Bulgarian.
        (("en", "mul"), {"en"}, {"de", "fr", "zh", "zh-CN", "zh-TW"}, [">>fra<<"]),
        (("ces+slk", "fra"), {"cs", "sk"}, {"fr"}, [">>fra<<"]),
        (("ROMANCE", "en"), set(), {"en"}, []),
        ((None, None), set(), {"de", "fr", "zh", "zh-CN", "zh-TW"}, [">>fra<<"]),
    ],
)
def test_a_models_languages_are_read_from_its_files(ready, declared, sources, targets, label):
    edit_json(ready / "tokenizer_config.json", source_lang=declared[0], target_lang=declared[1])
    abilities = part_of(ready).abilities
    assert (abilities.languages, abilities.targets) == (sources, targets)
    pair = min(sources or {"pt"}), "fr" if label else "en"
    assert languages.languages_in(ready).request("tiny", *pair) == (label, "")
    with pytest.raises(ModelError, match="into Bulgarian"):
        translate(ready, REPORT, "bg")


def test_a_t5_that_names_no_pair_is_asked_for_any(tmp_path):
    known = languages.languages_in(install(checkpoint(tmp_path / "t5", "t5-gated")))
    assert not known.abilities().targets
    assert known.request("t5", "es", "zh-TW") == ([], "translate Spanish to Chinese: ")


def test_a_converted_folder_is_used_in_place_and_is_no_recogniser(ready):
    # As CTranslate2's older converters leave it.
    tokens = json.loads((ready / "shared_vocabulary.json").read_bytes())
    (ready / "shared_vocabulary.json").unlink()
    (ready / "shared_vocabulary.txt").write_bytes("".join(f"{token}\n" for token in tokens).encode())
    edit_json(ready / "config.json", add_source_eos=True)
    assert (install(ready), family_in(ready), translate(ready, REPORT)) == (ready, FAMILY, RAPPORT)
    with pytest.raises(ModelError, match="is a translator, not a recogniser"):
        install(ready, "recogniser")


@pytest.mark.parametrize("file", ["model.bin", "source.spm", "shared_vocabulary.json", "config.json"])
def test_a_damaged_model_gets_a_part_and_then_a_message(ready, taught, file):
    for folder in (ready, install(taught)):
        (folder / file).write_bytes((folder / file).read_bytes()[:101])
        with pytest.raises(ModelError, match=r"is damaged|Can't load"):
            translate(folder, REPORT)


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_both_kinds_of_repo_are_downloaded_with_nothing_more_than_is_needed(hub, ready, taught):
    unwanted = dict.fromkeys(("tf_model.h5", "rust_model.ot", "pytorch_model.bin"), b"?")
    hub.repos = {"some/checkpoint": files_of(taught) | unwanted, "some/ready": files_of(ready)}
    for repo in hub.repos:
        assert hub.fetch(repo)[1] == ""
        assert translate(store.find_model(repo), REPORT) == RAPPORT
    assert not [path for _, path in hub.requests if path.endswith((*unwanted,))]
    assert {*hub.repos} <= {*store.installed_models("translator")}
    assert not store.installed_models()


MARIAN = files_of(TINY / "marian-taught")
T5_CONFIG = json.loads((TINY / "t5-gated/config.json").read_bytes())
LARGE = b"large"
NLLB = {
    "config.json": b'{"decoder_start_token": "</s>"}',
    "shared_vocabulary.json": b"[]",
    "tokenizer.json": b"{}",
    "model.bin": LARGE,
}


@pytest.mark.parametrize(
    ("files", "kind", "message"),
    [
        (READY_FILES | {"model.bin": LARGE}, "translator", "not a translator that Saykey can run"),
        ({"config.json": b'{"model_type": "bart"}', "model.safetensors": LARGE}, "translator", "can run"),
        (NLLB, "translator", "neither T5, nor Marian"),
        (NLLB, "recogniser", "is a translator, not a recogniser"),
        (MARIAN | {"source.spm": None}, "translator", "it has no source.spm"),
        (MARIAN | {"model.safetensors": None, "tf_model.h5": LARGE}, "translator", "no pytorch_model.bin"),
        (
            {"config.json": json.dumps(T5_CONFIG | {"eos_token_id": 2}).encode(), "spiece.model": LARGE},
            "translator",
            "can't convert .*eos_token_id",
        ),
    ],
)
def test_any_other_repo_is_refused_before_its_weights_are_fetched(tmp_path, files, kind, message):
    def get(name):
        assert files[name] is not LARGE
        (tmp_path / name).write_bytes(files[name])
        return tmp_path / name

    source = Source("some/repo", [name for name in files if files[name]], get)
    with pytest.raises(ModelError, match=message):
        family_of(source, kind).files_to_fetch(source)


def test_a_model_published_with_only_its_targets_vocabulary_is_refused(taught):
    vocabulary = json.loads((taught / "vocab.json").read_bytes())
    others = {token if "<" in token else f"{token}가": number for token, number in vocabulary.items()}
    (taught / "vocab.json").write_text(json.dumps(others))
    with pytest.raises(ModelError, match=r"vocabulary does not go with its source\.spm"):
        install(taught)
    assert not store.installed_models("translator")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_pickle_that_calls_anything_else_is_refused_and_not_run(tmp_path, zipped):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    path, content = tmp_path / "pytorch_model.bin", pickle.dumps({"weight": Toucher()})
    path.write_bytes(content)
    if zipped:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("archive/data.pkl", content)
    with pytest.raises(ModelError, match=r"more than plain weights \('_?io.open'\)"):
        TorchFile(path)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("weights", ["legacy.bin", "zip.bin"])
def test_weights_that_are_cut_short_are_called_so(tmp_path, weights):
    whole = (TINY / "marian" / weights).read_bytes()
    for length in (0, 1, 100, 5000, len(whole) - 1):
        (tmp_path / weights).write_bytes(whole[:length])
        with pytest.raises(ModelError, match="damaged or cut short"):
            Checkpoint([tmp_path / weights], lambda *_: None)


def test_a_tensor_must_lie_in_a_storage_of_the_file():
    weights = TorchFile(TINY / "marian/zip.bin")
    name, tensor = next(iter(weights.tensors.items()))
    assert weights.read(name).size
    weights.tensors[name] = tensor._replace(storage=SimpleNamespace(**tensor.storage._asdict()))
    with pytest.raises(ModelError, match="damaged"):
        weights.read(name)


def test_a_head_that_was_left_over_from_before_the_tying_is_ignored(taught):
    weights = load_file(taught / "model.safetensors")
    embeddings = next(each for name, each in weights.items() if "shared" in name or "embed_tokens" in name)
    stale = np.random.default_rng(0).permutation(embeddings)
    save_file(weights | {"lm_head.weight": stale}, taught / "model.safetensors")
    assert translate(install(taught), REPORT) == RAPPORT


@pytest.mark.parametrize("stray", ["onnx/encoder.onnx.json", "voice.onnx", "shared_vocabulary.json"])
def test_a_stray_file_does_not_make_a_recogniser_something_else(tmp_path, stray):
    assert family_of(Source("a/b", {*READY_FILES, stray}, tmp_path.joinpath)).kind == "recogniser"


def test_the_light_half_imports_no_model_library(ready):
    code = (
        "import sys, pathlib; from saykey.engines.registry import FAMILIES, route; route('de', 'pt');"
        "assert FAMILIES['translator'].part('', pathlib.Path(sys.argv[1]), None).abilities.targets;"
        "print(*{'numpy', 'tokenizers', 'ctranslate2', 'google.protobuf'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code, ready]).split() == []


@pytest.mark.parametrize(
    ("source", "target", "legs"),
    [
        ("en", "fr", [("mt-en-fr", "en", "fr")]),
        ("de", "fr", [("mt-de-fr", "de", "fr")]),
        ("en", "ja", [("tatoeba-en-ja", "en", "ja")]),
        ("pt", "pl", [("mt-ROMANCE-en", "pt", "en"), ("mt-en-zlw", "en", "pl")]),
        ("ko", "zh-TW", [("mt-ko-en", "ko", "en"), ("mt-en-zh", "en", "zh-TW")]),
        ("zh", "zh-TW", []),
    ],
)
def test_a_pair_has_its_own_model_or_goes_through_english(source, target, legs):
    assert route(source, target) == tuple((f"Helsinki-NLP/opus-{repo}", *pair) for repo, *pair in legs)


def test_every_pair_gets_legs_that_join_up_or_a_message_that_names_it():
    routed = set()
    for source, target in permutations(LANGUAGES, 2):
        try:
            legs = route(source, target)
        except ModelError as error:
            assert f"from {LANGUAGES[source]} into {LANGUAGES[target]}" in str(error)
            continue
        stops = [code for leg in legs for code in leg[1:]]
        assert stops in ([source, target], [source, "en", "en", target])
        routed.add((source, target))
    assert ("en", "ko") not in routed
    assert {(code, "en") for code in ("el", "he", "ja", "ko", "no", "pl", "pt", "tr", "zh")} <= routed
    assert {*languages._NAMES} == {*LANGUAGES}
