"""A transcription in each of the response formats."""

import asyncio
import json
import math
import zlib
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from typing import Any

from starlette.responses import JSONResponse, Response

from saykey.settings.languages import LANGUAGES
from saykey.text.casing import MARKS
from saykey.text.draft import Draft
from saykey.transcription import formats
from saykey.transcription.events import Final
from saykey.transcription.words import TimedWord, joined, sentences, timed_words
from saykey.transcription.writing import as_said
from saykey.web.v1.errors import ApiError
from saykey.web.v1.transcription import Transcription

# Whisper's own segments are no longer than this.
_LONGEST_SEGMENT_S = 30
# A segment must have these, and Saykey has no such figures. With these values no client throws it away.
_NEUTRAL = {"seek": 0, "tokens": (), "temperature": 0.0, "avg_logprob": 0.0, "no_speech_prob": 0.0}
_AROUND_WORDS = f'{MARKS}¿¡"“”„«»()[]「」『』（） \n\u00a0\u202f'


def response_for(done: Transcription) -> Response:
    """It blocks for a while if the recording is long."""
    headers = {"Saykey-Warning": " ".join(done.warnings)} if done.warnings else None
    match done.form.response_format:
        case "json":
            return JSONResponse(_summary(done) | {"usage": _usage(done)}, headers=headers)
        case "verbose_json":
            return JSONResponse(_verbose(done), headers=headers)
        case "text":
            return Response(f"{done.text()}\n", headers=headers, media_type="text/plain")
    document = formats.srt if done.form.response_format == "srt" else formats.vtt
    words = timed_words(done.finals, done.settings)
    return Response(document(words, done.seconds), headers=headers, media_type="text/plain")


async def server_sent_events(work: Transcription) -> AsyncIterator[str]:
    """A delta for each phrase, less its closing mark, which the next phrase may yet change."""
    draft, sent = Draft(), 0

    def write(final: Final) -> None:
        draft.write(as_said(final, work.settings))

    try:
        async for final in work.run():
            await asyncio.to_thread(write, final)
            if delta := draft.text[sent:].rstrip(MARKS):
                sent += len(delta)
                yield _event({"type": "transcript.text.delta", "delta": delta})
        last = {"type": "transcript.text.done", **await asyncio.to_thread(_summary, work)}
    except ApiError as error:
        last = error.body()
    draft.close()
    if rest := draft.text[sent:]:
        yield _event({"type": "transcript.text.delta", "delta": rest})
    yield _event(last)
    yield "data: [DONE]\n\n"


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _summary(done: Transcription) -> dict[str, Any]:
    summary = {"text": done.text(), "languages": [{"code": code} for code in _languages(done)]}
    return summary | _own_fields(done)


def _own_fields(done: Transcription) -> dict[str, Any]:
    return {name: value for name, value in (("missed", done.missed), ("warnings", done.warnings)) if value}


def _usage(done: Transcription) -> dict[str, Any]:
    return {"type": "duration", "seconds": math.ceil(round(done.seconds, 3))}


def _languages(done: Transcription) -> list[str]:
    """The one that is spoken for longest comes first."""
    spoken: Counter[str] = Counter()
    for final in done.finals:
        spoken[final.language] += final.end - final.speech_start
    return [code for code, _ in spoken.most_common()]


def _verbose(done: Transcription) -> dict[str, Any]:
    words, wanted = timed_words(done.finals, done.settings), done.form.timestamp_granularities or ("segment",)
    language = next(iter(_languages(done)), "en" if done.task == "translate" else "")
    result = {
        "task": done.task,
        "language": LANGUAGES.get(language, language).lower(),
        "duration": round(done.seconds, 3),
        "text": joined(words),
        "usage": _usage(done),
    }
    if "segment" in wanted:
        result["segments"] = [_segment(*each, done.seconds) for each in enumerate(_segments(words))]
    if "word" in wanted:
        result["words"] = [
            {"word": bare, **_span([word], done.seconds)}
            for word in words
            if (bare := word.text.strip().strip(_AROUND_WORDS))
        ]
    return result | _own_fields(done)


def _segments(words: Sequence[TimedWord]) -> list[list[TimedWord]]:
    """Sentences. One that runs on is cut at its longest pause."""
    found, waiting = [], sentences(words)[::-1]
    while waiting:
        part = waiting.pop()
        if len(part) == 1 or part[-1].end - part[0].start <= _LONGEST_SEGMENT_S:
            found.append(part)
        else:
            middle = len(part) / 2
            at = max(
                range(1, len(part)), key=lambda at: (part[at].start - part[at - 1].end, -abs(at - middle))
            )
            waiting += [part[at:], part[:at]]
    return found


def _segment(number: int, words: Sequence[TimedWord], seconds: float) -> dict[str, Any]:
    # With a space before it, as Whisper writes it: clients join segments as they are.
    text = joined(words) if number else f" {joined(words)}"
    return {
        "id": number,
        **_span(words, seconds),
        "text": text,
        "compression_ratio": round(len(text.encode()) / len(zlib.compress(text.encode())), 3),
        **_NEUTRAL,
    }


def _span(words: Sequence[TimedWord], seconds: float) -> dict[str, float]:
    return {"start": round(min(words[0].start, seconds), 3), "end": round(min(words[-1].end, seconds), 3)}
