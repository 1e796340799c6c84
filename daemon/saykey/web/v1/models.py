"""The names that a client may give as `model`."""

import re
from typing import Any

from saykey.models.names import canonical_name
from saykey.web import link
from saykey.web.v1.errors import ApiError

# Many programs can't be told another name than one of OpenAI's.
_OPENAI_NAMES = re.compile(r"whisper-1|gpt-(4o-(mini-)?)?transcribe(-\d{4}-\d\d-\d\d)?")
ADVICE = "Use whisper-1 for the model that Saykey dictates with, or another that GET /v1/models lists."


def own_name(name: str) -> str:
    """The daemon's name for it. OpenAI's names all mean "auto"."""
    return "auto" if _OPENAI_NAMES.fullmatch(name.strip().lower()) else name


async def listing() -> dict[str, Any]:
    return {"object": "list", "data": [_entry(name) for name in ("whisper-1", *await _installed())]}


async def retrieve(name: str) -> dict[str, Any]:
    if canonical_name(own_name(name)) not in ("auto", *await _installed()):
        raise ApiError(404, "model_not_found", f"{name[:80]!r} is not an installed model. {ADVICE}", "model")
    return _entry(name)


async def _installed() -> list[str]:
    return [model["name"] for model in (await link.ask("models"))["models"] if model["bytes"] is not None]


def _entry(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "saykey"}
