"""Which Opus-MT models translate a pair of languages."""

from typing import NamedTuple

from saykey.engines.interfaces import ModelError
from saykey.engines.translator.languages import name_of

_BOTH_WAYS = "af ar bg ca cs da de es et fi fr hi hu id it nl ru sk sv uk vi zh"
_REPOS = {pair: f"opus-mt-{pair}" for code in _BOTH_WAYS.split() for pair in (f"en-{code}", f"{code}-en")}


class Leg(NamedTuple):
    model: str
    source: str
    target: str


def route(source: str, target: str) -> tuple[Leg, ...]:
    """The pair's own model, or two through English. None at all within one language."""
    if source == target.partition("-")[0]:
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
    return Leg(f"Helsinki-NLP/{repo}", source, target) if repo else None
