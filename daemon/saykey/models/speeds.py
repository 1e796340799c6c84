"""How fast the models were measured to be on this machine."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

import msgspec

from saykey.engines.interfaces import Profile
from saykey.engines.registry import PROFILES
from saykey.settings.paths import cache_dir

_STANDARD = {(profile.name, profile.model) for profile in PROFILES}


class _Stored(msgspec.Struct):
    setup: str
    seconds: dict[str, float]


def _key(profile: Profile) -> str:
    """All models that are not standard share a few profile names."""
    return profile.name if (profile.name, profile.model) in _STANDARD else f"{profile.name} {profile.model}"


class Speeds:
    """How long a 5 s phrase takes with each profile, and which profile that makes the best.

    Stored results count only for the `setup` that they were measured on: hardware, threads and window.
    """

    def __init__(self, setup: str) -> None:
        self._setup = setup
        self._path = cache_dir() / "speeds.json"
        self._seconds: dict[str, float] = {}
        with suppress(OSError, ValueError):
            stored = msgspec.json.decode(self._path.read_bytes(), type=_Stored)
            self._seconds = stored.seconds if stored.setup == setup else {}

    def of(self, profile: Profile) -> float | None:
        return self._seconds.get(_key(profile))

    def estimate(self, profile: Profile, others: Iterable[Profile]) -> float | None:
        """From the measured one of `others` that runs on the same device and has the nearest cost."""
        measured = [
            (abs(math.log(profile.cost / other.cost)), seconds * profile.cost / other.cost)
            for other in others
            if other.device == profile.device and (seconds := self.of(other))
        ]
        return min(measured)[1] if measured else None

    def record(self, profile: Profile, seconds: float) -> None:
        self._seconds[_key(profile)] = seconds
        # A model that failed gets another chance at the next start.
        lasting = {name: each for name, each in self._seconds.items() if math.isfinite(each)}
        # Where it can't be stored it is measured again at the next start.
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(msgspec.json.encode(_Stored(self._setup, lasting)))

    def next_to_measure(self, profiles: Sequence[Profile], budget_s: float) -> Profile | None:
        """`profiles` has the most accurate first. Nothing past one that meets the budget matters."""
        for profile in profiles if len(profiles) > 1 else ():
            if (seconds := self.of(profile)) is None:
                return profile
            if seconds <= budget_s:
                break
        return None

    def best(self, profiles: Sequence[Profile], budget_s: float) -> Profile | None:
        """The most accurate within the budget, or else the fastest."""
        measured = {profile: seconds for profile in profiles if (seconds := self.of(profile)) is not None}
        within = [profile for profile, seconds in measured.items() if seconds <= budget_s]
        return within[0] if within else min(measured, key=measured.__getitem__, default=None)

    def worth_downloading(
        self, fitting: Sequence[Profile], chosen: Profile, budget_s: float
    ) -> Profile | None:
        """The most accurate model that would likely meet the budget, if it would beat the choice."""
        if (seconds := self.of(chosen)) is None:
            return None
        for profile in fitting:
            if profile == chosen and seconds <= budget_s:
                return None
            guess = seconds * profile.cost / chosen.cost
            if self.of(profile) is None and (profile.device == "cuda" or guess <= budget_s):
                return profile
        return None
