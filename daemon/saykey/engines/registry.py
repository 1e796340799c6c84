"""The model families. Each is a folder here, whose family.py holds its light half as FAMILY."""

from importlib import import_module

from saykey.engines.cuda import cuda_environment, gpu_problem
from saykey.engines.interfaces import Family, Source
from saykey.engines.silero import VOICE_DETECTOR

__all__ = ["DEFAULT_FAMILY", "FAMILIES", "VOICE_DETECTOR", "cuda_environment", "family_of", "gpu_problem"]

# "auto" prefers the profiles of an earlier one.
_FOLDERS = [
    "whisper",
]
FAMILIES: dict[str, Family] = {
    name: import_module(f"{__package__}.{name}.family").FAMILY for name in _FOLDERS
}
DEFAULT_FAMILY = FAMILIES["whisper"]


def family_of(source: Source) -> Family:
    return next((family for family in FAMILIES.values() if family.recognises(source)), DEFAULT_FAMILY)
