"""Which languages an installed translator knows, and how it is asked for one."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from saykey.engines.interfaces import Abilities, ModelError
from saykey.engines.model_files import read_json
from saykey.engines.translator.files import MARIAN_PIECES, TOKENIZER_CONFIG, ReadyConfig, vocabulary_path
from saykey.settings.languages import LANGUAGE_CHOICES, LANGUAGES, base_language

# Saykey's code, then Opus-MT's other names for the language in its usual script, the best first.
_TABLE = """
af afr; am amh; ar ara arb; as asm; az aze_Latn aze; ba bak; be bel; bg bul; bn ben; bo bod; br bre;
bs bos_Latn bos; ca cat; cs ces; cy cym; da dan; de deu; el ell; en eng; es spa; et est; eu eus; fa pes fas;
fi fin; fo fao; fr fra; gl glg; gu guj; ha hau_Latn hau; haw; he heb; hi hin; hr hrv; ht hat; hu hun; hy hye;
id ind; is isl; it ita; ja jpn jap; jw jav jv; ka kat; kk kaz_Cyrl kaz; km khm; kn kan; ko kor kor_Hang;
la lat_Latn lat; lb ltz; ln lin; lo lao; lt lit; lv lav lvs; mg mlg; mi mri; mk mkd; ml mal; mn mon; mr mar;
ms zsm_Latn zlm_Latn; mt mlt; my mya; ne npi nep; nl nld; nn nno; no nob nb; oc oci; pa pan_Guru pan; pl pol;
ps pus; pt por; ro ron; ru rus; sa san_Deva san; sd snd_Arab snd; si sin; sk slk; sl slv; sn sna; so som;
sq sqi; sr srp_Cyrl; su sun; sv swe; sw swh swa; ta tam; te tel; tg tgk_Cyrl tgk; th tha; tk tuk_Latn tuk;
tl tgl_Latn tgl; tr tur; tt tat; uk ukr; ur urd; uz uzb_Latn; vi vie; yi yid; yo yor; yue yue_Hant;
zh cmn_Hans zh_CN cmn zho
"""
_NAMES = {code: (*names, code) for code, *names in map(str.split, _TABLE.split(";"))}
_CODES = {name: code for code, names in _NAMES.items() for name in names}


class _Declared(msgspec.Struct):
    source_lang: str | None = None
    target_lang: str | None = None


class Languages(NamedTuple):
    """What a translator reads and writes. An empty set means that the model doesn't say."""

    sources: frozenset[str]
    targets: frozenset[str]
    # The token that asks Marian for each target, such as ">>fra<<", if it has several.
    tokens: dict[str, str]
    # T5's prompt for each pair that it names. None for Marian.
    prompts: dict[str, str] | None = None

    def abilities(self) -> Abilities:
        scripts = {"zh-CN", "zh-TW"} if "zh" in self.targets else set()
        return Abilities(self.sources, targets=self.targets | scripts)

    def request(self, model: str, source: str, target: str) -> tuple[list[str], str]:
        """The tokens, and then the text, that go before a sentence. Raises ModelError for a pair it lacks."""
        code = base_language(target)
        pair = f"{source}-{code}"
        is_known = source in (self.sources or LANGUAGES) and code in (self.targets or LANGUAGES)
        if not is_known or (self.prompts and pair not in self.prompts):
            raise ModelError(
                f'"{model}" can\'t translate {name_of(source)} into {name_of(target)}. '
                'Choose another translator, or "auto".'
            )
        if self.prompts is None:
            return [self.tokens[code]] if code in self.tokens else [], ""
        return [], self.prompts.get(pair, f"translate {LANGUAGES[source]} to {LANGUAGES[code]}: ")


def name_of(code: str) -> str:
    return LANGUAGE_CHOICES.get(code, repr(code[:20]))


def languages_in(folder: Path) -> Languages:
    """For a model that is ready to run. Raises ModelError or OSError if it is damaged."""
    if not (folder / MARIAN_PIECES).is_file():
        prompts = read_json(folder / "config.json", ReadyConfig).prompts
        pairs = [pair.partition("-") for pair in prompts]
        return Languages(frozenset(p[0] for p in pairs), frozenset(p[2] for p in pairs), {}, prompts)
    declared = _Declared()
    with suppress(ModelError):
        declared = read_json(folder / TOKENIZER_CONFIG, _Declared)
    sources, targets = _codes(declared.source_lang), _codes(declared.target_lang)
    # Some models into English have stray labels, from the text that they were trained on.
    tokens = {} if targets == {"en"} else _target_tokens(folder)
    return Languages(sources, targets or frozenset(tokens), tokens)


def _target_tokens(folder: Path) -> dict[str, str]:
    # Searched, as parsing 60,000 tokens would leave the daemon larger.
    vocabulary = vocabulary_path(folder, "source").read_bytes()
    labels = {label.decode() for label in re.findall(rb">>(\w+)<<", vocabulary)}
    return {code: f">>{name}<<" for code, names in _NAMES.items() for name in names[::-1] if name in labels}


def _codes(declared: str | None) -> frozenset[str]:
    """Reads "fr", "fra" or "ces+slk". A group such as "ROMANCE" doesn't say who its members are."""
    names = re.split(r"[+_]", declared or "")
    return frozenset(_CODES[name] for name in names) if _CODES.keys() >= {*names} else frozenset()
