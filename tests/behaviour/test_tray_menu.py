"""When the tray gets a new menu. That is slow enough to delay the text."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace

import pytest

from saykey.desktop.headless import no_desktop
from saykey.dictation.status import StatusBoard
from saykey.events import Background
from saykey.ui.menu import TrayMenu
from saykey.ui.web_page import WebPage


@pytest.fixture
def views(user):
    """What the tray was given, the latest last."""
    views = []

    def start():
        desktop = replace(no_desktop(), tray=SimpleNamespace(show=views.append))
        config = SimpleNamespace(settings=user.settings, problem=None)
        offer = SimpleNamespace(profile=None, progress=None)
        monitor = SimpleNamespace(slow_count=0, last_cause=None)
        controller, models, events = user.controller, user.models, user.events
        board = StatusBoard(config, controller, models, offer, monitor, events, desktop.findings, True)
        parts = (controller, user.history, models, offer, board, WebPage(events), events, Background(events))
        board.follow(TrayMenu(desktop, config, *parts, asyncio.Event()).show)

    user.does(start)
    return views


def items(view):
    return {item.label: item for item in view.menu}


def test_between_the_release_and_the_text_only_the_icon_changes(user, views):
    user.holds_key()
    user.says("Hello there.")
    at_release, when_typed = views[-1], []
    user.screen.on_typed = lambda _: when_typed.append(views[-1])
    user.releases_key()
    user.waits()
    assert (at_release.state, when_typed[0].state) == ("recording", "active")
    assert when_typed[0].menu is at_release.menu
    assert [item.label for item in items(views[-1])["Recent"].children] == ["Hello there."]


def test_the_menu_offers_to_stop_once_the_microphone_gives_audio(user, views):
    user.runs_record("toggle")
    user.waits_until(lambda: views[-1].state == "recording")
    opening = [view for view in views if view.state == "loading"]
    assert opening and all("Start dictating" in items(view) for view in opening)
    assert "Stop dictating" in items(views[-1])


def test_a_dictation_started_from_the_menu_can_be_stopped_there_before_any_audio(user, views, monkeypatch):
    monkeypatch.setattr("saykey.ui.menu.time", SimpleNamespace(monotonic=lambda: user.now))
    user.does(items(views[-1])["Start dictating"].action)
    user.waits_until(lambda: views[-1].state == "recording")
    assert any("Stop dictating" in items(view) for view in views if view.state == "loading")


def test_after_a_pause_the_menu_offers_to_resume_while_text_is_still_due(user, views):
    user.holds_key()
    user.says("Hello there.")
    when_typed = []
    user.screen.on_typed = lambda _: when_typed.append(views[-1])
    user.does(items(views[-1])["Pause"].action)
    user.waits()
    assert "Resume" in items(when_typed[0])
