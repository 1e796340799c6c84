"""What `saykey transcribe` makes of a recording's finals."""

import json
from dataclasses import dataclass

from msgspec.structs import replace

from saykey.audio.pcm import RATE
from saykey.cli.recording import Recording
from saykey.cli.terminal import terminal_events
from saykey.dictation.hook import through_hook
from saykey.engines.interfaces import Part
from saykey.models.add_ons import AddOns
from saykey.settings.schema import TranslationSettings
from saykey.text.draft import draft_of
from saykey.text.merging import as_one
from saykey.text.utterance import Utterance
from saykey.transcription import formats
from saykey.transcription.translator import Translator
from saykey.transcription.words import timed_words
from saykey.transcription.writing import utterances

SUBTITLES = {"srt": formats.srt, "vtt": formats.vtt}


@dataclass(frozen=True)
class Writer:
    add_ons: AddOns
    recogniser: Part
    format: str
    dictation: bool

    async def document(
        self, recording: Recording, problem: str | None, hurried: bool = False
    ) -> tuple[str, list[str]]:
        """With the reasons why any of it is not translated. If `hurried`, no translator or hook is run."""
        finals, settings, failures = recording.finals, self.add_ons.settings, list[str]()
        if hurried:
            settings = replace(settings, translation=TranslationSettings())
        translator = Translator(self.add_ons, settings, self.recogniser, failures.append)
        await translator.fetch(each.language for each in finals)
        if self.dictation:
            text = await self._dictated(await translator.dictation(utterances(finals, settings)), hurried)
        else:
            words = await translator.transcript(timed_words(finals, settings))
            if self.format in SUBTITLES:
                return SUBTITLES[self.format](words, recording.stream.position / RATE), failures
            text = formats.paragraphs(words) if self.format == "paragraphs" else formats.text(words)
        if self.format != "json":
            return text + "\n", failures
        spoken = finals[0].language if finals else None
        entry = {
            "file": recording.file,
            "text": text,
            "language": translator.language
            if translator.is_needed_for(spoken or "") and not failures
            else spoken,
            "phrases": [_span(each.speech_start / RATE, each.end / RATE, text=each.text) for each in finals],
            "error": problem or next(iter(failures), None),
            "words": [_span(w.start, w.end, text=w.text.strip()) for each in finals for w in each.words],
            "missed": [_span(each.start / RATE, each.end / RATE) for each in recording.missed],
        }
        return json.dumps(entry, ensure_ascii=False) + "\n", failures

    async def _dictated(self, phrases: list[Utterance], hurried: bool) -> str:
        """What an empty field would hold, with a line break for Enter."""
        if (options := self.add_ons.settings.text).hook and not hurried:
            hooked = [as_one(phrases)] if options.hook_scope == "dictation" else phrases
            phrases = [await through_hook(each, options, terminal_events()) for each in hooked]
        draft = draft_of(phrases)
        return draft.text + ("\n" if draft.enter else "")


def _span(start: float, end: float, **more: str) -> dict[str, object]:
    return {"start": round(start, 3), "end": round(end, 3), **more}
