"""The ways to name a model: a standard name, a hub repo or a folder."""

import os
import re
import unicodedata
from pathlib import Path

from saykey.engines.registry import DEFAULT_FAMILY, RECOGNISERS, family_named
from saykey.settings.problems import BadValue, nearest

STANDARD_FAMILY = {name: family for family in RECOGNISERS.values() for name in family.models}
STANDARD_MODELS = tuple(STANDARD_FAMILY)
# For messages and help: the few to list, and the one to suggest.
USUAL_MODELS = tuple(name for family in RECOGNISERS.values() for name in family.usual)
SUGGESTED_MODEL = DEFAULT_FAMILY.suggested
TRANSLATING_MODELS = tuple(name for family in RECOGNISERS.values() for name in family.translators)

_SPELLINGS = {
    **{alias: name for family in RECOGNISERS.values() for alias, name in family.aliases.items()},
    **{
        spelling.lower(): name
        for name, family in STANDARD_FAMILY.items()
        for spelling in (name, *family.models[name])
    },
}
_WITH_FAMILY = {f"{STANDARD_FAMILY[name].name}-{spelling}": name for spelling, name in _SPELLINGS.items()}
_OTHER_KINDS = {
    "translator": 'a hub repo such as "Helsinki-NLP/opus-mt-en-fr"',
    "voice": 'the name of a Piper voice such as "en_GB-cori-medium"',
}
_REPO = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


def canonical_name(name: str, base: Path | None = None) -> str:
    """The one spelling of a model: its standard name, else its folder's absolute path, else its repo.

    A relative folder is looked for in `base`, or in the working directory.
    """
    name = name.strip().removeprefix("https://huggingface.co/")
    folded = unicodedata.normalize("NFKC", name).lower()
    spelling = re.sub(r"[\s_]+", "-", folded)
    if standard := _SPELLINGS.get(spelling) or _WITH_FAMILY.get(spelling):
        return standard
    if folded == "auto":
        return "auto"
    if not name.isprintable():
        return name
    # The os.path functions don't raise on an unknown ~user or a name that is too long.
    folder = (base or Path()) / os.path.expanduser(name)  # noqa: PTH111
    return str(folder.resolve()) if name and os.path.isdir(folder) else name  # noqa: PTH112


def is_repo(name: str) -> bool:
    return bool(_REPO.fullmatch(name)) and "--" not in name and ".." not in name


def parse_any_model(text: str, base: Path | None = None) -> str:
    """Of whatever kind."""
    return name if family_named(name := canonical_name(text, base)) else parse_model(text, base)


def parse_model(text: str, base: Path | None = None, kind: str = "recogniser") -> str:
    name = canonical_name(text, base)
    is_place = is_repo(name) or (name[:1] and os.path.isdir(name))  # noqa: PTH112
    if name == "auto" or (family.kind == kind if (family := family_named(name)) else is_place):
        return name
    if kind in _OTHER_KINDS:
        raise BadValue(f'is not a {kind}. Use "auto", {_OTHER_KINDS[kind]}, or a folder that is there.')
    if name.startswith(("/", "~", ".")) or "\\" in name or name.count("/") > 1:
        raise BadValue("is not a folder. Name the folder that holds the model's config.json.")
    if match := nearest(name, ("auto", *_SPELLINGS)):
        raise BadValue(f'is not a model Saykey knows. Did you mean "{_SPELLINGS.get(match, match)}"?')
    raise BadValue(
        f"is not a model Saykey knows. Use {', '.join(USUAL_MODELS)}, a hub repo (owner/name) or a folder."
    )
