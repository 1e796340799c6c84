"""Recent portal versions, against a stand-in on a real bus."""

import asyncio
import time

import pytest

from saykey.desktop.interfaces import Focus, TypingError
from saykey.desktop.linux.portal.remote_keyboard import token_file
from tests.desktop.contract.stages import opening
from tests.desktop.x11.support import Heard, always, chord, eventually
from tests.rig.notifications import Notifications
from tests.rig.portal import Portal

ENTER = ([], "Return")


@pytest.fixture
def start_portal(stage, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("saykey.desktop.linux.portal.client.DIALOG_CLOSING_S", 0.01)

    def start(**versions):
        stage.portal.stop()
        stage.portal = Portal(stage.desktop, **versions)
        return stage.portal

    return start


async def test_consent_is_asked_once_as_each_start_renews_the_token(start_portal):
    portal, tokens = start_portal(), set()
    for _ in range(3):
        async with opening(typist="portal") as backends:
            await backends.typist.press(chord("enter"), 1, always)
        tokens.add(token_file().read_text())
    assert (portal.dialogs_shown, len(tokens), portal.keys) == (1, 3, [ENTER] * 3)
    assert token_file().stat().st_mode & 0o077 == 0
    assert set(portal.app_ids.values()) == {"io.github.saykey.Saykey"}
    assert (portal.sessions, portal.down) == ({}, [])


@pytest.mark.parametrize(("version", "idle_sessions"), [(1, 1), (2, 0)])
async def test_an_idle_session_is_kept_only_if_it_would_cost_a_dialog(
    start_portal, monkeypatch, version, idle_sessions
):
    monkeypatch.setattr("saykey.desktop.linux.portal.remote_keyboard.IDLE_S", 0.3)
    portal = start_portal(remote_desktop=version)
    async with opening(typist="portal") as backends:
        await backends.typist.press(chord("enter"), 1, always)
        await asyncio.sleep(0.4)
        await eventually(lambda: len(portal.sessions), idle_sessions)
        await backends.typist.press(chord("enter"), 1, always)
    assert (portal.dialogs_shown, portal.keys) == (1, [ENTER] * 2)


async def test_a_refusal_is_a_clear_error_and_is_asked_again_only_at_the_next_dictation(start_portal):
    portal = start_portal()
    portal.user = "refuses"
    async with opening(typist="portal") as backends:
        backends.typist.prepare()
        for _ in range(2):
            with pytest.raises(TypingError, match="allow remote interaction"):
                await backends.typist.type_text("text", "auto", always)
        assert (portal.dialogs_shown, portal.keys, portal.sessions) == (1, [], {})
        portal.user = "agrees"
        backends.typist.prepare()
        assert "allow remote interaction" in backends.findings.problem
        await backends.typist.press(chord("shift+insert"), 1, always)
        assert backends.findings.problem is None
    assert portal.keys == [(["shift"], "Insert")]


@pytest.mark.parametrize("dialog", ["consent", "shortcuts"])
async def test_no_key_is_sent_while_a_dialog_is_open(start_portal, monkeypatch, dialog):
    portal = start_portal()
    async with opening(typist="portal", hotkeys="portal") as backends:
        if dialog == "shortcuts":
            await backends.typist.press(chord("enter"), 1, always)
            portal.keys.clear()
        portal.user = "waits"
        Heard().listen(backends.hotkeys, dictate="f9") if dialog == "shortcuts" else backends.typist.prepare()
        await eventually(lambda: len(portal.open_dialogs), 1)
        with monkeypatch.context() as impatient, pytest.raises(TypingError, match="Answer its dialog"):
            impatient.setattr("saykey.desktop.linux.portal.remote_keyboard.CONSENT_S", 0.3)
            await backends.typist.type_text("text", "auto", always)
        assert portal.keys == []
        pressing = asyncio.create_task(backends.typist.press(chord("enter"), 1, always))
        portal.answer_dialogs(agrees=True)
        await pressing
    assert portal.keys == [ENTER]


@pytest.mark.parametrize("mishap", ["the portal restarts", "the desktop ends the sessions"])
async def test_keys_and_hotkey_work_again_after_a_mishap_in_mid_hold(start_portal, mishap):
    portal = start_portal()
    async with opening(typist="portal", hotkeys="portal") as backends:
        events = Heard().listen(backends.hotkeys, dictate="ctrl_r")
        await backends.typist.press(chord("a"), 1, always)
        await asyncio.to_thread(portal.trigger, "F9", down=True)
        await events.shows("+dictate")
        if mishap == "the portal restarts":
            portal = start_portal()
        else:
            portal.end_sessions()
        await events.shows("+dictate -dictate")
        await asyncio.to_thread(portal.trigger, "F9", down=True)
        await events.shows("+dictate -dictate +dictate")
        await backends.typist.press(chord("enter"), 1, always)
    assert portal.keys[-1] == ENTER


async def test_shortcuts_keep_the_ids_that_desktops_remember(start_portal):
    portal = start_portal()
    async with opening(hotkeys="portal") as backends:
        Heard().listen(backends.hotkeys, dictate="ctrl_r", translate="alt_r")
        await eventually(lambda: len(portal.bound()), 2)
        (session,) = portal.sessions.values()
        described = [(name, details["description"][1]) for name, details in session["bound"]]
        assert described == [("dictate-f9", "Dictate"), ("translate-shift-f9", "Translate")]


@pytest.mark.parametrize("stamp", [lambda: 0, lambda: int(time.monotonic())], ids=["KDE", "Hyprland"])
async def test_with_no_timestamps_a_press_is_now_unless_it_was_queued_behind_a_release(
    start_portal, monkeypatch, stamp
):
    monkeypatch.setattr("saykey.desktop.linux.shortcuts.BACKLOG_S", 20)
    portal = start_portal()
    async with opening(hotkeys="portal") as backends:
        events = Heard().listen(backends.hotkeys, dictate="f9")
        await eventually(lambda: len(portal.bound()), 1)
        began = time.monotonic()
        for down in (True, False, True):
            portal.trigger("F9", down, stamp())
        await events.shows("+dictate -dictate +dictate")
        assert events[2].time < began <= events[0].time


@pytest.mark.parametrize(
    ("later", "heard"), [(["SHIFT+F9"], "+translate"), (["F9", "SHIFT+F9"], "+dictate +translate")]
)
async def test_a_press_that_meets_saykeys_own_shift_is_not_taken_for_another_hotkey(
    start_portal, no_config_binds, monkeypatch, later, heard
):
    monkeypatch.setattr("saykey.desktop.linux.shortcuts.SHIFT_S", 20)
    portal = start_portal()
    async with opening(typist="portal", hotkeys="portal") as backends:
        events = Heard().listen(backends.hotkeys, dictate="f9", translate="shift+f9")
        await eventually(lambda: len(backends.findings.keys or {}) == len(portal.bound()) == 2, True)
        for down in (True, False):
            portal.trigger("SHIFT+F9", down)
        await events.shows("+translate -translate")
        await backends.typist.press(chord("shift+insert"), 1, always)
        portal.trigger("SHIFT+F9", down=True)
        await events.shows("+translate -translate +dictate")
        # Its repeat and its release come long after the paste.
        monkeypatch.setattr("saykey.desktop.linux.shortcuts.SHIFT_S", 0)
        for down in (True, False):
            portal.trigger("SHIFT+F9", down)
        # A later Shift+F9 is itself again, even while F9 counts as held.
        for keys in later:
            portal.trigger(keys, down=True)
        await events.shows(f"+translate -translate +dictate -dictate {heard}")


async def test_a_refused_shortcut_is_told(stage, start_portal, no_config_binds):
    start_portal().user = "refuses"
    notifications = Notifications(stage.desktop)
    async with opening() as backends:
        Heard().listen(backends.hotkeys, dictate="f9")
        await eventually(lambda: [summary for summary, _ in notifications.seen], ["Saykey has no hotkey"])
        assert (backends.findings.checks["hotkey"].result, backends.findings.keys) == ("failed", {})
    notifications.stop()


@pytest.fixture
def no_config_binds(monkeypatch):
    """As on GNOME, where the portal is the only hotkey."""
    monkeypatch.setattr("saykey.desktop.linux.host.find_focus", lambda _: Focus())


@pytest.mark.parametrize(("desktop", "keys", "dialogs"), [("KDE", "super+h", 0), ("other", "f9", 1)])
async def test_only_on_kde_are_remembered_shortcuts_not_bound_again(
    start_portal, no_config_binds, monkeypatch, desktop, keys, dialogs
):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", desktop)
    portal = start_portal()
    portal.remembered = [("dictate-f9", {"trigger_description": ("s", "Meta+H")})]
    async with opening() as backends:
        Heard().listen(backends.hotkeys, dictate="ctrl_r")
        await eventually(lambda: getattr(backends.findings.checks.get("hotkey"), "result", None), "ok")
        assert (backends.findings.keys, portal.dialogs_shown) == ({"dictate": chord(keys)}, dialogs)


async def test_a_portal_that_has_stopped_is_no_longer_called_ok(start_portal, no_config_binds):
    portal = start_portal()
    async with opening(typist="portal") as backends:
        Heard().listen(backends.hotkeys, dictate="f9")
        await backends.typist.press(chord("a"), 1, always)

        def results():
            return {name: check.result for name, check in backends.findings.checks.items()}

        await eventually(results, {"hotkey": "ok", "typist": "ok"})
        await asyncio.to_thread(portal.stop)
        await eventually(results, {"hotkey": "failed"})
        start_portal()
        await eventually(results, {"hotkey": "ok"})


async def test_where_a_config_file_binds_the_keys_a_refusal_is_no_problem(start_portal):
    (portal := start_portal()).user = "refuses"
    async with opening(hotkeys="portal") as backends:
        Heard().listen(backends.hotkeys, dictate="f9")
        await backends.hotkeys._binding
        assert (portal.dialogs_shown, backends.findings.problem) == (1, None)


async def test_on_kde_a_paste_goes_by_key_codes_with_a_gap_and_the_session_stays(start_portal, monkeypatch):
    monkeypatch.setattr("saykey.desktop.linux.host.Host.is_kwin", True)
    monkeypatch.setattr("saykey.desktop.linux.portal.remote_keyboard.IDLE_S", 0.05)
    portal, sent = start_portal(), []
    portal.NotifyKeyboardKeycode = lambda *call: sent.append((*call[2:], time.monotonic())) or (None, ())
    async with opening(typist="portal") as backends:
        await backends.typist.press(chord("shift+insert"), 1, always)
        await asyncio.sleep(0.3)
        assert len(portal.sessions) == 1
    assert [each[:2] for each in sent] == [(42, 1), (110, 1), (110, 0), (42, 0)]
    assert sent[1][2] - sent[0][2] >= 0.02


@pytest.mark.parametrize(
    ("words", "keys"),
    [("Press <Shift>F7", "shift+f7"), ("Strg+F7, F8", "ctrl+f7"), ("Appuyez sur <Alt>space", "alt+space")],
)
async def test_the_keys_are_read_from_the_desktops_words(start_portal, no_config_binds, words, keys):
    start_portal().describe = lambda trigger: words
    async with opening() as backends:
        Heard().listen(backends.hotkeys, dictate="f9")
        await eventually(lambda: backends.findings.keys, {"dictate": chord(keys)})


async def test_a_shortcut_with_no_keys_is_told_and_its_dialog_brought_back(start_portal, no_config_binds):
    portal = start_portal()
    portal.describe = lambda trigger: ""
    async with opening() as backends:
        Heard().listen(backends.hotkeys, dictate="f9")
        await eventually(lambda: "no keys" in (backends.findings.problem or ""), True)
    assert portal.dialogs_shown == 2


async def test_hotkeys_that_a_desktop_cannot_take_get_function_keys_of_their_own(start_portal):
    portal = start_portal()
    async with opening(hotkeys="portal") as backends:
        Heard().listen(backends.hotkeys, dictate="mouse_back", second="alt_r", third="f8")
        await eventually(lambda: list(portal.bound()), ["F9", "F7", "F8"])
