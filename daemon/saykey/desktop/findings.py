"""What back ends learn only as they run, for the status, the tray and the doctor."""

from collections.abc import Callable, Mapping

from saykey.checks import Check
from saykey.settings.hotkey import Hotkey


class Findings:
    def __init__(self) -> None:
        self.on_change: Callable[[], None] = lambda: None
        # Each takes the place of the doctor's own line of that name.
        self.checks: dict[str, Check] = {}
        # The keys of each hotkey, where the desktop chooses them and not the settings.
        self.keys: Mapping[str, Hotkey] | None = None

    @property
    def problem(self) -> str | None:
        failed = (check for check in self.checks.values() if check.result == "failed")
        return next((f"{check.detail} {check.fix}".strip() for check in failed), None)

    def has_failed(self, name: str) -> bool:
        return name in self.checks and self.checks[name].result == "failed"

    def note(self, check: Check) -> None:
        if self.checks.get(check.name) != check:
            self.checks[check.name] = check
            self.on_change()

    def forget(self, name: str) -> None:
        if self.checks.pop(name, None):
            self.on_change()

    def note_keys(self, keys: Mapping[str, Hotkey]) -> None:
        self.keys = keys
        self.on_change()
