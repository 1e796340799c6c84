"""Makes one channel of several. It is plain Python, as numpy would add half again to the daemon's memory."""

import math
from array import array
from collections.abc import Iterable, Sequence
from operator import add, mul, sub

from saykey.settings.schema import Channel

# Levels and phase are measured on one sample in _STRIDE, less the one _LAG before it. That leaves little of
# an offset, hum or rumble. A shorter lag would leave little of speech too, beside hiss.
_STRIDE, _LAG = 4, 8
# What is left, after a block, of the evidence so far: it halves in 0.1 s, and in 4 s.
_SHORT_MEMORY, _LONG_MEMORY = 0.8, 0.995
# A channel with this many times its partner's power is a microphone, and not one side of stereo.
_ALONE = 16
# A channel with this many times less power than the loudest does not turn the mix down.
_UNUSED = 100
# The powers of about -70 dBFS, which a microphone gets from a quiet room, and of about -50 dBFS.
_LIVE, _AUDIBLE = 10**2, 100**2
_CORRELATED = 0.5


class Mixer:
    """With "auto", a later pair that carries stereo is left out, provided that another channel is live."""

    def __init__(self, channels: int, choice: Channel) -> None:
        self.channels = channels
        self.lacks_choice = isinstance(choice, int) and choice > channels
        # The numbers, from 1, of the channels that had sound in the last block and were taken for playback.
        self.left_out: tuple[int, ...] = ()
        self._choice = "auto" if self.lacks_choice else choice
        self._live_above = _LIVE
        self._pairs = [_Pair(range(first, min(first + 2, channels))) for first in range(0, channels, 2)]

    def mix(self, pcm: bytes) -> bytes:
        """`pcm` is a block of about 30 ms, interleaved."""
        if self.channels == 1 or not pcm:
            return pcm
        values = array("h", pcm)
        if isinstance(self._choice, int):
            return values[self._choice - 1 :: self.channels].tobytes()
        tracks = [values[index :: self.channels] for index in range(self.channels)]
        if self.channels == 2 and tracks[0] == tracks[1]:
            return tracks[0].tobytes()
        for pair in self._pairs:
            pair.take([tracks[index] for index in pair.indices])
        heard = self._pairs if self._choice == "all" else self._microphones()
        missed = (pair for pair in self._pairs if pair.has_sound and pair not in heard)
        self.left_out = tuple(index + 1 for pair in missed for index in pair.indices)
        powers = [power for pair in heard for power in pair.powers]
        count = sum(power * _UNUSED >= max(powers) for power in powers)
        total = heard[0].combined()
        for pair in heard[1:]:
            total = map(add, total, pair.combined())
        mixed = [value // count for value in total]
        try:
            return array("h", mixed).tobytes()
        except OverflowError:
            return array("h", (max(-32768, min(32767, value)) for value in mixed)).tobytes()

    def _microphones(self) -> list["_Pair"]:
        """An interface loops back what the computer plays on a later pair, with sound on both sides."""
        found = [self._pairs[0], *(pair for pair in self._pairs[1:] if not pair.is_stereo)]
        if any(pair.peak > self._live_above for pair in found):
            return found
        # With no microphone elsewhere, such a pair is the microphone. Faint noise must not cut it off later.
        if any(pair.has_sound for pair in self._pairs):
            self._live_above = _AUDIBLE
        return self._pairs


class _Pair:
    """Two neighbouring channels, or the last of an odd number."""

    def __init__(self, indices: range) -> None:
        self.indices = indices
        self.powers = [0.0] * len(indices)
        self.peak = 0.0
        self.has_sound = self._is_opposed = False
        # Above 0 if it has mostly had sound on one side only, as a microphone does.
        self._votes = 0.0
        # The two sides' products: with each other, and each with itself.
        self._products = [0.0, 0.0, 0.0]
        self._tracks: Sequence[Sequence[int]] = ()

    @property
    def is_stereo(self) -> bool:
        return self._votes <= 0

    def take(self, tracks: Sequence[Sequence[int]]) -> None:
        self._tracks, steps = tracks, [_steps(track) for track in tracks]
        powers = [_product(each, each) for each in steps]
        self.powers = _faded(self.powers, _LONG_MEMORY, powers)
        loudest = max(powers)
        self.peak, self.has_sound = max(self.peak, loudest), loudest > _AUDIBLE
        is_alone = len(tracks) == 1 or loudest > _ALONE * min(powers)
        self._votes = self._votes * _LONG_MEMORY + (loudest if is_alone else -loudest)
        if len(tracks) == 2:
            self._products = _faded(self._products, _SHORT_MEMORY, [_product(*steps), *powers])
            both, left, right = self._products
            # Without clear evidence it stays as it is, since each change is a click.
            if abs(both) > _CORRELATED * math.sqrt(left * right):
                self._is_opposed = both < 0

    def combined(self) -> Iterable[int]:
        """A balanced microphone on a stereo input gives two channels that cancel when they are added."""
        if len(self._tracks) == 1:
            return self._tracks[0]
        return map(sub if self._is_opposed else add, *self._tracks)


class LeftOutSound:
    """Follows one recording, to find out whether its only sound was on channels that were left out."""

    def __init__(self) -> None:
        self.channels: set[int] = set()
        self._has_sound = False

    def note(self, mixed: bytes, left_out: Iterable[int]) -> None:
        if not self._has_sound:
            steps = _steps(array("h", mixed))
            self._has_sound = _product(steps, steps) > _AUDIBLE
            self.channels.update(left_out)

    @property
    def warning(self) -> str:
        if self._has_sound or not self.channels:
            return ""
        return (
            f"Only channels {listed(self.channels)} had sound, and Saykey left them out as the computer's "
            f"own. If the microphone is there, set audio.channel to {min(self.channels)}."
        )


def listed(channels: Iterable[int]) -> str:
    *others, last = sorted(channels)
    return f"{', '.join(map(str, others))} and {last}"


def _faded(earlier: Iterable[float], memory: float, latest: Iterable[float]) -> list[float]:
    return [old * memory + new for old, new in zip(earlier, latest, strict=True)]


def _steps(track: Sequence[int]) -> list[int]:
    return list(map(sub, track[_LAG::_STRIDE], track[::_STRIDE]))


def _product(one: Sequence[int], other: Sequence[int]) -> float:
    """The mean product, halved so that noise with itself gives its power. 0 for an empty block."""
    return float(sum(map(mul, one, other))) / max(1, 2 * len(one))
