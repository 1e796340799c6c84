"""Reads a SentencePiece model, from its own file or from the tokenizer.json made of it."""

import base64
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, message, message_factory

from saykey.engines.interfaces import ModelError
from saykey.engines.model_files import read_json
from saykey.engines.translator.files import ADVICE

# What is read of sentencepiece_model.proto: each field's name, number and type. An enum counts as an int32.
_SCHEMA = {
    "Piece": [("text", 1, "string"), ("score", 2, "float")],
    "Trainer": [("model_type", 3, "int32")],
    "Normalizer": [("charsmap", 2, "bytes")],
    "Model": [("pieces", 1, "Piece"), ("trainer", 2, "Trainer"), ("normalizer", 3, "Normalizer")],
}
_UNIGRAM = 1


class Spm(NamedTuple):
    # Each piece with its log probability, in the order of their numbers.
    pieces: list[tuple[str, float]]
    # The compiled rules that normalise text, if any.
    charsmap: bytes


def read_spm(path: Path) -> Spm:
    try:
        spm = _from_json(read_json(path)) if path.suffix == ".json" else _from_proto(path.read_bytes())
    except (message.DecodeError, LookupError, TypeError, ValueError):
        raise ModelError(f"{path} is damaged. Download or copy it again.") from None
    if not (spm and spm.pieces):
        raise ModelError(f"{path} is not a unigram SentencePiece model, the only kind Saykey reads. {ADVICE}")
    return spm


def _from_proto(content: bytes) -> Spm | None:
    model = _model_class().FromString(content)
    if model.trainer.model_type > _UNIGRAM:
        return None
    return Spm([(piece.text, piece.score) for piece in model.pieces], model.normalizer.charsmap)


def _from_json(tokenizer: Any) -> Spm | None:
    if not isinstance(pieces := tokenizer["model"]["vocab"], list):
        return None
    normalizer = tokenizer["normalizer"] or {}
    steps = normalizer.get("normalizers", [normalizer])
    charsmap = "".join(step.get("precompiled_charsmap") or "" for step in steps)
    return Spm([(text, float(score)) for text, score in pieces], base64.b64decode(charsmap))


@cache
def _model_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="spm.proto", package="spm")
    for name, fields in _SCHEMA.items():
        described = file.message_type.add(name=name)
        for field, number, kind in fields:
            label = "LABEL_REPEATED" if field == "pieces" else "LABEL_OPTIONAL"
            typed = {"type_name": kind} if kind in _SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            described.field.add(name=field, number=number, label=label, **typed)
    return message_factory.GetMessages([file])["spm.Model"]
