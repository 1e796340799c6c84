"""How a part tells whoever cares that something happened, without knowing who that is."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

log = logging.getLogger(__name__)

E = TypeVar("E")


@dataclass(frozen=True)
class Notice:
    """Something that the user should read. It never quotes dictated text."""

    summary: str
    body: str = ""


@dataclass(frozen=True)
class Changed:
    """Something that the status shows may be different now."""


class Events:
    def __init__(self) -> None:
        self._subscribers: dict[type, dict[object, Callable[[Any], object]]] = {}

    def subscribe(self, kind: type[E], subscriber: Callable[[E], object]) -> Callable[[], None]:
        """Returns a function that unsubscribes."""
        subscribers, key = self._subscribers.setdefault(kind, {}), object()
        subscribers[key] = subscriber

        def unsubscribe() -> None:
            subscribers.pop(key, None)

        return unsubscribe

    def is_wanted(self, kind: type) -> bool:
        return bool(self._subscribers.get(kind))

    def publish(self, event: object) -> None:
        """A subscriber that raises harms neither the publisher nor the other subscribers."""
        for subscriber in list(self._subscribers.get(type(event), {}).values()):
            try:
                subscriber(event)
            except Exception as error:
                log_bug(error)

    def notify(self, summary: str, body: str = "") -> None:
        self.publish(Notice(summary, body))

    def changed(self) -> None:
        self.publish(Changed())


def log_bug(error: BaseException) -> None:
    """Where it happened, but not its message, which may quote dictated text."""
    log.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
