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
