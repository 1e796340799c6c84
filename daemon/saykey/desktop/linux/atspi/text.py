"""Reads the text on either side of the caret.

Offsets are never applied to Python's strings, as an emoji counts as 1 in some toolkits and 2 in others.
"""

import re
from typing import NamedTuple

from saykey.desktop.interfaces import FIELD_CONTEXT, Field
from saykey.desktop.linux.atspi.node import NOTHING, Node, Role, State

# Stands for a child in rich text: a paragraph, a link or a picture.
EMBEDDED = "\ufffc"
# Firefox puts one after each emoji.
PADDING = "\ufeff"
# Enough for FIELD_CONTEXT emoji, and for the half of one at the far end to be dropped.
REACH = 2 * FIELD_CONTEXT + 2
MASKED = re.compile(r"([●•✱✺*])\1*")
LINE = 3


class NotReady(Exception):
    """Browsers gather what they know of a field only once they have been asked for it."""


class _Span(NamedTuple):
    """The selection, or the caret twice."""

    start: int
    end: int


class _Side(NamedTuple):
    text: str
    # It has reached the end of a paragraph of rich text, beyond which nothing is read.
    is_whole: bool = False
    is_selection: bool = False


async def read_field(node: Node) -> Field | None:
    """None if it takes no text."""
    role, states = await node.call("Accessible.GetRole", "u"), await node.states()
    if role == Role.PASSWORD or (State.MULTI_LINE not in states and await _is_masked(node, states)):
        return Field("password")
    if role == Role.TERMINAL:
        return Field("terminal")
    if role == Role.WEB_PAGE and State.EDITABLE not in states:
        raise NotReady
    if State.EDITABLE not in states or not await node.offers("Text"):
        return None
    if (span := await _span(node)) is None:
        raise NotReady
    first = last = node, span
    if role == Role.PARAGRAPH and span.start != span.end:
        first, last = await _last_selected(node, span, -1), await _last_selected(node, span, 1)
    before, after = await _side(*first, backward=True), await _side(*last, backward=False)
    has_selection = before.is_selection or after.is_selection
    return Field("text", before.text[-FIELD_CONTEXT:], after.text[:FIELD_CONTEXT], has_selection)


async def _is_masked(node: Node, states: set[State]) -> bool:
    """GTK 4's hidden Entry has the ordinary role, and GetText gives its secret. This asks what is drawn."""
    if State.EDITABLE not in states or await node.application.get("Application.ToolkitName", "s") != "GTK":
        return False
    drawn, _, _ = await node.call("Text.GetStringAtOffset", "sii", "iu", 0, LINE)
    return bool(MASKED.fullmatch(drawn))


async def _span(node: Node) -> _Span | None:
    """None if the caret is elsewhere."""
    caret = await node.get("Text.CaretOffset", "i")
    if await node.call("Text.GetNSelections", "i") < 1:
        return _Span(caret, caret) if caret >= 0 else None
    ends = sorted(await node.call("Text.GetSelection", "ii", "i", 0))
    if caret >= 0 and caret not in ends:
        # Chromium takes each emoji off these offsets once too often.
        mended = [len((await _get_text(node, 0, end)).encode("utf-16-le")) // 2 for end in ends]
        ends = mended if caret in mended else ends
    return _Span(*ends)


async def _last_selected(paragraph: Node, span: _Span, step: int) -> tuple[Node, _Span]:
    """LibreOffice gives the focus to one paragraph, which knows only its own part of the selection."""
    parent = Node(paragraph.bus, *await paragraph.get("Accessible.Parent", "(so)"))
    count = await parent.get("Accessible.ChildCount", "i")
    index = await paragraph.call("Accessible.GetIndexInParent", "i")
    while 0 <= (index := index + step) < count:
        other = Node(parent.bus, *await parent.call("Accessible.GetChildAtIndex", "(so)", "i", index))
        if not await other.offers("Text") or await other.call("Text.GetNSelections", "i") < 1:
            break
        paragraph, span = other, await _span(other) or span
    return paragraph, span


async def _side(node: Node, span: _Span, backward: bool) -> _Side:
    start, end = span
    count = await node.get("Text.CharacterCount", "i")
    inner = _Side("", is_selection=start != end)
    # If the caret is inside a child, the parent's offsets only say which child.
    at = start if backward or start == end else end - 1
    if at < count and await _get_text(node, at, at + 1) == EMBEDDED:
        child = await _embedded(node, await _children_before(node, at))
        if child and (its_span := await _span(child)):
            inner = await _side(child, its_span, backward)
            if inner.is_whole or await _is_block(child):
                return inner._replace(is_whole=True)
            start, end = at, at + 1
    first, last = (max(0, start - REACH), start) if backward else (end, min(count, end + REACH))
    outer = await _expanded(node, first, last, backward)
    text = outer.text + inner.text if backward else inner.text + outer.text
    return _Side(text, outer.is_whole, inner.is_selection)


async def _expanded(node: Node, start: int, end: int, backward: bool) -> _Side:
    """With the text of links in their places, from the end next to the caret up to any paragraph."""
    pieces = re.split(f"({EMBEDDED})", await _get_text(node, start, end))
    earlier = await _children_before(node, start) if len(pieces) > 1 else 0
    found: list[str] = []
    is_whole, step = False, -1 if backward else 1
    for number, piece in list(enumerate(pieces))[::step]:
        if piece == EMBEDDED and (child := await _embedded(node, earlier + number // 2)):
            if is_whole := await _is_block(child):
                break
            count = await child.get("Text.CharacterCount", "i")
            first, last = (max(0, count - REACH), count) if backward else (0, min(count, REACH))
            piece = (await _expanded(child, first, last, backward)).text or piece
        found.append(piece.replace(PADDING, ""))
    return _Side("".join(found[::step]), is_whole)


async def _get_text(node: Node, start: int, end: int) -> str:
    if start >= end:
        return ""
    if not (text := await node.call("Text.GetText", "s", "ii", start, end)):
        raise NotReady
    return str(text)


async def _children_before(node: Node, offset: int) -> int:
    """Not by GetLinkIndex, which in Chromium names the wrong child after an emoji."""
    return (await _get_text(node, 0, offset)).count(EMBEDDED)


async def _embedded(node: Node, index: int) -> Node | None:
    """That child, if it has text that may be read."""
    if not await node.offers("Hypertext") or index >= await node.call("Hypertext.GetNLinks", "i"):
        return None
    link = Node(node.bus, *await node.call("Hypertext.GetLink", "(so)", "i", index))
    child = Node(node.bus, *await link.call("Hyperlink.GetObject", "(so)", "i", 0))
    if child.path == NOTHING or not await child.offers("Text"):
        return None
    return None if await child.call("Accessible.GetRole", "u") == Role.PASSWORD else child


async def _is_block(node: Node) -> bool:
    attributes = await node.call("Accessible.GetAttributes", "a{ss}")
    return not attributes.get("display", "inline").startswith("inline")
