"""Whether a text is the one that should have been written."""

import re

_MARKS = ",.?!;:…¿¡{}"


def is_right(text, answer, finals=()):
    """With `finals`, unspoken marks are overlooked where they are as the recogniser had them."""
    ours, wanted, chosen = _split(text), _split(answer), _marks_of(finals)
    if len(ours) != len(wanted):
        return False
    for n, ((word, gap), (right_word, right_gap)) in enumerate(zip(ours, wanted, strict=True)):
        following = ours[n + 1][0] if n + 1 < len(ours) else ""
        if n and word not in _cases(right_word, ours[n - 1][1], wanted[n - 1][1]):
            return False
        if _is_firm(right_word, right_gap, following):
            allowed = gap == re.sub("[{}]", "", right_gap)
        else:
            sides = {(word.casefold(), _mark(gap), None), (None, _mark(gap), following.casefold())}
            is_other_mark = _mark(gap) != _mark(right_gap) and _spacing(gap) == _spacing(right_gap)
            is_theirs = is_other_mark and sides & chosen
            allowed = is_theirs or _bare(gap, following) == _bare(right_gap, following)
        if not allowed:
            return False
    return True


def _split(text):
    """Each word, with what lies before the next. A mark inside a word, as in "3:30", is part of the word."""
    text = re.sub(r"[^\S\n]", " ", re.sub(r"(?<=[^\W\d])’", "'", text))
    # The empty first word gives a place to a Spanish opening mark.
    parts = re.split(rf"(^[¿¡]?|[{_MARKS}]*(?:\s+[{_MARKS}]+(?=\s|$))?(?:\s+[¿¡]?|$))", text.strip(" "))
    pairs = list(zip(parts[::2], parts[1::2], strict=False))
    return [pairs[0], *(pair for pair in pairs[1:] if any(pair))]


def _mark(gap):
    return "".join(gap.split())


def _spacing(gap):
    return re.sub(rf" (?=[?!;:])|[{_MARKS}]", "", gap)


def _marks_of(finals):
    """Each mark, or lack of one, once with the word before it and once with the word after."""
    found = set()
    for text in (text for final in finals for text in (final.text, f"_{final.bridge or ''}")):
        pairs = _split(text.casefold())
        for (word, gap), (following, _) in zip(pairs, [*pairs[1:], ("", "")], strict=True):
            if (word, following) != ("_", "") and (word or gap):
                found |= {(word, _mark(gap), None), (None, _mark(gap), following)}
    return found


def _is_firm(word, gap, following):
    """It was spoken, or is the dot of "p.m.", "1. Send" or "4. März"."""
    has_own_dot = re.fullmatch(r"\w\.\w", word) or (following and re.fullmatch(r"\d\d?", word))
    return "{" in gap or (has_own_dot and gap.startswith("."))


def _bare(gap, following):
    """Nothing adds a mark before a line break or at the end, so a plain one there is optional."""
    return re.sub(r"^[.,](?=\n)", "", gap) if following else gap.removesuffix(".")


def _cases(word, gap, right_gap):
    """A capital comes with the end of a sentence, and goes with it unless the word is a name."""
    starts, should_start = (bool(re.search(r"[.?!…\n]", each)) for each in (gap, right_gap))
    if starts == should_start:
        return [word]
    return [word[:1].upper() + word[1:]] if starts else [word, word[:1].lower() + word[1:]]
