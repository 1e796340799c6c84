"""The model families. Each is a folder here, whose family.py holds its light half as FAMILY."""

from importlib import import_module

from saykey.engines.interfaces import Family, Part, Source

# "auto" prefers the profiles of an earlier one.
_FOLDERS = [
    "parakeet",
    "whisper",
]
FAMILIES: dict[str, Family] = {
    name: import_module(f"{__package__}.{name}.family").FAMILY for name in _FOLDERS
}
DEFAULT_FAMILY = FAMILIES["whisper"]
# In a lane of its own, so that speech is still being found while a phrase is decoded.
VOICE_DETECTOR = Part(name="silero", engine="saykey.engines.silero:VoiceDetector", lane="voice")


def family_of(source: Source) -> Family:
    return next((family for family in FAMILIES.values() if family.recognises(source)), DEFAULT_FAMILY)
