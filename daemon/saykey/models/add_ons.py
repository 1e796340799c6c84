"""The parts that are off until asked for: translators, voices and the denoiser."""

import asyncio
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from saykey.engines.interfaces import Kind, ModelError, Part
from saykey.engines.manifest import require_kind
from saykey.engines.registry import Leg, default_voice, route, voice_obstacle
from saykey.events import Events
from saykey.models.choice import thread_count
from saykey.models.denoiser import denoiser_name
from saykey.models.downloads import Download, Downloads, Progress
from saykey.models.store import family_for, find_model, installed_models
from saykey.resources.scheduler import Resources
from saykey.settings.languages import LANGUAGE_CHOICES, base_language, language_label, user_languages
from saykey.settings.schema import AppRule, HotkeyRule, Settings, TranslationSettings

ADD_ON_KINDS: tuple[Kind, ...] = ("translator", "voice", "denoiser")


class AddOn(NamedTuple):
    kind: Kind
    # Empty if it is off, or there is none for its purpose.
    model: str
    # Such as "English to French", or how to turn it on.
    purpose: str
    # Why it can't work, though the settings ask for it.
    problem: str = ""
    # A translator's two languages, or a voice's one.
    languages: tuple[str, ...] = ()

    @property
    def is_installed(self) -> bool:
        return bool(self.model and find_model(self.model))


def add_ons_of(settings: Settings) -> list[AddOn]:
    """At least one of each kind, on or off."""
    denoiser = (
        (denoiser_name(), "finds speech in noise")
        if settings.audio.denoise
        else ("", "off: set audio.denoise")
    )
    return [*_translators(settings), *_voices(settings), AddOn("denoiser", *denoiser)]


def unused_add_ons(wanted: list[AddOn]) -> list[AddOn]:
    """Those that are installed, and not among `wanted`."""
    named = {each.model for each in wanted}
    installed = [(kind, name) for kind in ADD_ON_KINDS for name in installed_models(kind)]
    return [AddOn(kind, name, "not in use") for kind, name in installed if name not in named]


def _translators(settings: Settings) -> list[AddOn]:
    found, model = [], settings.translation.model
    for source, target in _pairs(settings):
        try:
            legs = _legs(model, source, target)
        except ModelError as error:
            found.append(AddOn("translator", "", _label(source, target), str(error)))
        else:
            found += [AddOn("translator", name, _label(*pair), "", tuple(pair)) for name, *pair in legs]
    off = (
        "off: set translation.to" if settings.translation.to == "none" else "fetched when it is first needed"
    )
    return list(dict.fromkeys(found)) or [AddOn("translator", "", off)]


def _legs(model: str, source: str, target: str) -> tuple[Leg, ...]:
    return route(source, target) if model == "auto" else (Leg(model, source, target),)


def _pairs(settings: Settings) -> list[tuple[str, str]]:
    """Of every way to dictate."""
    ways = [settings.under(hotkey, AppRule(())) for hotkey in settings.hotkey.rules.values()]
    ways += [settings.under(HotkeyRule(settings.hotkey.key), app) for app in settings.apps]
    return [
        (source, target)
        for way in ways
        for source in written_languages(way)
        if base_language(target := way.translation.to) not in ("none", source)
    ]


@cache
def translation_targets() -> list[str]:
    """The languages to offer: English, and those that Opus-MT makes of it."""
    found = ["en"]
    for code in LANGUAGE_CHOICES.keys() - found:
        with suppress(ModelError):
            route("en", code)
            found.append(code)
    return sorted(found, key=language_label)


def written_languages(settings: Settings) -> tuple[str, ...]:
    """Those that the recogniser is likely to write."""
    return ("en",) if settings.task == "translate" else user_languages(settings.language)


def _voices(settings: Settings) -> list[AddOn]:
    if obstacle := voice_obstacle():
        return [AddOn("voice", "", 'off: it needs the extra "voice"', obstacle if settings.voices else "")]
    targets = (base_language(target) for _, target in _pairs(settings))
    found = []
    for language in dict.fromkeys((*user_languages(settings.language), *targets, *settings.voices)):
        try:
            found.append(AddOn("voice", _voice_name(settings, language), _label(language), "", (language,)))
        except ModelError:
            found.append(AddOn("voice", "", f"there is none for {_label(language)}"))
    return found


def _voice_name(settings: Settings, language: str) -> str:
    return default_voice(language) if (name := settings.voices.get(language, "auto")) == "auto" else name


def _label(*languages: str) -> str:
    return " to ".join(map(language_label, languages))


class AddOns:
    """Gives their parts, and fetches those that are missing."""

    def __init__(
        self, settings: Settings, resources: Resources, downloads: Downloads, events: Events
    ) -> None:
        self.settings = settings
        self.resources = resources
        self._downloads = downloads
        self._events = events
        self._requested: set[str] = set()
        events.subscribe(Progress, self._on_progress)

    @property
    def download(self) -> str | None:
        running = self._downloads.running
        return next((str(running[model].progress) for model in running if model in self._requested), None)

    def fetch_wanted(self) -> None:
        """Now, so that the first dictation is translated. A voice is fetched only once it is to speak."""
        for each in add_ons_of(self.settings):
            if each.problem:
                self.resources.notice(each.problem)
            elif each.model and not (
                each.is_installed or each.kind == "voice" or each.model in self._requested
            ):
                self.start_download(each.model, each.kind)

    def translators(
        self, translation: TranslationSettings, source: str, may_fetch: bool
    ) -> list[tuple[Part, Leg]]:
        """One, or two by way of English. Those that are missing are fetched, but not waited for."""
        legs = _legs(translation.model, source, translation.to)
        found = [(part, leg) for leg in legs if (part := self.find(leg.model, "translator"))]
        if missing := [leg.model for leg in legs if all(leg != each for _, each in found)]:
            failure = next(filter(None, map(self._downloads.failures.get, missing)), None)
            for model in missing if may_fetch else ():
                self.start_download(model, "translator")
            raise ModelError(failure or f'The translator "{missing[0]}" is still being downloaded.')
        if translation.model != "auto":
            require_pair(found[0][0], source, translation.to)
        return found

    async def fetch_translators(self, translation: TranslationSettings, source: str) -> None:
        for leg in _legs(translation.model, source, translation.to):
            await self.ensure_installed(leg.model, "translator")

    async def voice(self, language: str) -> Part:
        return await self.ensure_installed(_voice_name(self.settings, language), "voice")

    async def ensure_installed(self, model: str, kind: Kind) -> Part:
        if not self.find(model, kind):
            # Shielded, so that it goes on if whoever waits gives up.
            await asyncio.shield(self.start_download(model, kind).task)
        if part := self.find(model, kind):
            return part
        raise ModelError(f'"{model}" is gone again. Run `saykey models download {model}`.')

    def find(self, model: str, kind: Kind) -> Part | None:
        if (folder := find_model(model)) is None:
            return None
        require_kind(model, family := family_for(model, folder), kind)
        threads = thread_count(self.resources.hardware, self.settings.limits)
        return replace(family.part(model, folder, self.settings.engine), path=str(folder), threads=threads)

    def start_download(self, model: str, kind: Kind) -> Download:
        summary, is_news = f"Fetching a {kind}", model not in self._requested

        def on_done(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (is_news or not task.exception()):
                self._events.notify(summary, str(task.exception() or f'"{model}" is ready.'))
            self._events.changed()

        if model in self._downloads.running:
            return self._downloads.running[model]
        self._requested.add(model)
        download = self._downloads.start(model, kind)
        download.task.add_done_callback(on_done)
        if is_news:
            self._events.notify(summary, f'"{model}" is downloaded once.')
        return download

    def _on_progress(self, progress: Progress) -> None:
        if progress.model in self._requested:
            self._events.changed()


def require_pair(translator: Part, source: str, target: str) -> None:
    """One that does not tell its languages is believed to know them."""
    sources, targets = translator.abilities.languages, translator.abilities.targets
    if (sources and source not in sources) or (targets and base_language(target) not in targets):
        raise ModelError(
            f'"{translator.name}" does not translate {_label(source, target)}. '
            'Name another in translation.model, or "auto".'
        )
