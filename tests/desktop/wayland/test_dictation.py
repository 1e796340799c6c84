"""The real daemon and real speech on Sway, with the key bindings that are shipped."""

import pytest

from tests.desktop.contract.stages import sway_stage
from tests.rig.desktop import wait_until
from tests.rig.waybar import Waybar
from tests.rig.wayland_user import WaylandUser


@pytest.fixture
def stage():
    with sway_stage() as stage:
        yield stage


@pytest.fixture
def user(stage):
    user = WaylandUser(stage.sway)
    user.saykey.start(settings='language = "en"')
    yield user
    user.close()


def test_speech_reaches_foot_and_then_chromium_phrase_by_phrase_with_its_spaces(stage, user):
    chromium, foot = stage.field("chromium").app, stage.field("terminal").app
    user.dictates("morning")
    user.sees("morning", window=foot)
    chromium.focus()
    user.holds_key()
    user.says("report", 1.2)
    user.sees("report", window=chromium)
    user.says("window")
    user.releases_key()
    user.sees("report", "window", window=chromium)
    assert ". The kitchen" in chromium.text


def test_the_icon_and_menu_are_in_waybar(stage, user):
    bar = Waybar(stage.sway)
    wait_until(bar.icon_state, "the icon")
    user.holds_key()
    wait_until(lambda: bar.icon_state() == "recording", "the recording icon")
    user.releases_key()
    user.waits_for_saykey()
    bar.choose_last()
    assert user.saykey.process.wait(30) == 0
    wait_until(lambda: bar.icon_state() is None, "the icon to go")
    bar.close()
