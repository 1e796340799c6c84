"""Whisper models that have a shape but no use."""

import numpy as np
from ctranslate2.specs import WhisperSpec

from saykey.engines.manifest import write_manifest
from saykey.models.store import store_path


def install(name, tokens=51865, width=384, encoder_layers=4, decoder_layers=4):
    """A model of that shape and next to no weights, as CTranslate2 writes one."""
    spec = WhisperSpec(encoder_layers, 1, decoder_layers, 1)
    spec.register_vocabulary(["word"] * tokens)
    spec.decoder.embeddings.weight = np.zeros((tokens, 1), np.int8)
    spec.encoder.layer_norm.gamma = np.zeros(width, np.float32)
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        layer.ffn.linear_0.weight = np.zeros((1, 1), np.int8)

    def fill(layer, path, value):
        if value is None:
            setattr(layer, path.rpartition("/")[2], np.zeros(1, np.float32))

    spec._visit(fill)
    spec.validate()
    spec.optimize()
    (folder := store_path(name)).mkdir(parents=True)
    spec.save(str(folder))
    write_manifest(folder, name, "whisper", "")
    return folder
