"""The tray's tooltip and menu."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from saykey.desktop.interfaces import Desktop, MenuItem, TrayView
from saykey.desktop.system import system
from saykey.dictation.controller import DictationController
from saykey.dictation.history import MOST_TYPED, History
from saykey.dictation.history_file import HistoryItem
from saykey.dictation.status import Status, StatusBoard
from saykey.events import Background, Events, WordTaught
from saykey.models.add_ons import translation_targets
from saykey.models.manager import ModelManager
from saykey.models.names import STANDARD_MODELS
from saykey.models.offer import Offer
from saykey.models.store import installed_models
from saykey.settings.languages import LANGUAGE_CHOICES, language_label, user_languages
from saykey.settings.live import LiveConfig
from saykey.settings.saving import ensure_config
from saykey.settings.schema import Settings
from saykey.ui.advice import how_to_dictate
from saykey.ui.teaching import new_names
from saykey.ui.web_page import WebPage

_COMMON_LANGUAGES = ("en", "fr", "de", "es", "it", "pt", "nl", "ru", "zh", "ja")
_LANGUAGES_PER_SUBMENU = 25
_LONGEST_LABEL = 60
_STATES = {
    "sleep": "Asleep",
    "loading": "Loading",
    "active": "Ready",
    "recording": "Recording",
    "paused": "Paused",
    "error": "Something is wrong",
}


def _language_list(
    item: Callable[[Any], MenuItem], chosen: object, codes: Iterable[str]
) -> tuple[MenuItem, ...]:
    """The common ones and the chosen one, then the rest in submenus."""
    near = [
        each for each in dict.fromkeys((*_COMMON_LANGUAGES, chosen)) if each not in ("system", "auto", "none")
    ]
    rest = sorted((item(code) for code in codes if code not in near), key=lambda each: each.label)
    pages = [rest[at : at + _LANGUAGES_PER_SUBMENU] for at in range(0, len(rest), _LANGUAGES_PER_SUBMENU)]
    return (
        *map(item, near),
        MenuItem(),
        *(MenuItem(f"{page[0].label} to {page[-1].label}", children=tuple(page)) for page in pages),
    )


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

    def show(self, status: Status) -> None:
        self._shown = self.config.settings
        self.desktop.tray.show(self._view(status))

    def follow_settings(self) -> None:
        """The vocabulary is not in the status, so a change to it brings no new one."""
        if self._shown is not self.config.settings:
            self.show(self.board.status())

    def _view(self, status: Status) -> TrayView:
        pause = (
            MenuItem("Resume", self._doing(self._resume))
            if status.paused
            else MenuItem("Pause", self._doing(self.controller.pause))
        )
        recent = tuple(map(self._recent, self.history.recent()[:MOST_TYPED]))
        advice = self.desktop.findings.problem or how_to_dictate(self.config.settings.hotkey, self.desktop)
        menu = (
            MenuItem(status.download or advice.partition(". ")[0], enabled=False),
            *self._offer(),
            MenuItem(),
            MenuItem("Model", children=self._models(status)),
            MenuItem("Language", children=self._languages()),
            MenuItem("Output", children=self._outputs()),
            MenuItem("Words", children=self._words()),
            MenuItem(),
            pause,
            MenuItem("Sleep now", self._doing(self.controller.sleep)),
            MenuItem("Copy last", self._doing(self._copy_last), enabled=status.busy or len(self.history) > 0),
            self._reading(status),
            MenuItem("Recent", children=recent, enabled=bool(recent)),
            MenuItem(),
            MenuItem("Settings", self._doing(partial(self.page.open, "settings"))),
            MenuItem("Edit config.toml", self._doing(self._edit_config)),
            MenuItem("Quit", self.quitting.set),
        )
        tooltip = status.error or status.download or f"{_STATES[status.state]} ({status.model})"
        assert pause.action
        return TrayView(status.state, tooltip, menu, on_click=pause.action)

    def _offer(self) -> tuple[MenuItem, ...]:
        if (better := self.offer.profile) is None:
            return ()
        skip = self._doing(self.offer.skip)
        if self.offer.progress:
            return (MenuItem("Skip this download", skip),)
        get = MenuItem(f"Download {better.model} ({better.download_mb / 1000:.1f} GB)", self.offer.accept)
        return (MenuItem("A more accurate model", children=(get, MenuItem("No, thanks", skip))),)

    def _models(self, status: Status) -> tuple[MenuItem, ...]:
        chosen = self.config.settings.model
        installed = list(installed_models())
        labels = {"auto": f"auto ({status.model})" if chosen == "auto" else "auto"}
        for name in (*STANDARD_MODELS, *installed):
            labels[name] = name if name in installed else f"{name} (download)"
        labels.setdefault(chosen, chosen)
        return tuple(
            MenuItem(label, self._setting("model", name), name == chosen) for name, label in labels.items()
        )

    def _languages(self) -> tuple[MenuItem, ...]:
        chosen = self.config.settings.language

        def item(value: str | tuple[str, ...], label: str = "") -> MenuItem:
            return MenuItem(label or language_label(value), self._setting("language", value), value == chosen)

        return (
            item("system", f"System (mostly {item(user_languages('system')).label})"),
            item("auto", "Detect any"),
            MenuItem(),
            *_language_list(item, chosen, LANGUAGE_CHOICES),
        )

    def _outputs(self) -> tuple[MenuItem, ...]:
        settings = self.config.settings
        task, target = settings.task, settings.translation.to

        def item(label: str, new_task: str, new_target: str) -> MenuItem:
            is_chosen = new_target == target and (target != "none" or new_task == task)
            return MenuItem(label, self._doing(partial(self._set_output, new_task, new_target)), is_chosen)

        targets = _language_list(
            lambda code: item(language_label(code), "transcribe", code), target, translation_targets()
        )
        return (
            item("The language spoken", "transcribe", "none"),
            item("Translated into English", "translate", "none"),
            MenuItem(
                "Translated into…" if target == "none" else f"Translated into {language_label(target)}…",
                children=targets,
            ),
        )

    def _reading(self, status: Status) -> MenuItem:
        if status.reading:
            return MenuItem("Stop reading", self.controller.read_aloud.stop)
        return MenuItem("Read last aloud", self._doing(self.controller.read), enabled=len(self.history) > 0)

    def _words(self) -> tuple[MenuItem, ...]:
        last = next((item.text for item in self.history.recent() if item.text), "")
        offers = [
            MenuItem(f"Add “{name}”", partial(self.events.publish, WordTaught(name)))
            for name in new_names(last, self.config.settings.text.vocabulary)
        ]
        return (
            *(offers or [MenuItem("No new names in the last dictation", enabled=False)]),
            MenuItem(),
            MenuItem("Edit words…", self._doing(partial(self.page.open, "words"))),
        )

    def _recent(self, item: HistoryItem) -> MenuItem:
        line = " ".join(item.text.split())
        label = line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 1]}…"
        return MenuItem(label, self._doing(partial(self.desktop.clipboard.copy, item.text)))

    def _doing(self, work: Callable[[], Coroutine[Any, Any, None]]) -> Callable[[], None]:
        return lambda: self.background.start(work())

    def _setting(self, key: str, value: object) -> Callable[[], None]:
        return self._doing(partial(self._set, key, list(value) if isinstance(value, tuple) else value))

    async def _set(self, key: str, value: object) -> None:
        await self.config.set(key, value)
        if key == "model":
            self.models.retry()
        self.show(self.board.status())

    async def _set_output(self, task: str, target: str) -> None:
        if task != self.config.settings.task:
            await self.config.set("task", task)
        if target != self.config.settings.translation.to:
            await self.config.set("translation.to", target)
        self.show(self.board.status())

    async def _resume(self) -> None:
        self.controller.resume()

    async def _copy_last(self) -> None:
        await self.desktop.clipboard.copy(await self.controller.last())

    async def _edit_config(self) -> None:
        await asyncio.to_thread(ensure_config, self.config.path)
        await system.open_file(self.config.path)
