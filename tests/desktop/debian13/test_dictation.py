"""The real daemon and real speech."""

import json
import signal
import time

import pytest
from PIL import Image

from tests.desktop.contract.test_fields import opened
from tests.desktop.debian13.conftest import logged_in
from tests.desktop.debian13.user import check_of, consenting_user, waits_for_hotkey
from tests.rig.desktop import wait_until
from tests.rig.fitting import check_fitting, shows
from tests.rig.wayland_user import WaylandUser

only_plasma = pytest.mark.parametrize("compositor", ["plasma"], indirect=True)


@pytest.fixture(scope="module")
def user(compositor):
    user = consenting_user(compositor)
    yield user
    user.close()


@pytest.fixture
def editor(compositor, user):
    with opened(compositor.desktop, "gtk4", compositor) as editor:
        yield editor


def dictates(user, *speech):
    user.dictates(*speech)
    user.waits_for_saykey()


def doctor(user):
    return {
        each["name"]: each
        for each in json.loads(user.saykey.cli("doctor", "--json", check=False).stdout)["checks"]
    }


@pytest.mark.parametrize("kind", ["gtk3", "gtk4", "qt6", "chromium", "firefox"])
def test_text_fits_the_field_and_replaces_a_selection(compositor, user, kind):
    with opened(compositor.desktop, kind, compositor) as editor:
        check_fitting(user, editor, lambda speech: dictates(user, speech), lambda: None)


def test_a_terminal_that_is_always_on_top_gets_text_and_never_loses_the_focus(compositor, user):
    terminal = compositor.open("terminal")
    compositor.keep_above()
    compositor.count_focus_changes()
    dictates(user, "window")
    user.sees("window", window=terminal)
    assert compositor.focus_changes() == 0
    terminal.close()


def test_a_line_break_is_typed(user, editor):
    dictates(user, "report", 1.2, "paragraph", 1.2, "window")
    shows(editor, "Please send the report today.\n\nThe kitchen window is open.")


def test_a_double_tap_goes_hands_free_until_the_next_tap(user, editor):
    user.taps_key()
    # As a finger does. KDE gives no times, so a press that follows at once is taken for one that was delayed.
    time.sleep(0.12)
    user.taps_key()
    user.saykey.wait_for(state="recording", hands_free=True)
    user.says("report", 1.2)
    shows(editor, "Please send the report today")
    user.taps_key()
    user.waits_for_saykey()
    shows(editor, "Please send the report today.")


def test_the_overlay_shows_only_during_a_dictation(compositor, user, editor, tmp_path):
    def has_red_bars():
        compositor.screenshot(tmp_path / "screen.png")
        strip = Image.open(tmp_path / "screen.png").convert("RGB").crop((0, 450, 450, 600))
        return any(red > 220 and max(others) < 110 for _, (red, *others) in strip.getcolors(1 << 24))

    wait_until(lambda: not has_red_bars(), "no overlay")
    user.holds_key()
    user.starts_saying("garden")
    wait_until(has_red_bars, "the overlay")
    assert compositor.focused() == editor.title
    user.saykey.cli("record", "cancel")
    user.releases_key()
    user.says(7)
    user.waits_for_saykey()


@only_plasma
def test_an_enter_just_after_the_release_arrives_after_the_text(compositor, user, editor):
    user.dictates("report")
    compositor.tap("enter")
    shows(editor, "Please send the report today.")
    wait_until(lambda: editor.text.endswith(".\n"), lambda: editor.text)
    user.waits_for_saykey()
    compositor.tap("enter")
    wait_until(lambda: editor.text.endswith(".\n\n"), lambda: editor.text)


def test_the_doctor_and_the_status_name_the_real_hotkey(user):
    found = doctor(user)
    assert [found[name]["result"] for name in ("hotkey", "typist", "clipboard", "daemon")] == ["ok"] * 4
    assert found["hotkey"]["detail"].startswith("F9 to dictate")
    assert "hotkey       f9" in user.saykey.cli("status").stdout


def test_after_the_first_consent_no_window_opens_and_nothing_is_warned_of(compositor, user, editor):
    compositor.count_focus_changes()
    user.saykey.cli("pause")
    user.saykey.cli("resume")
    waits_for_hotkey(user, "f9")
    dictates(user, "report")
    user.saykey.cli("quit")
    user.saykey.start(model=None)
    waits_for_hotkey(user, "f9")
    dictates(user, "window")
    shows(editor, "Please send the report today. The kitchen window is open.")
    assert compositor.focus_changes() == 0
    assert "hotkey:" not in user.saykey.log and user.saykey.status()["error"] is None
    seen = compositor.notifications.seen if compositor.notifications else []
    assert {summary for summary, _ in seen} <= {"Saykey is running", "Remote control session started"}


@only_plasma
def test_a_new_hotkey_opens_no_window_and_one_that_is_taken_is_told(compositor, user, editor):
    compositor.count_focus_changes()
    user.saykey.cli("config", "set", "hotkey.key", "alt+f4")
    assert "no keys" in user.saykey.wait_for(state="error", hotkey="")["error"]
    for keys in ("ctrl+alt+space", "f9"):
        user.saykey.cli("config", "set", "hotkey.key", keys)
        waits_for_hotkey(user, keys)
    dictates(user, "report")
    shows(editor, "Please send the report today.")
    assert compositor.focus_changes() == 0


@only_plasma
def test_enter_works_again_when_the_daemon_is_killed_as_it_holds_that_back(compositor, user, editor):
    user.holds_key()
    user.says("morning")
    user.saykey.process.send_signal(signal.SIGKILL)
    user.releases_key()
    wait_until(lambda: compositor.tap("enter") or "\n" in editor.text, "an Enter", interval=0.3)
    user.saykey.start(model=None)


@pytest.mark.parametrize("name", ["gnome", "plasma"])
def test_a_hotkey_with_alt_leaves_no_menu_to_get_the_paste(name):
    with logged_in(name) as compositor:
        user = consenting_user(compositor)
        user.saykey.cli("config", "set", "hotkey.key", "alt+f9")
        if name == "gnome":
            compositor.answer_shortcuts(allow=True)
        waits_for_hotkey(user, "alt+f9")
        with opened(compositor.desktop, "firefox", compositor) as editor:
            for count, (first, last) in enumerate([("f9", "alt"), ("alt", "f9")], 1):
                compositor.hold("alt+f9")
                user.saykey.wait_for(state="recording")
                user.says("report", 1.5)
                compositor.up(first)
                user.says(0.1)
                compositor.up(last)
                shows(editor, " ".join(["Please send the report today."] * count))
        user.close()


def test_a_cancelled_shortcut_dialog_is_told_by_the_status_and_the_doctor():
    with logged_in("gnome") as gnome:
        user = WaylandUser(gnome)
        user.saykey.start()
        gnome.answer_shortcuts(allow=False)
        assert "saykey resume" in user.saykey.wait_for(state="error", hotkey="")["error"]
        assert doctor(user)["hotkey"]["result"] == "failed"
        user.saykey.cli("pause")
        user.saykey.cli("resume")
        gnome.answer_shortcuts(allow=True)
        waits_for_hotkey(user, "f9")
        assert (user.saykey.status()["error"], check_of(user, "hotkey")["result"]) == (None, "ok")
