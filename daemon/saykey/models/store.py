"""The models on this machine. Nothing here uses the network or a heavy library."""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from saykey.engines.interfaces import Family, Kind, ModelError, RecogniserFamily
from saykey.engines.manifest import family_in, name_of, read_manifest, store_dir
from saykey.engines.registry import DEFAULT_FAMILY, RECOGNISERS, family_named
from saykey.models.names import STANDARD_MODELS, canonical_name
from saykey.settings.files import rename
from saykey.settings.paths import data_dir


def store_path(name: str) -> Path:
    """Where the store keeps the model with this canonical name."""
    if Path(name).is_absolute():
        import hashlib  # Late, as OpenSSL would add 4 MB to the daemon.

        return store_dir() / f"folder-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
    return store_dir() / (re.sub(r"^\.|[^\w.-]", "_", name.lower().replace("/", "--"))[:200] or "_")


def staging_path(name: str) -> Path:
    """Where it is downloaded and built, by the one process that holds this path's .lock file."""
    return store_dir() / ".staging" / store_path(name).name


def installed_models(kind: Kind = "recogniser") -> dict[str, int]:
    """The size of each in bytes: the standard ones in their order, then the others by name."""
    folders = {name_of(path): path for path in store_dir().glob("[!.]*") if path.is_dir()}
    names = [name for name in dict.fromkeys((*STANDARD_MODELS, *sorted(folders))) if name in folders]
    return {
        name: size_of(folders[name].glob("*"))
        for name in names
        if family_for(name, folders[name]).kind == kind
    }


def find_model(name: str) -> Path | None:
    """The folder of a model that is ready to run, or None if it has to be fetched. It may be damaged."""
    name = canonical_name(name)
    source, path = Path(name), store_path(name)
    if source.is_absolute() and source.is_dir():
        if family_for(name, source).is_ready(source):
            return source
        manifest = read_manifest(path)
        if manifest and manifest.source_stamp != source_stamp(name):
            return None  # The checkpoint was trained further since it was converted.
    return path if path.is_dir() else None


def family_for(name: str, folder: Path | None) -> Family:
    """By its canonical name, or else its files. A repo counts as the default family's until it is fetched."""
    return family_named(name) or (family_in(folder) if folder else DEFAULT_FAMILY)


def recogniser_for(name: str, folder: Path | None) -> RecogniserFamily:
    """The default family's worker explains a model of another kind."""
    return RECOGNISERS.get(family_for(name, folder).name, DEFAULT_FAMILY)


def remove_model(name: str) -> None:
    """Delete the store's copy, whole or begun, and what was derived from it. Never a user's own folder."""
    name = canonical_name(name)
    path = store_path(name)
    was_begun = size_of(staging_path(name).rglob("*")) and clear_staging(staging_path(name))
    if not path.is_dir():
        if was_begun:
            return
        if find_model(name):
            raise ModelError(f"{name} is your own folder, used in place. Saykey does not delete it.")
        raise ModelError(f'The model "{name}" is not installed. `saykey models list` shows those that are.')
    derived = family_for(name, path).derived_dir(path)
    try:
        discard(path)
    except OSError as error:
        raise ModelError(f"Can't remove {path}: {error.strerror}.") from error
    if derived:
        shutil.rmtree(derived, ignore_errors=True)


def note_unwanted(name: str) -> None:
    with suppress(OSError):
        _unwanted_mark(name).parent.mkdir(parents=True, exist_ok=True)
        _unwanted_mark(name).touch()


def is_unwanted(name: str) -> bool:
    """Whether the user has ever removed it."""
    return _unwanted_mark(name).exists()


def _unwanted_mark(name: str) -> Path:
    return data_dir() / "removed" / store_path(name).name


def discard(path: Path) -> None:
    """Take a model out of the store in one step, then delete it."""
    aside = path.with_name(f".removed-{path.name}")
    shutil.rmtree(aside, ignore_errors=True)
    rename(path, aside)
    shutil.rmtree(aside, ignore_errors=True)


def clear_staging(folder: Path, lock: Path | None = None) -> bool:
    """Unless a download is using it."""
    from filelock import FileLock  # Late, as the daemon has no use for it.

    with suppress(OSError), FileLock(lock or f"{folder}.lock", blocking=False):
        shutil.rmtree(folder, ignore_errors=True)
        return True
    return False


def source_stamp(name: str) -> str:
    """Changes when the weights in a local checkpoint folder do."""
    folder = Path(name)
    files = family_in(folder).weights_in(folder) if folder.is_absolute() else []
    return " ".join(f"{file.stat().st_size}@{file.stat().st_mtime_ns}" for file in files if file.is_file())


def size_of(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())
