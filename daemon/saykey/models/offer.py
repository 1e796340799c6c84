"""The better model, which is too large to wait for. A new install fetches it once a small one works.

An upgrade is only told of it. What was decided is one word in a file, so that it outlives the daemon.
"""

import asyncio
from contextlib import suppress
from typing import Literal

from saykey.engines.interfaces import ModelError, Profile
from saykey.errors import SaykeyError
from saykey.events import Events
from saykey.models import store
from saykey.models.downloads import Downloads, Progress
from saykey.models.manager import ModelManager, Prepared
from saykey.settings.paths import data_dir
from saykey.settings.schema import Settings

_SUMMARY = "A more accurate model"


def note_new_install(settings: Settings) -> None:
    """To be called before the first model is fetched."""
    if settings.model == "auto" and not _decision() and not store.installed_models():
        _decide("accepted")


def note_removed(model: str) -> None:
    """So that it is not fetched or offered again."""
    store.note_unwanted(model)
    if store.recogniser_for(model, None).profiles_for(model, None)[0].download_mb:
        close_offer()


def close_offer() -> None:
    _decide("closed")


def describe_offer(better: Profile | None) -> str:
    """What will happen about it, or could. Empty if it was declined."""
    if better is None or _decision() == "closed":
        return ""
    gain = f'"{better.model}" makes far fewer errors, and is a {better.download_mb / 1000:.1f} GB download.'
    if _decision() == "accepted":
        return (
            f"{gain} Saykey fetches it while you dictate. Skip it in the tray, or with `saykey models skip`."
        )
    return f"{gain} Get it in the tray, or with `saykey models download {better.model}`."


def discard_download(model: str) -> None:
    if not store.find_model(model):
        with suppress(ModelError):
            store.remove_model(model)


class Offer:
    def __init__(self, models: ModelManager, downloads: Downloads, events: Events) -> None:
        self._models = models
        self._downloads = downloads
        self._events = events
        self._profile: Profile | None = None
        # After a failure, it is tried again only at the next start, or when the user asks.
        self._has_failed = False
        note_new_install(models.settings)
        events.subscribe(Prepared, lambda _: self._review())
        events.subscribe(Progress, lambda _: events.changed())

    @property
    def profile(self) -> Profile | None:
        """Of the model that is on offer, or on its way."""
        return self._profile if self._models.settings.model == "auto" else None

    @property
    def progress(self) -> Progress | None:
        download = self.profile and self._downloads.running.get(self.profile.model)
        return download.progress if download else None

    def accept(self) -> None:
        _decide("accepted")
        self._has_failed = False
        self._review()

    async def skip(self) -> None:
        """For good. What has arrived so far is deleted."""
        if (profile := self.profile or self._models.plan().model_to_offer()) is None:
            raise SaykeyError("No model is on offer, so there is nothing to skip.")
        close_offer()
        self._profile = None
        self._events.changed()
        if download := self._downloads.running.get(profile.model):
            download.task.cancel()
            await asyncio.wait([download.task])
        await asyncio.to_thread(discard_download, profile.model)

    def _review(self) -> None:
        better = None if _decision() == "closed" else self._models.plan().model_to_offer()
        if self._profile and self._profile != better:
            self._downloads.abandon(self._profile.model)
        self._profile = better
        if not better and _decision() == "accepted":
            # Should it come to suit later, that is no longer part of the install.
            _decide("")
        elif better and not _decision():
            _decide("offered")
            self._events.notify(_SUMMARY, describe_offer(better))
        elif better and _decision() == "accepted" and not self._has_failed and not self.progress:
            self._events.notify(_SUMMARY, describe_offer(better))
            task = self._downloads.start(better.model).task
            task.add_done_callback(lambda _: self._on_fetched(better, task))
        self._events.changed()

    def _on_fetched(self, profile: Profile, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            return
        if error := task.exception():
            self._has_failed = True
            way_out = "Saykey tries again at its next start, unless you run `saykey models skip`."
            self._events.notify(f'"{profile.model}" could not be fetched', f"{error} {way_out}")
        else:
            close_offer()
            self._profile = None
            self._events.notify(_SUMMARY, f'"{profile.model}" is ready.')
        self._events.changed()


def _decision() -> str:
    with suppress(OSError, ValueError):
        return (data_dir() / "offer").read_text(encoding="utf-8").strip()
    return ""


def _decide(decision: Literal["", "offered", "accepted", "closed"]) -> None:
    with suppress(OSError):
        data_dir().mkdir(parents=True, exist_ok=True)
        (data_dir() / "offer").write_text(decision, encoding="utf-8")
