"""From a stream's finals to text, where there is no desktop to type it into."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from saykey.settings.schema import Settings
from saykey.text.draft import Draft
from saykey.text.interpreting import Heard, Interpreter
from saykey.text.reading import Reader
from saykey.text.tokens import PAUSE
from saykey.text.utterance import Utterance
from saykey.transcription.events import Final

# A gap this long between two words is heard as a pause.
_PAUSE_S = 0.35


def heard_in(final: Final) -> Heard:
    """Its text, with a PAUSE wherever its words' times show one."""
    said, words = final.text.split(" "), final.words
    if len(said) != len(words):
        return Heard(final.text, final.language, final.bridge)
    gaps = [PAUSE if after.start - before.end >= _PAUSE_S else " " for before, after in pairwise(words)]
    text = "".join(gap + word for gap, word in zip(["", *gaps], said, strict=True))
    return Heard(text, final.language, final.bridge)


def utterances(finals: Sequence[Final], settings: Settings) -> Iterator[Utterance]:
    """With commands and written forms, as in a dictation."""
    interpreter = Interpreter(settings)
    for final in finals:
        yield (utterance := interpreter.read(heard_in(final)))
        if utterance.stops:
            return


def as_said(final: Final, settings: Settings) -> Utterance:
    """For a transcript, which has no commands and no written forms."""
    return Utterance((Reader(final.language, settings).transcript(final.text, final.bridge),))


def transcript(finals: Sequence[Final], settings: Settings) -> tuple[str, list[int]]:
    """The text as it was said, in the user's own words and spelling; and where each final begins in it."""
    draft, starts = Draft(), []
    for final in finals:
        starts.append(len(draft.text))
        draft.write(as_said(final, settings))
        # The mark that closes the phrase before is only written now.
        starts[-1] = max([starts[-1], *draft.prose.phrases[-1:]])
    draft.close()
    return draft.text, starts
