"""The ways to name a model: a size, a hub repo or a folder."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from saykey.settings.problems import BadValue, nearest


class Repos(NamedTuple):
    ready: str
    checkpoint: str


REPOS = {
    **{
        size: Repos(f"Systran/faster-whisper-{size}", f"openai/whisper-{size}")
        for size in (
            *("tiny", "tiny.en", "base", "base.en", "small", "small.en", "medium", "medium.en"),
            *("large-v1", "large-v2", "large-v3"),
        )
    },
    "large-v1": Repos("Systran/faster-whisper-large-v1", "openai/whisper-large"),
    "large-v3-turbo": Repos("mobiuslabsgmbh/faster-whisper-large-v3-turbo", "openai/whisper-large-v3-turbo"),
    **{
        f"distil-{size}": Repos(f"Systran/faster-distil-whisper-{size}", f"distil-whisper/distil-{size}")
        for size in ("small.en", "medium.en", "large-v2", "large-v3")
    },
    "distil-large-v3.5": Repos("distil-whisper/distil-large-v3.5-ct2", "distil-whisper/distil-large-v3.5"),
}
SIZES = tuple(REPOS)

_SPELLINGS = {
    "large": "large-v3",
    "turbo": "large-v3-turbo",
    **{size: size for size in SIZES},
    **{size.replace(".en", "-en"): size for size in SIZES},
    **{repo.lower(): size for size, repos in REPOS.items() for repo in repos},
}
_REPO = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


def canonical_name(name: str, base: Path | None = None) -> str:
    """The one spelling of a model: its size, else its folder's absolute path, else its repo.

    A relative folder is looked for in `base`, or in the working directory.
    """
    name = name.strip().removeprefix("https://huggingface.co/")
    folded = unicodedata.normalize("NFKC", name).lower()
    if size := _SPELLINGS.get(re.sub(r"[\s_]+", "-", folded).removeprefix("whisper-")):
        return size
    if folded == "auto":
        return "auto"
    if not name.isprintable():
        return name
    # The os.path functions don't raise on an unknown ~user or a name that is too long.
    folder = (base or Path()) / os.path.expanduser(name)  # noqa: PTH111
    return str(folder.resolve()) if name and os.path.isdir(folder) else name  # noqa: PTH112


def is_repo(name: str) -> bool:
    return bool(_REPO.fullmatch(name)) and "--" not in name and ".." not in name


def parse_model(text: str, base: Path | None = None) -> str:
    name = canonical_name(text, base)
    if name == "auto" or name in REPOS or is_repo(name) or (name[:1] and os.path.isdir(name)):  # noqa: PTH112
        return name
    if name.startswith(("/", "~", ".")) or "\\" in name or name.count("/") > 1:
        raise BadValue("is not a folder. Name the folder that holds the model's config.json.")
    if match := nearest(name, ("auto", *_SPELLINGS)):
        raise BadValue(f'is not a model Saykey knows. Did you mean "{_SPELLINGS.get(match, match)}"?')
    raise BadValue(
        "is not a model Saykey knows. Use tiny, base, small, medium, large-v3, large-v3-turbo, "
        "a hub repo (owner/name) or a folder."
    )
