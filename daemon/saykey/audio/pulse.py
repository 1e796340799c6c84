"""Records from PulseAudio or PipeWire through libpulse.

PortAudio reaches them only through ALSA, which can't ask for a source's own channels. The server would
then mix them, loopback and opposite phase included.
"""

import ctypes
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint8, c_uint32, c_void_p
from functools import cache
from threading import Event
from typing import Any, NamedTuple

from saykey.audio.listener import LATE_S
from saykey.audio.pcm import FRAME, RATE, SAMPLE_BYTES

# From pulse/def.h and pulse/sample.h.
_NO_AUTOSPAWN, _CONTEXT_READY = 1, 4
_STREAM_CREATING, _STREAM_READY = 1, 2
_DONT_MOVE, _ADJUST_LATENCY = 0x200, 0x2000
_OPERATION_RUNNING = 0
_S16LE, _UNSET = 3, 0xFFFFFFFF
# How often `stop` is checked while the server sends nothing.
_POLL_US = 100_000


class _SampleSpec(Structure):
    _fields_ = (("format", c_int), ("rate", c_uint32), ("channels", c_uint8))


class _ChannelMap(Structure):
    _fields_ = (("channels", c_uint8), ("positions", c_int * 32))


class _SourceInfo(Structure):
    """Only the start of pa_source_info."""

    _fields_ = (
        *(("name", c_char_p), ("index", c_uint32), ("description", c_char_p)),
        *(("spec", _SampleSpec), ("map", _ChannelMap)),
    )


_OnSource = ctypes.CFUNCTYPE(None, c_void_p, POINTER(_SourceInfo), c_int, c_void_p)


class _Handle(c_void_p):
    """As a subclass, it is returned as it is, and not as an int that a later call would cut to 32 bits."""


class ServerGone(Exception):
    """There is no sound server, it has ended the stream, or the caller has said to stop."""


class Source(NamedTuple):
    name: str
    description: str
    positions: tuple[int, ...]


@cache
def _library() -> Any:
    try:
        library = ctypes.CDLL("libpulse.so.0")
    except OSError:
        return None
    for name in (
        *("mainloop_new", "mainloop_get_api", "context_new", "stream_new", "stream_flush"),
        *("context_get_source_info_list", "context_get_source_info_by_name"),
    ):
        getattr(library, f"pa_{name}").restype = _Handle
    library.pa_stream_get_device_name.restype = c_char_p
    return library


class SoundServer:
    """One thread's connection. Whatever waits raises ServerGone once `stop` is set."""

    def __init__(self, stop: Event, stack: ExitStack) -> None:
        self._pa = pa = _library()
        self._stop = stop
        if pa is None:
            raise ServerGone
        self._loop = _checked(pa.pa_mainloop_new())
        stack.callback(pa.pa_mainloop_free, self._loop)
        self._context = _checked(pa.pa_context_new(pa.pa_mainloop_get_api(self._loop), b"Saykey"))
        stack.callback(pa.pa_context_unref, self._context)
        stack.callback(pa.pa_context_disconnect, self._context)
        if pa.pa_context_connect(self._context, None, _NO_AUTOSPAWN, None) < 0:
            raise ServerGone
        while pa.pa_context_get_state(self._context) != _CONTEXT_READY:
            self._iterate()

    def sources(self) -> list[Source]:
        """Real inputs come before the monitors of outputs."""
        found = self._ask(self._pa.pa_context_get_source_info_list)
        return sorted(found, key=lambda source: source.name.endswith(".monitor"))

    def source(self, name: str = "@DEFAULT_SOURCE@") -> Source | None:
        return next(iter(self._ask(self._pa.pa_context_get_source_info_by_name, name.encode())), None)

    def record(
        self, source: Source, is_default: bool, on_open: Callable[[int], Callable[[bytes], None]]
    ) -> None:
        """Runs until ServerGone. Given the number of channels, `on_open` returns the callback for blocks."""
        name = None if is_default else source.name.encode()
        while True:
            with self._stream(name, source.positions) as stream:
                source = self._read(stream, source, on_open(len(source.positions)))

    @contextmanager
    def _stream(self, name: bytes | None, positions: tuple[int, ...]) -> Iterator[_Handle]:
        pa, channels = self._pa, len(positions)
        spec, layout = _SampleSpec(_S16LE, RATE, channels), _ChannelMap(channels, positions)
        stream = _checked(pa.pa_stream_new(self._context, b"Dictation", byref(spec), byref(layout)))
        try:
            # A pa_buffer_attr with only its last field, fragsize.
            buffering = (c_uint32 * 5)(*[_UNSET] * 4, FRAME * SAMPLE_BYTES * channels)
            # When a named source is unplugged, the server would move the stream to another without a word.
            flags = _ADJUST_LATENCY | (_DONT_MOVE if name else 0)
            pa.pa_stream_connect_record(stream, name, buffering, flags)
            while pa.pa_stream_get_state(stream) == _STREAM_CREATING:
                self._iterate()
            self._require_ready(stream)
            yield stream
        finally:
            pa.pa_stream_disconnect(stream)
            pa.pa_stream_unref(stream)

    def _read(self, stream: _Handle, source: Source, on_block: Callable[[bytes], None]) -> Source:
        """Reads until the stream is moved to a source with other channels, and returns that source."""
        pa, size = self._pa, FRAME * SAMPLE_BYTES * len(source.positions)
        pending, name, polled_at = b"", source.name, time.monotonic()
        while True:
            self._iterate()
            self._require_ready(stream)
            if time.monotonic() - polled_at > LATE_S:
                # Audio counts by when it arrives, so what piled up during a hold-up must not pass for new.
                self._finish(pa.pa_stream_flush(stream, None, None))
                self._take(stream)
            polled_at = time.monotonic()
            pending += self._take(stream)
            while len(pending) >= size:
                on_block(pending[:size])
                pending = pending[size:]
            previous_name, name = name, _text(pa.pa_stream_get_device_name(stream))
            if name != previous_name:
                moved_to = self.source(name)
                if moved_to and moved_to.positions != source.positions:
                    return moved_to

    def _take(self, stream: _Handle) -> bytes:
        data, size, pieces = c_void_p(), c_size_t(), []
        while self._pa.pa_stream_peek(stream, byref(data), byref(size)) == 0 and size.value:
            # A size with no data is a hole.
            pieces.append(ctypes.string_at(data, size.value) if data else bytes(size.value))
            self._pa.pa_stream_drop(stream)
        return b"".join(pieces)

    def _require_ready(self, stream: _Handle) -> None:
        if self._pa.pa_stream_get_state(stream) != _STREAM_READY:
            raise ServerGone

    def _ask(self, question: Any, *arguments: object) -> list[Source]:
        found: list[Source] = []

        def note(_context: object, pointer: Any, _is_last: int, _data: object) -> None:
            if pointer:
                info = pointer.contents
                positions = tuple(info.map.positions[: info.map.channels])
                found.append(Source(_text(info.name), _text(info.description or info.name), positions))

        callback = _OnSource(note)
        self._finish(question(self._context, *arguments, callback, None))
        return found

    def _finish(self, operation: _Handle) -> None:
        _checked(operation)
        try:
            while self._pa.pa_operation_get_state(operation) == _OPERATION_RUNNING:
                self._iterate()
        finally:
            self._pa.pa_operation_cancel(operation)
            self._pa.pa_operation_unref(operation)

    def _iterate(self) -> None:
        pa = self._pa
        if (
            self._stop.is_set()
            or pa.pa_context_get_state(self._context) > _CONTEXT_READY
            or pa.pa_mainloop_prepare(self._loop, _POLL_US) < 0
            or pa.pa_mainloop_poll(self._loop) < 0
            or pa.pa_mainloop_dispatch(self._loop) < 0
        ):
            raise ServerGone


@contextmanager
def sound_server(stop: Event) -> Iterator[SoundServer]:
    with ExitStack() as stack:
        yield SoundServer(stop, stack)


def _checked(handle: _Handle) -> _Handle:
    if not handle:
        raise ServerGone
    return handle


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")
