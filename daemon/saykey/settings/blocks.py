"""Changes a table, or the rules under [[apps]], block by block, so that the comments around them stay.

tomlkit counts a comment as part of the table above it, and would delete it or add entries below it.
"""

import re
from difflib import SequenceMatcher
from typing import Any

Rule = dict[str, Any]

_ANY_HEADER = re.compile(r"\s*\[")
_DISABLED_SETTING = re.compile(r"\s*#\s*[\w.]+\s*=")
_BLANK_OR_COMMENT = re.compile(r"\s*(#|$)")


def with_table(text: str, name: str, table: dict[str, Any]) -> str:
    """`text` unchanged if the table has no header of its own."""
    lines = _lines(text)
    for start, end in _spans(lines, f"[{name}]"):
        lines[start:end] = [_filled("".join(lines[start:end]), table)]
    return "".join(lines)


def with_rules(text: str, name: str, before: list[Rule], after: list[Rule]) -> str:
    """`text` unchanged if its rules are not laid out as one block each."""
    lines = _lines(text)
    spans = _spans(lines, f"[[{name}]]")
    if len(spans) != len(before):
        return text
    old, new = list(map(repr, before)), list(map(repr, after))
    if sorted(old) == sorted(new):
        places = {rule: [at for at, each in enumerate(old) if each == rule] for rule in old}
        return _reordered(lines, spans, [places[rule].pop(0) for rule in new])
    blocks = {rule: "".join(lines[start:end]) for rule, (start, end) in zip(old, spans, strict=True)}

    def block(index: int, template: str = f"[[{name}]]\n") -> str:
        return blocks.get(new[index]) or _filled(template, after[index])

    # From the last change up, so that the line numbers above it still hold.
    for kind, first, last, new_first, new_last in reversed(SequenceMatcher(None, old, new).get_opcodes()):
        if kind == "equal":
            continue
        changed = min(last - first, new_last - new_first)
        added = [block(index) for index in range(new_first + changed, new_last)]
        if spans and not last:
            lines.insert(spans[0][0], "".join(f"{each}\n" for each in added))
        else:
            lines.insert(spans[last - 1][1] if spans else len(lines), "".join(f"\n{each}" for each in added))
        for step in reversed(range(last - first)):
            start, end = spans[first + step]
            if step < changed:
                lines[start:end] = [block(new_first + step, blocks[old[first + step]])]
            else:
                del lines[start - (start > 0 and lines[start - 1].isspace()) : end]
    return "".join(lines)


def _reordered(lines: list[str], spans: list[tuple[int, int]], order: list[int]) -> str:
    """The comments directly above a rule move with it, but not a commented-out setting from further up."""
    whole: list[slice] = []
    for start, end in spans:
        top = start
        while top and lines[top - 1].lstrip().startswith("#"):
            top -= 1
        if not whole or not lines[top - 1].isspace():
            top = max((at + 1 for at in range(top, start) if _DISABLED_SETTING.match(lines[at])), default=top)
        whole.append(slice(top, end))
    blocks = [lines[span] for span in whole]
    for span, index in reversed(list(zip(whole, order, strict=True))):
        lines[span] = blocks[index]
    return "".join(lines)


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def _spans(lines: list[str], header: str) -> list[tuple[int, int]]:
    """Each from its header to its last setting."""
    headers = [number for number, line in enumerate(lines) if _ANY_HEADER.match(line)]
    spans = []
    for start, end in zip(headers, [*headers[1:], len(lines)], strict=False):
        if re.sub(r"""[\s"']|#.*""", "", lines[start]).lower() == header:
            last = max(at for at in range(start, end) if not _BLANK_OR_COMMENT.match(lines[at]))
            spans.append((start, last + 1))
    return spans


def _filled(block: str, values: dict[str, Any]) -> str:
    import tomlkit

    header, _, body = block.partition("\n")
    table = tomlkit.parse(body)
    for key in set(table) - set(values):
        del table[key]
    table.update({key: value for key, value in values.items() if table.get(key) != value})
    return f"{header}\n{table.as_string()}"
