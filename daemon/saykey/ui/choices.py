"""The tray's submenus that choose a setting."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from saykey.audio.device import DEFAULT, microphone_names
from saykey.desktop.interfaces import MenuItem
from saykey.errors import MicrophoneError
from saykey.events import Background
from saykey.models.add_ons import translation_targets
from saykey.models.manager import ModelManager
from saykey.models.names import STANDARD_MODELS
from saykey.models.store import installed_models
from saykey.settings.languages import LANGUAGE_CHOICES, language_label, user_languages
from saykey.settings.live import LiveConfig

_COMMON_LANGUAGES = ("en", "fr", "de", "es", "it", "pt", "nl", "ru", "zh", "ja")
_LANGUAGES_PER_SUBMENU = 25


@dataclass
class Choices:
    config: LiveConfig
    manager: ModelManager
    background: Background
    on_change: Callable[[], None]
    _microphones: list[str] = field(default_factory=list)
    _listing_problem: str = ""
    _is_listing: bool = False

    def look_for_microphones(self) -> None:
        if not self._is_listing:
            self._is_listing = True
            self.background.start(self._list_microphones())

    def microphones(self) -> tuple[MenuItem, ...]:
        setting, names = self.config.settings.audio.device, self._microphones
        # The setting may be only a part of a name, or name one that is unplugged.
        matches = [name for name in (DEFAULT, *names) if name.casefold() == setting.casefold()]
        matches += [name for name in names if setting.casefold() in name.casefold()]
        chosen = next(iter(matches), setting)
        labels = {DEFAULT: "The system's default"} | {n: n for n in (*names, chosen) if n != DEFAULT}
        return (
            *(self._item(label, {"audio.device": name}, name == chosen) for name, label in labels.items()),
            MenuItem(),
            *([MenuItem(self._listing_problem, enabled=False)] if self._listing_problem else []),
            # Not every tray tells when its menu opens.
            MenuItem("Look again", self.look_for_microphones),
        )

    def models(self, in_use: str | None) -> tuple[MenuItem, ...]:
        chosen = self.config.settings.model
        installed = list(installed_models())
        labels = {"auto": f"auto ({in_use})" if chosen == "auto" else "auto"}
        for name in (*STANDARD_MODELS, *installed):
            labels[name] = name if name in installed else f"{name} (download)"
        labels.setdefault(chosen, chosen)
        return tuple(self._item(label, {"model": name}, name == chosen) for name, label in labels.items())

    def languages(self) -> tuple[MenuItem, ...]:
        chosen = self.config.settings.language

        def item(value: str | tuple[str, ...], label: str = "") -> MenuItem:
            return self._item(label or language_label(value), {"language": value}, value == chosen)

        return (
            item("system", f"System (mostly {language_label(user_languages('system'))})"),
            item("auto", "Detect any"),
            MenuItem(),
            *_language_list(item, chosen, LANGUAGE_CHOICES),
        )

    def outputs(self) -> tuple[MenuItem, ...]:
        settings = self.config.settings
        task, target = settings.task, settings.translation.to

        def item(label: str, new_task: str, new_target: str) -> MenuItem:
            is_chosen = new_target == target and (target != "none" or new_task == task)
            changes = {} if new_task == task else {"task": new_task}
            changes |= {} if new_target == target else {"translation.to": new_target}
            return self._item(label, changes, is_chosen)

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

    def _item(self, label: str, changes: Mapping[str, object], is_chosen: bool) -> MenuItem:
        return MenuItem(label, lambda: self.background.start(self._set(changes)), is_chosen)

    async def _set(self, changes: Mapping[str, object]) -> None:
        for key, value in changes.items():
            await self.config.set(key, value)
        if "model" in changes:
            self.manager.retry()
        self.on_change()

    async def _list_microphones(self) -> None:
        try:
            self._microphones, self._listing_problem = await microphone_names(), ""
        except MicrophoneError as error:
            self._listing_problem = str(error)
        finally:
            self._is_listing = False
        self.on_change()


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
