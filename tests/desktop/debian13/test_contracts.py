"""What every typist and hotkey source promises."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from saykey.desktop.linux.portal.remote_keyboard import token_file
from saykey.desktop.linux.shortcuts import BACKLOG_S, IN_FLIGHT_S
from tests.desktop.contract import test_hotkey_sources as hotkeys
from tests.desktop.contract.stages import Stage, move_into, opening
from tests.desktop.contract.test_typists import TestTypist
from tests.desktop.x11.support import always, chord, eventually
from tests.rig.desktop import wait_until
from tests.rig.gnome import SHORTCUTS

__all__ = ["TestTypist"]


class PortalStage(Stage):
    def __init__(self, compositor):
        openers = {kind: lambda kind=kind: compositor.open(kind) for kind in ("terminal", "gtk")}
        super().__init__(compositor.desktop, openers)
        self._compositor, self.only_pastes = compositor, True
        # On GNOME it would take the focus.
        self.uses_wl_clipboard = compositor.name == "plasma"

    def pid_of(self, app):
        return self._compositor.focused_pid()

    @asynccontextmanager
    async def opened(self):
        async with super().opened() as backends:
            backends.fields.set_enabled(True)
            if not token_file().exists():
                backends.typist.prepare()
                await asyncio.to_thread(self._compositor.answer_consent, allow=True)
            await backends.typist._keyboard.ready("")
            yield backends


@pytest.fixture(scope="module")
def stage(compositor):
    return PortalStage(compositor)


class User(hotkeys.User):
    def __init__(self, compositor, backends):
        super().__init__(compositor, backends.hotkeys)
        self._findings = backends.findings

    async def binds(self, **keys):
        def is_bound():
            if SHORTCUTS.casefold() in map(str.casefold, self.hands.titles()):
                self.hands.answer_shortcuts(allow=True)
            return (check := self._findings.checks.get("hotkey")) and check.result == "ok"

        self._findings.forget("hotkey")
        self.heard.listen(self.source, **keys)
        await asyncio.to_thread(wait_until, is_bound, lambda: self._findings.checks, 60, 0.1)
        assert self._findings.keys == {name: chord(each) for name, each in keys.items()}


@pytest.fixture
async def user(compositor, stage, monkeypatch):
    move_into(compositor.desktop, monkeypatch)
    stage.field("gtk")
    async with opening() as backends:
        yield User(compositor, backends)


@pytest.mark.parametrize("keys", ["f8", "ctrl+alt+space"])
async def test_a_hold_is_one_press_and_one_release(user, keys):
    await hotkeys.test_a_hold_is_one_press_and_one_release_and_no_other_input(user, keys)


test_each_hotkey_is_reported_by_its_name_alone = hotkeys.test_each_hotkey_is_reported_by_its_name_alone
test_a_closed_source_is_silent_and_listens_again = hotkeys.test_a_closed_source_is_silent_and_listens_again
test_a_hold_gets_its_release_though_the_hotkey_changes_under_it = (
    hotkeys.test_a_hold_gets_its_release_though_the_hotkey_changes_under_it
)


@pytest.fixture
async def typing_beside_f8(compositor, stage, monkeypatch):
    """The user, whose hotkey is F8, and Saykey's typist and the field that it types into."""
    move_into(compositor.desktop, monkeypatch)
    field = stage.field("gtk")
    async with stage.opened() as backends:
        user = User(compositor, backends)
        await user.binds(dictate="f8")
        yield user, backends.typist, field


async def test_a_hold_that_meets_saykeys_own_keys_is_not_released_by_them(typing_beside_f8):
    user, typist, _ = typing_beside_f8
    await user.plays("+f8", "+dictate")
    await typist.press(chord("a"), 1, always)
    await eventually(user.heard.__str__, "+dictate ?dictate")
    user.hands.up("f8")


async def test_a_hold_just_after_a_paste_ends_though_shift_has_moved(typing_beside_f8):
    user, typist, field = typing_beside_f8
    await typist.press(chord("a"), 1, always)
    await field.shows("a")
    await asyncio.sleep(IN_FLIGHT_S / 3)  # so that its release has arrived too
    await user.plays("+f8", "+dictate")
    await asyncio.sleep(1)  # so that the key repeats
    await user.plays("+shift -f8 -shift", "-dictate")


@pytest.mark.parametrize("compositor", ["plasma"], indirect=True)
@pytest.mark.parametrize("pastes_again", [False, True])
async def test_a_second_tap_just_after_a_paste_is_in_doubt_only_if_it_meets_more_keys(
    compositor, typing_beside_f8, monkeypatch, pastes_again
):
    for name in ("IN_FLIGHT_S", "TAPS_S"):
        monkeypatch.setattr(f"saykey.desktop.linux.kde.shortcuts.{name}", 60)
    user, typist, field = typing_beside_f8
    await typist.press(chord("a"), 1, always)
    await field.shows("a")
    user.hands.tap("f8")
    await user.heard.shows("+dictate ?dictate")
    await asyncio.sleep(2 * BACKLOG_S)  # as a finger does
    user.hands.down("f8")
    await user.heard.shows(so_far := "+dictate ?dictate -dictate +dictate")
    if pastes_again:
        await typist.press(chord("a"), 1, always)
    user.hands.up("f8")
    await user.heard.shows(f"{so_far} {'?' if pastes_again else '-'}dictate")


async def test_a_long_hold_lasts_until_the_release(user):
    await user.binds(dictate="f8")
    await user.plays("+f8", "+dictate")
    await asyncio.sleep(3)
    assert str(user.heard) == "+dictate"
    await user.plays("-f8", "-dictate")


@pytest.mark.parametrize(
    ("keys", "start", "end"), [("f8", "+f8", "+shift -f8 -shift"), ("shift+f8", "+shift +f8", "-shift -f8")]
)
async def test_a_hold_ends_though_shift_has_moved(user, keys, start, end):
    await user.binds(dictate=keys)
    await user.plays(start, "+dictate")
    await asyncio.sleep(1)  # so that the key repeats
    await user.plays(end, "-dictate")


async def test_a_hold_that_loses_its_release_before_the_key_repeats_is_given_up(user, compositor):
    await user.binds(dictate="f8")
    hotkeys.play(user.hands, "+f8 +shift -f8 -shift")
    await eventually(
        user.heard.__str__, "+dictate " + ("?dictate" if compositor.name == "gnome" else "-dictate")
    )
    await user.plays("+f8", "+dictate")
    await user.plays("-f8", "-dictate")
