"""Reading the field on Windows and macOS, against stand-ins written from their documentation."""

import asyncio
import importlib
import sys
import threading
from dataclasses import astuple
from types import SimpleNamespace
from unittest import mock

import pytest

from saykey.desktop.interfaces import FIELD_CONTEXT, Field, Window
from saykey.desktop.threaded_fields import ThreadedFields

WINDOW = Window(7, "editor", pid=70)


def load(system, *lacking):
    with mock.patch.dict(sys.modules, {name: mock.MagicMock() for name in lacking}):
        return importlib.import_module(f"saykey.desktop.{system}.fields")


class Range:
    """UI Automation's, in a page that goes on beyond the field."""

    def __init__(self, page, start, end, read_only):
        self.page, self.ends, self.read_only = page, [start, end], read_only

    def Clone(self):
        return Range(self.page, *self.ends, self.read_only)

    def MoveEndpointByRange(self, end, other, its_end):
        self._move(end, other.ends[its_end])

    def MoveEndpointByUnit(self, end, unit, count):
        self._move(end, min(max(self.ends[end] + count, 0), len(self.page)))

    def CompareEndpoints(self, end, other, its_end):
        return self.ends[end] - other.ends[its_end]

    def GetText(self, most):
        return self.page[slice(*self.ends)]

    def GetAttributeValue(self, name):
        return self.read_only

    def _move(self, end, place):
        self.ends[end] = place
        if self.ends[0] > self.ends[1]:
            self.ends = [place, place]


def on_windows(before, selected, after, kind="text", is_in_front=True):
    module = load("windows", "saykey.desktop.windows.api")
    before = before.replace("\n", "\r\n")
    page, start = f"<{before}{selected}{after}>", 1 + len(before)
    automation = mock.Mock()
    element = automation.GetFocusedElement()
    element.CurrentIsPassword = kind == "password"
    pattern = element.GetCurrentPattern().QueryInterface()
    pattern.DocumentRange = Range(page, 1, len(page) - 1, False)
    pattern.GetSelection().GetElement.return_value = Range(page, start, start + len(selected), kind == "page")
    module._start = lambda: (automation, mock.Mock())
    module.user32.GetForegroundWindow = lambda: WINDOW.id if is_in_front else 8
    with mock.patch.dict(sys.modules, comtypes=SimpleNamespace(COMError=OSError)):
        return module.read_field(WINDOW)


def on_macos(before, selected, after, kind="text", is_in_front=True):
    module = load("macos", "HIServices", "objc")
    units = (before + selected + after).encode("utf-16-le")
    element = {
        "AXRole": "AXWebArea" if kind == "page" else "AXTextField",
        "AXSelectedTextRange": [len(each.encode("utf-16-le")) // 2 for each in (before, selected)],
        "AXNumberOfCharacters": len(units) // 2,
    } | ({"AXSubrole": "AXSecureTextField"} if kind == "password" else {})

    def string_for_range(element, name, span, _):
        if span[0] < 0 or 2 * sum(span) > len(units):
            return -25201, None
        return 0, units[2 * span[0] : 2 * sum(span)].decode("utf-16-le", "surrogatepass")

    api = module.HIServices
    applications = {WINDOW.pid: {"AXFocusedUIElement": element, "AXFrontmost": is_in_front}}
    api.AXUIElementCreateApplication = applications.get
    api.AXUIElementCopyAttributeValue = lambda of, name, _: (0, of[name]) if name in of else (-25212, None)
    api.AXUIElementCopyParameterizedAttributeValue = string_for_range
    api.AXValueCreate = lambda kind, span: span
    api.AXValueGetValue = lambda span, kind, _: (True, span)
    module.objc.autorelease_pool().__exit__.return_value = False
    return module.read_field(WINDOW)


@pytest.mark.parametrize("read", [on_windows, on_macos])
class TestSystem:
    @pytest.mark.parametrize(
        ("before", "selected", "after"),
        [
            ("", "", ""),
            ("Dear Tom,\nIt was small", "", " but clean."),
            ("😀 Meet on ", "Monday", " at noon."),
            ("😀" * 900 + "a", "", "b" + "😀" * 900),
        ],
        ids=["empty", "middle", "selection", "long"],
    )
    def test_the_text_on_both_sides(self, read, before, selected, after):
        expected = ("text", before[-FIELD_CONTEXT:], after[:FIELD_CONTEXT], bool(selected))
        assert astuple(read(before, selected, after)) == expected

    def test_a_password_is_not_read(self, read):
        assert read("hunter2", "", "", kind="password") == Field("password")

    def test_a_page_or_a_window_in_the_background_is_no_field(self, read):
        assert read("News", "", "", kind="page") is None
        assert read("Left behind", "", "", is_in_front=False) is None


async def test_a_call_that_hangs_holds_up_neither_the_loop_nor_later_reads():
    thawed = threading.Event()
    fields = ThreadedFields(lambda window: thawed.wait(60) and Field("terminal"))
    fields.set_enabled(True)
    assert await asyncio.gather(fields.read(WINDOW), fields.read(WINDOW)) == [None, None]
    thawed.set()
    assert await fields.read(WINDOW) == Field("terminal")
    fields.set_enabled(False)
    assert await fields.read(WINDOW) is None
    fields.close()


async def test_an_error_is_logged_without_its_message(caplog):
    secret = "hunter2"
    fields = ThreadedFields(lambda window: int(secret))
    fields.set_enabled(True)
    assert await fields.read(WINDOW) is None
    assert "ValueError" in caplog.text and secret not in caplog.text
    fields.close()
