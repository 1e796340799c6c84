"""Tells the language of a text: for a voice, and for a recogniser that doesn't say which it heard."""

import os
from collections.abc import Collection
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from saykey.engines.engine import Engine, IdentifyLanguage, Interrupt, Language
from saykey.engines.interfaces import Part
from saykey.settings.languages import LANGUAGES
from saykey.settings.paths import cache_dir

_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")
# A few words often pass for another language. So one that is not expected must be this many times as likely.
_UNEXPECTED_ODDS = 1000


class TextLanguage(Engine):
    def __init__(self, part: Part, verify: bool) -> None:
        self._identifier = language_identifier(cache_dir() / "languages", LANGUAGES)

    def answer(self, question: IdentifyLanguage, interrupt: Interrupt) -> Language:
        odds = dict(ranked := self._identifier.rank(question.text))
        expected, (best, _) = max(question.likely, key=lambda code: odds.get(code, 0)), ranked[0]
        return Language(best if odds[best] > _UNEXPECTED_ODDS * odds.get(expected, 0) else expected)


def language_identifier(cache: Path, languages: Collection[str]) -> LanguageIdentifier:
    """py3langid takes 0.8 s and 80 MB to unpack its tables, so they are kept unpacked, and only mapped."""
    folder = cache / f"py3langid-{version('py3langid')}"
    try:
        weights, priors, codes, moves, outputs, rows = (
            np.load(folder / f"{name}.npy", mmap_mode="r") for name in _TABLES
        )
    except (OSError, ValueError, EOFError):
        return _unpacked(folder, languages)
    return LanguageIdentifier(
        weights, priors, codes.tolist(), moves.data, outputs.data, norm_probs=True, tk_row=rows.data
    )


def _unpacked(folder: Path, languages: Collection[str]) -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.nb_classes if code in languages])
    # Where they can't be kept, they are unpacked again at the next wake.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for name in _TABLES:
            draft = folder / f"{name}-{os.getpid()}.npy"
            np.save(draft, np.ascontiguousarray(getattr(identifier, name)))
            draft.replace(folder / f"{name}.npy")
    return identifier
