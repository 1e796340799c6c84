"""The user's vocabulary, as a prompt for the decoder."""

import itertools
from collections.abc import Callable, Sequence

Encode = Callable[[str], list[int]]

# Half of Whisper's positions, less the token that marks a prompt.
MAX_TOKENS = 223
# Each takes a token, and so does its comma.
_MAX_ENTRIES = MAX_TOKENS // 2


def entries_that_fit(entries: Sequence[str], encode: Encode) -> int:
    lengths = (len(encode(f" {entry},")) for entry in entries[:_MAX_ENTRIES])
    return sum(total <= MAX_TOKENS for total in itertools.accumulate(lengths))


def vocabulary_prompt(entries: Sequence[str], encode: Encode) -> tuple[list[int], str]:
    """The tokens of as many whole entries as fit, and a notice if that is not all."""
    fitting = entries_that_fit(entries, encode)
    prompt = encode(f" {', '.join(entries[:fitting])}.")[:MAX_TOKENS] if fitting else []
    if fitting == len(entries):
        return prompt, ""
    return prompt, (
        f"text.vocabulary is too long for Whisper: only the first {fitting} of its {len(entries)} entries "
        f"fit in {MAX_TOKENS} tokens, and it does not use the rest. Put the ones that matter most first."
    )


def is_recited(text: str, entries: Sequence[str]) -> bool:
    """Whether `text` carries on the list, as Whisper may when it hears nothing clear."""
    runs = (", ".join(entries[at : at + 2]) for at in range(min(len(entries), _MAX_ENTRIES) - 1))
    return any(run.casefold() in text.casefold() for run in runs)
