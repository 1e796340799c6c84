"""What can be wrong with a setting."""

from collections.abc import Iterable

from saykey.errors import SaykeyError


class SettingsError(SaykeyError):
    """The config file, or a flag that stands for a setting, can't be used."""


class BadValue(ValueError):
    """Its message ends a sentence that begins with `key = value`."""


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.casefold(), list(known), n=1, cutoff=cutoff)), None)
