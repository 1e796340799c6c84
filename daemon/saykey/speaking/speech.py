"""Speaks a text with the voice for its language, a sentence at a time."""

import re
from collections.abc import AsyncGenerator

from saykey.engines.engine import IdentifyLanguage, Speak
from saykey.engines.registry import LANGUAGE_IDENTIFIER, voice_obstacle
from saykey.errors import SaykeyError
from saykey.models.add_ons import AddOns
from saykey.settings.languages import user_languages
from saykey.text.cleaning import printable
from saykey.text.sentences import split_long, split_sentences

# In characters. The first piece is short, since nothing is heard until it is done.
_FIRST_PIECE, _LONGEST_PIECE = 80, 240
# Enough to tell the language by.
_SAMPLE = 1000


async def speech(add_ons: AddOns, text: str, language: str = "") -> AsyncGenerator[tuple[bytes, int], None]:
    """Pieces of PCM, each with its rate. Without a `language`, the text itself tells it."""
    if not any(map(str.isalnum, text)):
        raise SaykeyError("There are no words to read.")
    if obstacle := voice_obstacle():
        raise SaykeyError(obstacle)
    resources = add_ons.resources
    if not language:
        question = IdentifyLanguage(text[:_SAMPLE], user_languages(add_ons.settings.language))
        language = (await resources.run(LANGUAGE_IDENTIFIER, question)).language
    voice = await add_ons.voice(language)
    with resources.using([voice]):
        for piece in pieces_of(text, language):
            spoken = await resources.run(voice, Speak(piece))
            yield spoken.pcm, spoken.rate


def pieces_of(text: str, language: str) -> list[str]:
    # A file or a mail may be wrapped, so a line that goes on in lower case is no sentence.
    unwrapped = re.sub(r"(?<=[\w,]) *\r?\n(?=[a-zà-ÿ])", " ", text)
    first, *sentences = filter(None, map(printable, split_sentences(unwrapped, language)))
    opening, *rest = split_long(first, _FIRST_PIECE)
    later = filter(None, ["".join(rest), *sentences])
    return [opening, *(piece for sentence in later for piece in split_long(sentence, _LONGEST_PIECE))]
