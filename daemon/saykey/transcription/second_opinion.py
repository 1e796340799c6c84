"""Chooses between what two recognisers made of a phrase that the first was unsure of."""

from msgspec.structs import replace

from saykey.engines.engine import Transcript, text_of
from saykey.engines.splicing import spliced
from saykey.text.cleaning import clean

# With fewer words than this, the first recogniser had too little to find the language by.
_FEWEST_WORDS = 3
# The two time their words a little differently, so a gap that both leave counts only from this length.
_SHORTEST_MISSED_S = 0.5


def favoured(first: Transcript, likely: tuple[str, ...]) -> tuple[str, ...]:
    """The second recogniser favours the first one's language. After gibberish, only if the user speaks it."""
    return (first.language,) if first.trust != "gibberish" or first.language in likely else ()


def reconcile(first: Transcript, second: Transcript) -> Transcript:
    """The first is the more accurate if it got the language right. Then it only has its gaps filled."""
    is_in_doubt = first.trust == "gibberish" or len(first.words) < _FEWEST_WORDS
    if clean(second.text) and (is_in_doubt or second.language != first.language):
        return second
    words, missed = list(first.words), []
    for start, end in first.missed:
        at = sum(word.start < start for word in words)
        found = [word for word in second.words if start <= word.middle <= end]
        found = spliced(words[:at], found, words[at:])
        if clean(text_of(found)):
            words[at:at] = found
            overlaps = ((max(start, since), min(end, until)) for since, until in second.missed)
            missed += [(since, until) for since, until in overlaps if until - since >= _SHORTEST_MISSED_S]
        else:
            missed.append((start, end))
    return replace(first, text=text_of(words), words=words, missed=missed)
