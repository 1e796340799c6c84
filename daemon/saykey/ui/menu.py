"""The tray's tooltip and menu."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from saykey.app.daemon import Daemon, News
from saykey.desktop.interfaces import MenuItem, TrayView
from saykey.desktop.system import system
from saykey.dictation.history_item import HistoryItem
from saykey.dictation.status import Status
from saykey.models.names import STANDARD_MODELS
from saykey.models.store import installed_models
from saykey.settings.languages import LANGUAGES, candidate_languages
from saykey.settings.saving import ensure_config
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


class TrayMenu:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._page = WebPage(daemon.notifier)

    def on_news(self, news: News) -> None:
        if isinstance(news, Status):
            self._daemon.desktop.tray.show(self._view(news))

    def _view(self, status: Status) -> TrayView:
        daemon = self._daemon
        pause = (
            MenuItem("Resume", self._doing(self._resume))
            if status.paused
            else MenuItem("Pause", self._doing(daemon.pause))
        )
        recent = tuple(map(self._recent, daemon.memory.recent()))
        menu = (
            MenuItem(status.download or daemon.how_to_dictate.partition(". ")[0], enabled=False),
            MenuItem(),
            MenuItem("Model", children=self._models(status)),
            MenuItem("Language", children=self._languages()),
            MenuItem("Output", children=self._tasks(status)),
            MenuItem(),
            pause,
            MenuItem("Sleep now", self._doing(daemon.sleep)),
            MenuItem("Copy last", self._doing(self._copy_last), enabled=daemon.memory.has_last),
            MenuItem("Recent", children=recent, enabled=bool(recent)),
            MenuItem(),
            MenuItem("Settings", self._doing(self._page.open)),
            MenuItem("Edit config.toml", self._doing(self._edit_config)),
            MenuItem("Quit", daemon.quitting.set),
        )
        tooltip = status.error or status.download or f"{_STATES[status.state]} ({status.model})"
        assert pause.action
        return TrayView(status.state, tooltip, menu, on_click=pause.action)

    def _models(self, status: Status) -> tuple[MenuItem, ...]:
        chosen = self._daemon.config.settings.model
        installed = [model.name for model in installed_models()]
        labels = {"auto": f"auto ({status.model})" if chosen == "auto" else "auto"}
        for name in (*STANDARD_MODELS, *installed):
            labels[name] = name if name in installed else f"{name} (download)"
        labels.setdefault(chosen, chosen)
        return tuple(
            MenuItem(label, self._setting("model", name), name == chosen) for name, label in labels.items()
        )

    def _languages(self) -> tuple[MenuItem, ...]:
        chosen = self._daemon.config.settings.language

        def item(value: str | tuple[str, ...], label: str = "") -> MenuItem:
            label = label or " or ".join(LANGUAGES[code].title() for code in candidate_languages(value))
            return MenuItem(label, self._setting("language", value), value == chosen)

        near = [
            each for each in dict.fromkeys((*_COMMON_LANGUAGES, chosen)) if each not in ("system", "auto")
        ]
        rest = sorted((item(code) for code in LANGUAGES if code not in near), key=lambda each: each.label)
        pages = [rest[at : at + _LANGUAGES_PER_SUBMENU] for at in range(0, len(rest), _LANGUAGES_PER_SUBMENU)]
        return (
            item("system", f"System ({item('system').label})"),
            item("auto", "Detect any"),
            MenuItem(),
            *map(item, near),
            MenuItem(),
            *(MenuItem(f"{page[0].label} to {page[-1].label}", children=tuple(page)) for page in pages),
        )

    def _tasks(self, status: Status) -> tuple[MenuItem, ...]:
        labels = {"transcribe": "The language spoken", "translate": "Translated into English"}
        return tuple(
            MenuItem(label, self._setting("task", task), task == status.task)
            for task, label in labels.items()
        )

    def _recent(self, item: HistoryItem) -> MenuItem:
        line = " ".join(item.text.split())
        label = line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 1]}…"
        return MenuItem(label, self._doing(partial(self._daemon.desktop.clipboard.copy, item.text)))

    def _doing(self, work: Callable[[], Coroutine[Any, Any, None]]) -> Callable[[], None]:
        return lambda: self._daemon.spawn(work())

    def _setting(self, key: str, value: object) -> Callable[[], None]:
        return self._doing(partial(self._set, key, list(value) if isinstance(value, tuple) else value))

    async def _set(self, key: str, value: object) -> None:
        await self._daemon.choose(key, value)
        self.on_news(self._daemon.status())

    async def _resume(self) -> None:
        self._daemon.resume()

    async def _copy_last(self) -> None:
        await self._daemon.desktop.clipboard.copy(await self._daemon.controller.last())

    async def _edit_config(self) -> None:
        await self._daemon.config.off_loop(lambda: ensure_config(self._daemon.config.path))
        await system.open_file(self._daemon.config.path)
