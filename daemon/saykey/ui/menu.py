"""The tray's tooltip and menu."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import Any

from saykey.desktop.interfaces import Desktop, MenuItem, TrayView
from saykey.desktop.system import system
from saykey.dictation.controller import DictationController
from saykey.dictation.history import MAX_TYPED, History
from saykey.dictation.history_file import HistoryItem
from saykey.dictation.status import Status, StatusBoard
from saykey.events import Background, Events, WordTaught
from saykey.models.manager import ModelManager
from saykey.models.offer import Offer
from saykey.settings.live import LiveConfig
from saykey.settings.saving import ensure_config
from saykey.settings.schema import Settings
from saykey.ui.advice import DOUBLE_TAP, can_double_tap, how_to_dictate
from saykey.ui.choices import Choices
from saykey.ui.teaching import new_names
from saykey.ui.web_page import WebPage

_LONGEST_LABEL = 60
_STATES = {
    "sleep": "Ready",
    "loading": "Loading",
    "active": "Ready",
    "recording": "Recording",
    "paused": "Paused",
    "error": "Something is wrong",
}


@dataclass
class TrayMenu:
    desktop: Desktop
    config: LiveConfig
    controller: DictationController
    history: History
    models: ModelManager
    offer: Offer
    board: StatusBoard
    page: WebPage
    events: Events
    background: Background
    quitting: asyncio.Event
    _shown: Settings | None = None
    _shown_paused: bool = False
    _menu: tuple[MenuItem, ...] = ()
    # When the menu last opened, if that was during a recording.
    _opened_at: float | None = None

    def __post_init__(self) -> None:
        self._choices = Choices(self.config, self.models, self.background, self._show_again)

    def show(self, status: Status) -> None:
        # A new menu takes some 30 ms to hand to the tray, which would delay the microphone or the text.
        is_user_waiting = status.busy and status.state != "recording"
        if not (is_user_waiting and self._menu and status.paused == self._shown_paused):
            self._renew(status)
        self.desktop.tray.show(self._view(status))

    def follow_settings(self) -> None:
        """The vocabulary is not in the status, so a change to it brings no new one."""
        if self._shown is not self.config.settings:
            self._show_again()

    def _show_again(self) -> None:
        self._renew(status := self.board.status())
        self.desktop.tray.show(self._view(status))

    def _view(self, status: Status) -> TrayView:
        model = f"{status.model}, unloaded until you dictate" if status.state == "sleep" else status.model
        tooltip = status.error or status.download or f"{_STATES[status.state]} ({model})"
        on_click, on_visible = self._pause_or_resume(status), self.desktop.typist.note_tray_menu
        return TrayView(status.state, tooltip, self._menu, on_click, self._on_open, on_visible)

    def _renew(self, status: Status) -> None:
        self._shown, self._shown_paused = self.config.settings, status.paused
        recent = tuple(map(self._recent, self.history.recent()[:MAX_TYPED]))
        self._menu = (
            *(MenuItem(line, enabled=False) for line in self._heading(status)),
            *self._offer(),
            MenuItem(),
            MenuItem("Stop dictating", self._stop_dictating)
            if status.recording
            else MenuItem("Start dictating", self._doing(self._start_dictating), enabled=not status.paused),
            *([MenuItem("Stop reading", self.controller.read_aloud.stop)] if status.reading else []),
            MenuItem("Copy last", self._doing(self._copy_last), enabled=status.busy or len(self.history) > 0),
            MenuItem("Recent", children=recent, enabled=bool(recent)),
            self._page_item("Add a word…", "words"),
            *self._new_names(),
            MenuItem(),
            MenuItem("Microphone", children=self._choices.microphones()),
            MenuItem("Language", children=self._choices.languages()),
            MenuItem("Output", children=self._choices.outputs()),
            self._page_item("Settings", "settings"),
            MenuItem("More", children=self._more(status)),
            MenuItem(),
            self._page_item("What can I say", "commands"),
            self._page_item("Getting started", "welcome"),
            MenuItem(),
            MenuItem("Resume" if status.paused else "Pause", self._pause_or_resume(status)),
            MenuItem("Quit", self.quitting.set),
        )

    def _pause_or_resume(self, status: Status) -> Callable[[], None]:
        return self._doing(self._resume if status.paused else self.controller.pause)

    def _heading(self, status: Status) -> list[str]:
        hotkey, problem = self.config.settings.hotkey, self.desktop.findings.problem
        if status.paused or status.download:
            return [status.download or _STATES["paused"]]
        advice = (problem or how_to_dictate(hotkey, self.desktop)).partition(". ")[0]
        return [advice, DOUBLE_TAP] if not problem and can_double_tap(hotkey, self.desktop) else [advice]

    def _offer(self) -> tuple[MenuItem, ...]:
        if (better := self.offer.profile) is None:
            return ()
        skip = self._doing(self.offer.skip)
        if self.offer.progress:
            return (MenuItem("Skip this download", skip),)
        get = MenuItem(f"Download {better.model} ({better.download_mb / 1000:.1f} GB)", self.offer.accept)
        return (MenuItem("A more accurate model", children=(get, MenuItem("No, thanks", skip))),)

    def _new_names(self) -> tuple[MenuItem, ...]:
        last = next((item.text for item in self.history.recent() if item.text), "")
        names = new_names(last, self.config.settings.text.vocabulary)
        offers = tuple(MenuItem(name, partial(self.events.publish, WordTaught(name))) for name in names)
        return (MenuItem("Add a name you just said", children=offers),) if offers else ()

    def _more(self, status: Status) -> tuple[MenuItem, ...]:
        free = MenuItem(
            "Free the model's memory", self._doing(self.controller.sleep), enabled=not status.busy
        )
        return (
            MenuItem("Model", children=self._choices.models(status.model)),
            MenuItem("Read last aloud", self._doing(self.controller.read), enabled=len(self.history) > 0),
            MenuItem("Edit config.toml", self._doing(self._edit_config)),
            *([] if status.power == "sleep" else [free]),
        )

    def _page_item(self, label: str, view: str) -> MenuItem:
        return MenuItem(label, self._doing(partial(self.page.open, view)))

    def _recent(self, item: HistoryItem) -> MenuItem:
        line = " ".join(item.text.split())
        label = line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 1]}…"
        return MenuItem(label, self._doing(partial(self.desktop.clipboard.copy, item.text)))

    def _doing(self, work: Callable[[], Coroutine[Any, Any, None]]) -> Callable[[], None]:
        return lambda: self.background.start(work())

    def _on_open(self) -> None:
        self._opened_at = time.monotonic() if self.controller.recording else None
        self._choices.look_for_microphones()

    async def _start_dictating(self) -> None:
        # Not "start", which is for a key that stays down.
        if not self.controller.recording:
            self.controller.record("toggle", time.monotonic())
            # A headset may take seconds to give audio, and the menu is the way to stop.
            self._show_again()

    def _stop_dictating(self) -> None:
        """It counts from the click that opened the menu, which would else seem to have moved the caret."""
        opened_at, self._opened_at = self._opened_at, None
        self.controller.record("stop", opened_at or time.monotonic())

    async def _resume(self) -> None:
        self.controller.resume()

    async def _copy_last(self) -> None:
        await self.desktop.clipboard.copy(await self.controller.last())

    async def _edit_config(self) -> None:
        await asyncio.to_thread(ensure_config, self.config.path)
        await system.open_file(self.config.path)
