"""What every model family has in common. The daemon imports this, so it needs no model library."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from saykey.errors import SaykeyError
from saykey.settings.schema import EngineSettings

Kind = Literal["recogniser", "translator", "voice", "denoiser"]


class ModelError(SaykeyError):
    """A model can't be had, is damaged, or can't do what was asked. A new worker would not help."""


class Abilities(Struct, frozen=True):
    """What one model can do."""

    # Empty for a model that has no language, such as a voice detector.
    languages: frozenset[str] = frozenset()
    # Into English.
    translation: bool = False
    vocabulary: bool = False
    # It can't be told which language to expect, so another model has to check what it is unsure of.
    guesses_language: bool = False
    # A preview costs little however long the phrase is, and gains nothing from a final that came too early.
    cheap_previews: bool = False
    # A translator's: what it makes of each of its `languages`.
    targets: frozenset[str] = frozenset()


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


class Profile(Struct, frozen=True):
    """One way to run a model."""

    name: str
    model: str
    device: Literal["cpu", "cuda"]
    compute_type: str
    beam_size: int
    # At its peak, on its device.
    memory_mb: int
    # Its time beside the other profiles'. Rough, and used only to guess at a model that is not installed.
    cost: float = 1
    # With this many cores it is a safe first download, before anything is measured. None for never.
    safe_cores: int | None = None
    # For a model that knows only some, and can't translate.
    languages: frozenset[str] | None = None
    # Given for a model that beats the safe ones wherever it fits, and so is offered once one of them works.
    download_mb: int = 0


class Description(NamedTuple):
    """What is known of a standard model before it is downloaded."""

    download_mb: int = 0
    languages: frozenset[str] = frozenset()


class Source(NamedTuple):
    """A repo or a folder. `get` gives a file's path, and downloads the file first if need be."""

    name: str
    files: Collection[str]
    get: Callable[[str], Path]

    @classmethod
    def of(cls, folder: Path) -> "Source":
        return cls(str(folder), [file.name for file in folder.glob("*")], folder.joinpath)


class Family(Protocol):
    """The light half of a family: all that is known of its models without loading one.

    A model is either ready to run, or a checkpoint that has to be converted first.
    """

    # As in manifests. It is its folder's name too.
    name: str
    kind: Kind
    # Patterns of what a ready model must have. The first is its weights, which mark a folder as ready.
    model_files: Sequence[str]
    # Patterns of a checkpoint's weights.
    checkpoint_weights: Sequence[str] = ("*.safetensors",)
    # What a checkpoint must have beside them, for a copy in the hub's cache to count as whole.
    checkpoint_files: Sequence[str] = ()
    # The size of a converted model, as a share of its checkpoint's.
    converted_share: float = 1

    def repos_of(self, model: str) -> Sequence[str]:
        """For a name of its own, "owner/repo" or "owner/repo/folder". The first that is served is taken."""
        return ()

    def recognises(self, source: Source) -> bool:
        """Whether a repo or a folder is this family's."""
        return False

    def files_to_fetch(self, source: Source) -> list[str]:
        """Raises ModelError if it holds no model of this family."""

    def build(self, source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
        """Converts a checkpoint into the folder `target`, with progress in bytes. Raises ModelError.

        A ready model is only checked and completed, and is in `target` already: the two are the same.
        """

    def part(self, model: str, folder: Path, settings: EngineSettings) -> Part:
        """All but its path and threads, and what a profile says. It never raises: the worker explains."""

    def derived_dir(self, folder: Path) -> Path | None:
        """Where it keeps what it derives from a model, and can make again."""
        return None

    def is_ready(self, folder: Path) -> bool:
        return (folder / self.model_files[0]).is_file()

    def weights_in(self, checkpoint: Path) -> list[Path]:
        return sorted(file for pattern in self.checkpoint_weights for file in checkpoint.glob(pattern))


class RecogniserFamily(Family):
    """Its models are offered by name, and "auto" chooses among them."""

    kind: Kind = "recogniser"
    # The repos of each standard name, in the order of listings.
    models: Mapping[str, Sequence[str]]
    # Other spellings of those names, in lower case. Their repos need not be listed.
    aliases: Mapping[str, str]
    # The few to name in help, and the one to suggest.
    usual: Sequence[str]
    suggested: str
    # Those to suggest for translating into English.
    translators: Sequence[str] = ()
    # The most accurate first.
    profiles: Sequence[Profile]

    def repos_of(self, model: str) -> Sequence[str]:
        return self.models.get(model, ())

    def describe(self, model: str) -> Description:
        return Description()

    def vocabulary_used(self, folder: Path, entries: Sequence[str]) -> int:
        """How many of them the model has room for. It may import heavy libraries, so not for the daemon."""
        return len(entries)

    @abstractmethod
    def profiles_for(self, model: str, folder: Path | None) -> Sequence[Profile]:
        """The best first, and the CPU's last. `folder` is None if the model is not installed."""
