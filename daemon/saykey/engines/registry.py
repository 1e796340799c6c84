"""The model families. Each is a folder here, whose family.py holds its light half as FAMILY."""

from importlib import import_module

from saykey.engines.interfaces import Family, Kind, ModelError, Part, RecogniserFamily, Source
from saykey.engines.piper.defaults import default_voice as default_voice
from saykey.engines.piper.family import voice_obstacle as voice_obstacle
from saykey.engines.translator.opus import Leg as Leg
from saykey.engines.translator.opus import route as route

# "auto" prefers the profiles of an earlier one.
_FOLDERS = [
    "parakeet",
    "translator",
    "whisper",
    "piper",
    "deepfilter",
]
FAMILIES: dict[str, Family] = {
    name: import_module(f"{__package__}.{name}.family").FAMILY for name in _FOLDERS
}
RECOGNISERS = {name: each for name, each in FAMILIES.items() if isinstance(each, RecogniserFamily)}
PROFILES = [profile for family in RECOGNISERS.values() for profile in family.profiles]
DEFAULT_FAMILY = RECOGNISERS["whisper"]
# In a lane of its own, so that speech is still being found while a phrase is decoded.
VOICE_DETECTOR = Part(name="silero", engine="saykey.engines.silero:VoiceDetector", lane="detection")
DENOISER_MODEL = FAMILIES["deepfilter"].name
# In the voice's process, as only the voice needs it.
LANGUAGE_IDENTIFIER = Part(
    name="langid", engine="saykey.engines.language:TextLanguage", host="voice", lane="speaking"
)


def family_named(model: str) -> Family | None:
    return next((family for family in FAMILIES.values() if family.repos_of(model)), None)


def family_of(source: Source, kind: Kind | None = None) -> Family:
    """If no family recognises it, returns one of that `kind`, whose errors then say what is wrong."""
    known = next((family for family in FAMILIES.values() if family.recognises(source)), None)
    if known and kind not in (None, known.kind):
        raise ModelError(f'"{source.name}" is a {known.kind}, not a {kind}.')
    able = [family for family in FAMILIES.values() if kind in (None, family.kind)]
    return known or (DEFAULT_FAMILY if DEFAULT_FAMILY in able else able[0])
