"""The focused field, through UI Automation. COM ties it to the thread that first calls it."""

import re
import sys
from functools import cache
from typing import Any

from saykey.checks import Check
from saykey.desktop.interfaces import FIELD_CONTEXT, Field, Window
from saykey.desktop.windows.api import user32

TIMEOUT_MS = 500
_MULTITHREADED = 0
_TEXT_PATTERN, _IS_READ_ONLY = 10014, 40015
_START, _END, _CHARACTER = 0, 1, 0
# Windows Terminal's, which other programs embed.
_TERMINAL_CLASSES = ("TermControl", "WPFTermControl")


def read_field(window: Window) -> Field | None:
    if (started := _start()) is None:
        return None
    from comtypes import COMError

    try:
        field = _read(*started)
    except COMError:
        return None
    return field if user32.GetForegroundWindow() == window.id else None


def check_fields() -> Check:
    if _start():
        return Check("fields", "ok", "read through UI Automation")
    detail = "UI Automation does not start, so Saykey can't see the text at the caret, or a password field."
    return Check("fields", "warning", detail, "Run the installer again.")


@cache
def _start() -> tuple[Any, Any] | None:
    """UI Automation's object, and its types."""
    # comtypes reads this as it is imported. A thread with no message loop must not be an apartment.
    vars(sys)["coinit_flags"] = _MULTITHREADED
    import comtypes.client

    try:
        types = comtypes.client.GetModule("UIAutomationCore.dll")
        automation = comtypes.client.CreateObject(types.CUIAutomation8, interface=types.IUIAutomation2)
        automation.ConnectionTimeout = automation.TransactionTimeout = TIMEOUT_MS
    except (OSError, AttributeError, comtypes.COMError):
        return None
    return automation, types


def _read(automation: Any, types: Any) -> Field | None:
    if not (element := automation.GetFocusedElement()):
        return None
    if element.CurrentIsPassword:
        return Field("password")
    if element.CurrentClassName in _TERMINAL_CLASSES:
        return Field("terminal")
    if not (found := element.GetCurrentPattern(_TEXT_PATTERN)):
        return None
    pattern = found.QueryInterface(types.IUIAutomationTextPattern)
    if not (selections := pattern.GetSelection()) or not selections.Length:
        return None
    selection, whole = selections.GetElement(0), pattern.DocumentRange
    # A web page has text too. Where the answer is not known, it is an object.
    if selection.GetAttributeValue(_IS_READ_ONLY) is True:
        return None
    before, after = _beside(selection, whole, _START), _beside(selection, whole, _END)
    has_selection = selection.CompareEndpoints(_START, selection, _END) != 0
    return Field("text", before[-FIELD_CONTEXT:], after[:FIELD_CONTEXT], has_selection)


def _beside(selection: Any, whole: Any, end: int) -> str:
    side, outward = selection.Clone(), 1 if end == _END else -1
    side.MoveEndpointByRange(_START + _END - end, selection, end)
    side.MoveEndpointByUnit(end, _CHARACTER, outward * FIELD_CONTEXT)
    # In a browser, a range can leave its field for the page around it.
    if side.CompareEndpoints(end, whole, end) * outward > 0:
        side.MoveEndpointByRange(end, whole, end)
    return re.sub("\r\n?", "\n", side.GetText(-1) or "")
