"""What Saykey knows of the text at the caret, and how much of it Backspace would surely erase."""

import os
import unicodedata
from dataclasses import replace

from saykey.desktop.interfaces import Field, HotkeySource, Window
from saykey.text.draft import Draft

INPUT_SINCE = "You have typed or clicked since"
_MOVED = f"{INPUT_SINCE}, so nothing was erased."
_NOTHING = "There is nothing to erase."
_CHANGED = "The text at the caret has changed since, so nothing was erased."
_TOO_FAR = "It is too far back, so nothing was erased."
# Applications make these changes as one types.
_AUTOCORRECTED = str.maketrans("’‘“”„«»\u00a0\u202f–", '\'\'"""""  -')
_LONGEST_ERASURE = 5000


class Caret:
    def __init__(self, hotkeys: HotkeySource) -> None:
        self.draft = Draft()
        self.window: Window | None = None
        # Why the text under the draft's floor can't be erased.
        self.refusal = _NOTHING
        self._hotkeys = hotkeys
        self._moved_at: float | None = None
        # Why the caret may have moved, though it probably has not. Spacing can risk that, and erasing can't.
        self._doubt = ""
        self._is_private = False
        # The kinds of the last few keys that the user typed in a row.
        self._keys = ""

    @property
    def moved(self) -> bool:
        return self._moved_at is not None

    def note_input(self, time: float) -> None:
        if self._moved_at is None:
            self._moved_at = time

    def note_typed(self, kind: str) -> None:
        self._keys = self._keys[-2:] + kind if kind else ""

    def ignore_input_since(self, time: float) -> None:
        if self._moved_at is not None and self._moved_at > time:
            self._moved_at, self._doubt = None, _MOVED

    def arrive(self, window: Window | None, field: Field, is_private: bool = False) -> None:
        """Text is about to be typed into `window`."""
        if is_private != self._is_private:
            self.start_afresh()
            self._is_private = is_private
        if window != self.window:
            self.start_afresh("The window has changed since the text was typed, so nothing was erased.")
        self._reconcile(field, is_trusted=window == self.window and not (self.moved or self._doubt))
        self._limit_erasing(window)
        self.window, self._moved_at, self._doubt, self._keys = window, None, "", ""

    def start_afresh(self, refusal: str = _NOTHING, before: str = "", held: str | None = None) -> None:
        self.refusal = refusal if self.draft.prose.phrases else _NOTHING
        self.draft = Draft.after(before, held)

    def end_dictation(self) -> None:
        self.draft.end_dictation()
        if self._is_private:
            self.start_afresh()
        self.doubt_unseen_input()

    def doubt_unseen_input(self) -> None:
        if not self._hotkeys.sees_other_input:
            self._doubt = "Saykey can neither see your typing nor read this field, so nothing was erased."

    def _reconcile(self, field: Field, is_trusted: bool) -> None:
        """Bring the draft in line with what the field shows, or else with what the user was seen to do."""
        self.draft.unseen = len(self.draft.text)
        is_readable = field.kind == "text" and field.before is not None
        if is_readable and is_trusted and self._is_behind(field):
            self._raise_floor(len(self.draft.text) if field.before else 0, _CHANGED)
        elif is_readable:
            self._compare(field, is_trusted)
        elif self.moved:
            # A letter or two may be a shortcut, such as "r" to reply.
            is_text = (len(self._keys) > 2 or self._keys.strip("a ")) and not self._is_private
            self.start_afresh(_MOVED, self._keys if is_text else "")
        elif self._doubt:
            self._raise_floor(len(self.draft.text), self._doubt)

    def _limit_erasing(self, window: Window | None) -> None:
        if window is None:
            refusal = "This desktop does not tell which window has focus, so nothing was erased."
            self._raise_floor(len(self.draft.text), refusal)
            self.refusal = refusal
        self._raise_floor(len(self.draft.text) - _LONGEST_ERASURE, _TOO_FAR)
        self._raise_floor(
            _after_last_cluster(self.draft.text, self.draft.floor),
            "Applications erase some of its characters differently, so nothing was erased.",
        )

    def _is_behind(self, field: Field) -> bool:
        """Whether it lacks what was typed last. It may be slow, hide its text, or give only one paragraph."""
        text, before = self.draft.text, field.before or ""
        is_earlier = not before or (before in text and not text.endswith(before))
        return is_earlier and bool(self.draft.prose.phrases) and not field.has_selection

    def _compare(self, field: Field, is_trusted: bool) -> None:
        """Keep what Saykey knows of its own text, if that is still what the field shows."""
        draft, before = self.draft, field.before or ""
        seen, known = (
            each[-len(before) :].translate(_AUTOCORRECTED).lower() for each in (before, draft.text)
        )
        agreed = len(os.path.commonprefix([seen[::-1], known[::-1]]))
        agrees = agreed == min(len(seen), len(known)) > 0
        # The same words may stand elsewhere, so text before them that Saykey has not seen is a bad sign.
        has_more = len(before) > agreed and not (is_trusted and draft.prose.phrases)
        if field.has_selection or not agrees or has_more:
            held = draft.prose.held if is_trusted and self._hotkeys.sees_other_input and before else None
            self.start_afresh(_CHANGED, before, held)
        else:
            draft.unseen -= agreed
            self._raise_floor(0 if is_trusted else draft.unseen, _TOO_FAR)
        self.draft.place = replace(self.draft.place, after=field.after)

    def _raise_floor(self, floor: int, refusal: str) -> None:
        if floor > self.draft.floor:
            self.draft.floor, self.refusal = floor, refusal


def _after_last_cluster(text: str, start: int) -> int:
    """Where the last emoji or combining mark ends."""
    for index in reversed(range(start, len(text))):
        if ord(text[index]) > 0xFFFF or unicodedata.category(text[index]) in ("Mn", "Mc", "Me", "Cf"):
            return index + 1
    return 0
