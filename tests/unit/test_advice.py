import asyncio
from dataclasses import replace

import pytest

from saykey.desktop.headless import no_desktop
from saykey.desktop.linux.hotkey_backends import GNOME_ADVICE, SHORTCUT_ADVICE, SWAY_ADVICE
from saykey.events import Events, Notice
from saykey.settings.hotkey import Hotkey
from saykey.settings.schema import HotkeySettings
from saykey.ui import advice

TAP = "Tap it twice to go hands-free."


@pytest.mark.parametrize(
    ("mode", "desktop_says", "bound", "greeting"),
    [
        ("hold", "", None, f"Hold F8 to dictate. {TAP}"),
        ("toggle", "", None, "Press F8 to dictate."),
        ("hold", SHORTCUT_ADVICE, {"dictate": Hotkey("f9")}, f"Hold F9 to dictate. {TAP}"),
        ("hold", SHORTCUT_ADVICE, {}, SHORTCUT_ADVICE),
        ("hold", SWAY_ADVICE, {}, SWAY_ADVICE),
        ("hold", GNOME_ADVICE, {}, GNOME_ADVICE),
    ],
)
def test_the_one_greeting_mentions_only_what_works(
    monkeypatch, tmp_path, mode, desktop_says, bound, greeting
):
    monkeypatch.setattr(advice, "data_dir", lambda: tmp_path)
    hotkey = HotkeySettings(key=Hotkey("f8"), mode=mode)
    desktop, events, notices = replace(no_desktop(), hotkey_advice=desktop_says), Events(), []
    desktop.findings.keys = bound
    events.subscribe(Notice, notices.append)
    for _ in range(2):
        asyncio.run(advice.greet_once(hotkey, desktop, events, wants_tray=True))
    assert [notice.body for notice in notices] == [f"{greeting} New here? Run `saykey web`."]
    assert advice.can_double_tap(hotkey, desktop) == (TAP in greeting)
