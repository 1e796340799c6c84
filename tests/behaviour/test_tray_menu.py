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
def views(user, monkeypatch):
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

    monkeypatch.setattr("saykey.ui.choices.Choices.look_for_microphones", lambda _: None)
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


@pytest.mark.parametrize("is_opened", [True, False])
def test_the_menu_catches_up_with_a_dictation_when_it_is_opened_or_a_moment_later(user, views, is_opened):
    user.holds_key()
    assert "Start dictating" in items(views[-1])
    user.does(views[-1].on_open) if is_opened else user.pauses(1.5)
    assert "Stop dictating" in items(views[-1])
