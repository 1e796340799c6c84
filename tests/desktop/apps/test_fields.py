"""Reading the focused field in the applications that are slow to install or to start."""

import pytest

from tests.desktop.contract.test_fields import TestFields, backends, desktop, opened, reads, text

__all__ = ["TestFields", "backends", "desktop"]


@pytest.fixture(scope="module", params=["gtk4", "qt5", "qt6", "firefox", "libreoffice"])
def editor(desktop, request):
    with opened(desktop, request.param) as editor:
        yield editor


async def test_a_terminal_is_known_and_its_screen_is_not_read(desktop, backends):
    with opened(desktop, "gtk3") as editor:
        await reads(backends, text(""))
        editor.show("$ ls", "terminal")
        await reads(backends, ("terminal", None, "", False))
