"""Which Opus-MT models translate a pair of languages."""

from typing import NamedTuple

from saykey.engines.interfaces import ModelError
from saykey.engines.translator.languages import name_of
from saykey.settings.languages import base_language

# These have "opus-mt-xx-en" and "opus-mt-en-xx".
_BOTH_WAYS = """
af ar az bg ca cs cy da de es et eu fi fr gl ha hi ht hu hy id is it ln mg mk ml mr mt nl ru sk sn sq sv tl uk
ur vi zh
"""
# Languages, then their model into English and their model from it. Left out are en-jap, which knows only the
# Bible, and tc-big-en-ko, which was published without its English vocabulary.
_IRREGULAR = [
    ("be", "mt-zle-en", "mt-en-zle"),
    ("bn", "mt-bn-en", "mt-en-inc"),
    ("bs hr sr", "mt-tc-big-sh-en", "mt-tc-base-en-sh"),
    ("el", "mt-tc-big-el-en", "mt-en-el"),
    ("gu", "mt-inc-en", "mt-en-inc"),
    ("he", "mt-tc-big-he-en", "mt-en-he"),
    ("ja", "mt-ja-en", "tatoeba-en-ja"),
    ("ka", "mt-ka-en", None),
    ("kn ta te", "mt-dra-en", "mt-en-dra"),
    ("ko", "mt-ko-en", None),
    ("lt", "mt-tc-big-lt-en", "mt-tc-big-en-lt"),
    ("lv", "mt-tc-big-lv-en", "mt-tc-big-en-lv"),
    ("ms", "mt-mul-en", "mt-en-mul"),
    ("nn no", "mt-gmq-en", "mt-en-gmq"),
    ("oc", "mt-tc-big-cat_oci_spa-en", "mt-tc-big-en-cat_oci_spa"),
    ("pa", "mt-pa-en", None),
    ("pl", "mt-pl-en", "mt-en-zlw"),
    ("pt", "mt-ROMANCE-en", "mt-tc-big-en-pt"),
    ("ro", "mt-ROMANCE-en", "mt-en-ro"),
    ("sl", "mt-tc-big-zls-en", "mt-en-zls"),
    ("sw", "mt-swc-en", "mt-en-sw"),
    ("th", "mt-th-en", None),
    ("tr", "mt-tr-en", "mt-tc-big-en-tr"),
    ("yo", "mt-yo-en", None),
]
# Each has "opus-mt-xx-yy". Many rarer pairs have one too, but trained on little text.
_DIRECT = """
ca-es de-es de-fr de-it de-nl de-pl es-ca es-de es-fr es-gl es-it es-nl es-pl es-ru fi-de fi-sv fr-de fr-es
fr-pl fr-ru gl-es it-de it-es it-fr nl-es nl-fr pl-de pl-es pl-fr ru-es ru-fr ru-uk sv-fi uk-ru
"""
_REPOS = {
    **{pair: f"mt-{pair}" for code in _BOTH_WAYS.split() for pair in (f"{code}-en", f"en-{code}")},
    **{f"{code}-en": repo for codes, repo, _ in _IRREGULAR for code in codes.split()},
    **{f"en-{code}": repo for codes, _, repo in _IRREGULAR for code in codes.split()},
    **{pair: f"mt-{pair}" for pair in _DIRECT.split()},
}


class Leg(NamedTuple):
    model: str
    source: str
    target: str


def route(source: str, target: str) -> tuple[Leg, ...]:
    """The pair's own model, or two through English. None at all within one language."""
    if source == base_language(target):
        return ()
    if direct := _leg(source, target):
        return (direct,)
    if (first := _leg(source, "en")) and (second := _leg("en", target)):
        return first, second
    raise ModelError(
        f"Saykey knows no Opus-MT model from {name_of(source)} into {name_of(target)}, even through English. "
        "Name a repo or a folder in translation.model."
    )


def _leg(source: str, target: str) -> Leg | None:
    repo = _REPOS.get(f"{source}-{target.partition('-')[0]}")
    return Leg(f"Helsinki-NLP/opus-{repo}", source, target) if repo else None
