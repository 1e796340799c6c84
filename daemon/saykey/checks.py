"""One line of `saykey doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    name: str
    # With a warning, dictation still works.
    result: Literal["ok", "warning", "failed"]
    detail: str
    # Exactly what to run or click.
    fix: str = ""


def failure(name: str, error: Exception | str, result: Literal["warning", "failed"] = "failed") -> Check:
    """An error gives its cause in one sentence, and then the way out."""
    cause, _, way_out = str(error).partition(". ")
    return Check(name, result, f"{cause.rstrip('.')}.", way_out)
