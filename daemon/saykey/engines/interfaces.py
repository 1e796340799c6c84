"""What every model family has in common. The daemon imports this, so it needs no model library."""

from typing import Literal

from msgspec import Struct

from saykey.errors import SaykeyError


class ModelError(SaykeyError):
    """A model can't be had, is damaged, or can't do what was asked. A new worker would not help."""


class Abilities(Struct, frozen=True):
    """What one model can do."""

    # Empty for a model that has no language, such as a voice detector.
    languages: frozenset[str] = frozenset()
    # Into English.
    translation: bool = False
    vocabulary: bool = False


class Part(Struct, frozen=True, kw_only=True):
    """A model and how to run it: the thing that `Resources` loads, shares and puts to sleep."""

    name: str
    # The class that runs it, as "module:name". Only a worker imports that.
    engine: str
    # Parts with the same host share a worker process.
    host: str = "speech"
    # Parts in the same lane compute one at a time.
    lane: str = "recognition"
    path: str = ""
    abilities: Abilities = Abilities()
    memory_mb: int = 0
    device: Literal["cpu", "cuda"] = "cpu"
    compute_type: str = "int8"
    beam_size: int = 1
    threads: int = 1
    # Whatever else its family takes from the settings.
    options: str = ""

    @property
    def on_gpu(self) -> bool:
        return self.device == "cuda"
