"""Reads and checks a request's multipart form. The audio stays in memory."""

import asyncio
import re
from collections.abc import AsyncGenerator
from typing import Annotated, BinaryIO, Literal, get_origin

import msgspec
from msgspec import Meta, Struct, structs
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from saykey.settings.languages import parse_language
from saykey.settings.problems import BadValue
from saykey.settings.schema import parse_channel
from saykey.web.v1.errors import ApiError

# An hour of 16 kHz WAV fits.
LARGEST_UPLOAD = 128 << 20
MAX_KEYWORDS, LONGEST_KEYWORD = 50, 80
_SILENT_CLIENT_S = 60
_MAX_FIELDS = 200
_HOW = "Send multipart/form-data, with the audio as a file named `file`, and a `model`."


class Form(Struct):
    """Other fields are ignored, `prompt` and `chunking_strategy` among them."""

    model: Annotated[str, Meta(max_length=300)]
    language: Annotated[str, Meta(max_length=200)] = ""
    languages: tuple[Annotated[str, Meta(max_length=30)], ...] = ()
    keywords: tuple[Annotated[str, Meta(max_length=LONGEST_KEYWORD)], ...] = ()
    response_format: Literal["json", "text", "srt", "verbose_json", "vtt"] = "json"
    # Checked, but not used: decoding never samples.
    temperature: Annotated[float, Meta(ge=0, le=1)] = 0
    timestamp_granularities: tuple[Literal["word", "segment"], ...] = ()
    stream: bool = False
    # Saykey's own.
    channel: Annotated[str, Meta(max_length=10)] = "auto"


_EXPECTED = {
    "model": "a model's name, such as whisper-1",
    "language": 'a code such as "fr"',
    "languages": 'codes such as "fr"',
    "keywords": f"{MAX_KEYWORDS} words or phrases at most, each of up to {LONGEST_KEYWORD} characters",
    "response_format": "json, text, srt, verbose_json or vtt",
    "temperature": "a number from 0 to 1",
    "timestamp_granularities": "word, segment or both",
    "stream": "true or false",
    "channel": 'a number from 1, "all" or "auto"',
}
# These are refused and not ignored, since the answer would lack what they ask for.
_UNSUPPORTED = {
    "include": "Saykey has no log probabilities to give",
    "known_speaker_names": "Saykey does not tell speakers apart",
    "known_speaker_references": "Saykey does not tell speakers apart",
}


class _Parser(MultiPartParser):
    spool_max_size = LARGEST_UPLOAD
    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True


def check_size(size: int) -> None:
    if size > LARGEST_UPLOAD:
        raise ApiError(
            413,
            "request_too_large",
            f"An upload may be {LARGEST_UPLOAD >> 20} MiB at most. Compress or split the audio, "
            "or use `saykey transcribe`, which has no limit.",
            "file",
        )


async def read_form(request: Request) -> tuple[Form, BinaryIO]:
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise ApiError(400, "invalid_form", _HOW)
    parser = _Parser(request.headers, _body(request), max_files=1, max_fields=_MAX_FIELDS)
    try:
        parts = await parser.parse()
    except MultiPartException as error:
        raise ApiError(400, "invalid_form", f"{error.message} {_HOW}") from None
    if not parser.is_whole:
        raise ApiError(400, "invalid_form", "The form was cut short before its last boundary. Send it again.")
    if not isinstance(upload := parts.get("file"), UploadFile):
        raise ApiError(400, "missing_required_parameter", f"There is no file. {_HOW}", "file")
    return _checked(_fields(parts)), upload.file


async def _body(request: Request) -> AsyncGenerator[bytes, None]:
    """Checks the size as it goes, since a chunked body does not give it beforehand."""
    pieces, size = request.stream(), 0
    try:
        while piece := await asyncio.wait_for(anext(pieces, b""), _SILENT_CLIENT_S):
            check_size(size := size + len(piece))
            yield piece
    except TimeoutError:
        raise ApiError(408, "timeout", f"Nothing came for {_SILENT_CLIENT_S} s. Send it again.") from None


def _fields(parts: FormData) -> Form:
    given: dict[str, list[str]] = {}
    for name, value in parts.multi_items():
        # Programs send a setting that the user left blank as empty text.
        if isinstance(value, str) and value.strip():
            given.setdefault(re.sub(r"\[\d*\]$", "", name), []).append(" ".join(value.split()))
    for name in given.keys() & _UNSUPPORTED:
        raise ApiError(400, "unsupported_parameter", f"{_UNSUPPORTED[name]}. Leave out `{name}`.", name)
    if "model" not in given:
        raise ApiError(400, "missing_required_parameter", "Name a `model`, such as whisper-1.", "model")
    values = {}
    for field in structs.fields(Form):
        if texts := given.get(field.name):
            try:
                is_list = get_origin(field.type) is tuple
                values[field.name] = msgspec.convert(
                    texts if is_list else texts[-1], field.type, strict=False
                )
            except msgspec.ValidationError:
                raise _invalid(field.name) from None
    return Form(**values)


def _checked(form: Form) -> Form:
    """Checks the fields against each other, and moves `languages` into `language`."""
    if len(form.keywords) > MAX_KEYWORDS:
        raise _invalid("keywords")
    if form.timestamp_granularities and form.response_format != "verbose_json":
        raise _invalid("timestamp_granularities", "needs response_format=verbose_json.")
    if form.stream and form.response_format not in ("json", "text"):
        raise _invalid("stream", "gives only text. Leave it out, or use response_format=json.")
    if form.language and form.languages:
        raise _invalid("languages", "can't be given together with `language`.")
    spoken = form.language or ",".join(form.languages)
    for name, text, parse in (
        ("languages" if form.languages else "language", spoken, parse_language),
        ("channel", form.channel, parse_channel),
    ):
        try:
            if text:
                parse(text)
        except BadValue as error:
            raise _invalid(name, str(error)) from None
    return structs.replace(form, language=spoken)


def _invalid(name: str, why: str = "") -> ApiError:
    return ApiError(400, "invalid_value", f"`{name}` {why or f'must be {_EXPECTED[name]}.'}", name)
