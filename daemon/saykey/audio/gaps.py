"""Finds the time that is missing between a file's frames, and tells damage from a pause."""

import av

from saykey.audio import headers

# FFmpeg's names for the formats with real timestamps. For others, it only counts what it has read.
_TIMED = ("flac", "matroska", "mov", "mpegts", "ogg")
# In these, FFmpeg passes over damage with no error. More bytes than this between packets are not framing.
_SKIPPING, _FRAMING_BYTES = ("matroska", "ogg"), 512
# Timestamps are off by less than this: any file's, and a browser's.
_ROUNDING_S, _JITTER_S = 0.002, 0.25
# A longer leap in MPEG-TS is a cut in a broadcast, as the ffmpeg program also takes it.
_CUT_S = 10
_LARGEST_MP3_FRAME = 1441
# A frame or two, as at the joint of two MP3s, hold no word.
_HARMLESS_S = 0.1
# The limit for all gaps together. A wild timestamp must not make days of silence.
MAX_SILENCE_S = 3600


class Gaps:
    """Give `note` every packet, `note_bad` each that fails to decode, and `before` each decoded frame."""

    def __init__(self, kind: str, start: float | None) -> None:
        """`start` is the file's first timestamp. A film's sound may begin later."""
        self._kind = kind
        # The spans that were lost to damage, in seconds of the output.
        self._lost: list[tuple[float, float]] = []
        self._sound_s = self._silence_s = 0.0
        self._due = start
        # Gaps that were each too small to fill.
        self._drift_s = 0.0
        # Since the last frame.
        self.bad_bytes = self._blank_bytes = 0
        self._good_bytes = self._tag_end = 0
        self._place, self._bytes_there = -1, 0
        # For this many more packets or Ogg pages, a leap in time counts as damage. It may show a page late.
        self._suspect_for, self._heard_place = 0, -1

    def note(self, packet: "av.Packet[av.stream.Stream]") -> None:
        # All the packets of an Ogg page have the same place.
        if packet.pos is not None and packet.pos != self._place:
            skipped = packet.pos - self._place - self._bytes_there
            if self._kind in _SKIPPING and self._sound_s and skipped > _FRAMING_BYTES:
                self._suspect_for = 2
            self._place, self._bytes_there = packet.pos, 0
        self._bytes_there += packet.size

    def note_bad(self, data: bytes) -> None:
        self._suspect_for = 2
        if not self._sound_s:
            self._due = None  # FFmpeg may have taken the first good packet's time for the start.
        # Joined MP3s have tags between them, and maybe padding before those.
        in_tags = max(0, self._tag_end - self._place)
        while end := headers.tag_end(data[in_tags:]):
            in_tags += end
            self._tag_end, self.bad_bytes, self._blank_bytes = self._place + in_tags, 0, 0
        # The packet in which a tag ends also holds the next file's header, which is one frame.
        if 0 <= self._place < self._tag_end:
            data = data[in_tags + _LARGEST_MP3_FRAME :]
        self.bad_bytes += len(data)
        self._blank_bytes += data.count(0)

    def before(self, frame: av.AudioFrame, size: float) -> float:
        """The seconds of silence that keep the frame at its time. It was made from `size` bytes."""
        now, seconds = self._sound_s + self._silence_s, frame.samples / frame.rate
        self._sound_s += seconds
        self._good_bytes += round(size)
        time = frame.time if self._kind in _TIMED and frame.pts is not None else None
        # A leap back is a joint, as in a chained Ogg.
        gap = self._seconds_of(self.bad_bytes) if time is None or self._due is None else time - self._due
        if self._kind == "mpegts" and now and gap > _CUT_S and self._suspect_for <= 0:
            gap = 0.0
        if (start := self._due if time is None else time) is not None:
            self._due = start + seconds
        # FLAC numbers its frames. Elsewhere, a recorder may leave out what is silent or muted.
        is_lost = gap > _ROUNDING_S and (self._suspect_for > 0 or self._kind == "flac")
        self._suspect_for -= self._place != self._heard_place
        self._heard_place, self.bad_bytes, self._blank_bytes = self._place, 0, 0
        if is_lost:
            self._lost.append((now, now + gap))
        else:
            drift = 0.0 if gap < -_JITTER_S else self._drift_s + gap
            gap, self._drift_s = (drift, 0.0) if drift > _JITTER_S else (0.0, drift)
        if self._silence_s + gap > MAX_SILENCE_S:
            return 0.0
        self._silence_s += gap
        return gap

    def lost_s(self) -> float:
        return sum(end - start for start, end in self._lost)

    def lost(self) -> list[tuple[float, float]]:
        """The lost spans, joined where they are less than a second apart."""
        spans: list[tuple[float, float]] = []
        for start, end in self._lost if self.lost_s() > _HARMLESS_S else ():
            spans.append((spans.pop()[0] if spans and start - spans[-1][1] < 1 else start, end))
        return spans

    def ends_badly(self) -> bool:
        """Whether more than tags and padding came after the last frame."""
        return self._seconds_of(self.bad_bytes - self._blank_bytes) > _HARMLESS_S

    def _seconds_of(self, size: int) -> float:
        return size * self._sound_s / max(1, self._good_bytes)
