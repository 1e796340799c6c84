import json
import shutil
from pathlib import Path

import ctranslate2
import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from saykey.engines.checkpoint import Checkpoint
from saykey.engines.interfaces import ModelError
from saykey.engines.manifest import sha256_of
from saykey.engines.whisper.convert import convert_checkpoint

REVISION = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"
# What CTranslate2's TransformersConverter makes of that revision with torch, as int8.
STOCK_SHA256 = "4db7f7aa3b50951377de932d9ad80a59d5bcb8348fcdadf66ea0e976ef343f7a"
FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


@pytest.fixture(scope="module")
def tiny():
    return [Path(hf_hub_download("openai/whisper-tiny", name, revision=REVISION)) for name in FILES][
        -1
    ].parent


@pytest.fixture
def source(tmp_path, tiny):
    """tiny's files without its weights."""
    (tmp_path / "source").mkdir()
    for name in FILES[:-1]:
        shutil.copyfile(tiny / name, tmp_path / "source" / name)
    return tmp_path / "source"


def converted(source, tmp_path):
    (tmp_path / "out").mkdir()
    convert_checkpoint(source, tmp_path / "out", lambda done, total: None)
    return tmp_path / "out"


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_tiny_converts_to_the_very_bytes_of_the_stock_converter(tiny, tmp_path):
    assert sha256_of(converted(tiny, tmp_path) / "model.bin") == STOCK_SHA256


def test_shards_give_the_same_model(tiny, source, tmp_path):
    tensors = load_file(tiny / "model.safetensors")
    places = {name: f"part-{number % 2}.safetensors" for number, name in enumerate(tensors)}
    for shard in set(places.values()):
        save_file({name: tensors[name] for name in tensors if places[name] == shard}, source / shard)
    (source / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    assert sha256_of(converted(source, tmp_path) / "model.bin") == STOCK_SHA256


@pytest.mark.parametrize(("kind", "data"), [("BF16", "803f20c0"), ("F16", "003c00c1")])
def test_half_precision_is_read_exactly(tmp_path, kind, data):
    header = json.dumps({"w": {"dtype": kind, "shape": [2], "data_offsets": [0, 4]}}).encode()
    (tmp_path / "file").write_bytes(len(header).to_bytes(8, "little") + header + bytes.fromhex(data))
    assert Checkpoint([tmp_path / "file"], lambda done, total: None).read("w").tolist() == [1.0, -2.5]


def test_a_distilled_model_with_128_mel_bins_in_float16_runs(tiny, source, tmp_path):
    tensors = {name: t.astype(np.float16) for name, t in load_file(tiny / "model.safetensors").items()}
    conv = "model.encoder.conv1.weight"
    tensors[conv] = np.pad(tensors[conv], ((0, 0), (0, 48), (0, 0)))
    save_file(tensors, source / "model.safetensors")
    edit_json(source / "config.json", decoder_layers=2, num_mel_bins=128)
    out = converted(source, tmp_path)
    model = ctranslate2.models.Whisper(str(out))
    features = ctranslate2.StorageView.from_array(np.zeros((1, 128, 200), np.float32))
    assert model.align(features, [50258], [[440, 1002]], 200)[0].alignments
    assert json.loads((out / "preprocessor_config.json").read_text()) == {"feature_size": 128}


def test_a_fine_tune_with_only_the_older_tokenizer_files_converts(tiny, source, tmp_path):
    stock = Tokenizer.from_file(str(tiny / "tokenizer.json"))
    stock.model.save(str(source))
    added = {token.content: number for number, token in stock.get_added_tokens_decoder().items()}
    (source / "added_tokens.json").write_text(json.dumps(added))
    (source / "tokenizer.json").unlink()
    (source / "model.safetensors").symlink_to(tiny / "model.safetensors")
    built = Tokenizer.from_file(str(converted(source, tmp_path) / "tokenizer.json"))
    assert built.get_vocab() == stock.get_vocab()
    text = " Déjà vu, 日本語"
    assert built.encode(text).ids == stock.encode(text, add_special_tokens=False).ids
    assert built.decode(built.encode(text).ids) == text


def test_a_checkpoint_cut_short_or_of_another_kind_is_refused(tiny, source, tmp_path):
    with (tiny / "model.safetensors").open("rb") as whole:
        (source / "model.safetensors").write_bytes(whole.read(100_000))
    with pytest.raises(ModelError, match="cut short"):
        converted(source, tmp_path)
    edit_json(source / "config.json", model_type="bert")
    with pytest.raises(ModelError, match="not a Whisper model"):
        convert_checkpoint(source, tmp_path / "out", lambda done, total: None)
