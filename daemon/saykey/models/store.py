"""The models on this machine. Nothing here uses the network or a heavy library."""

import json
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from saykey.engines.interfaces import ModelError
from saykey.models.names import SIZES, canonical_name
from saykey.settings.paths import data_dir

__all__ = [
    "SIZES",
    "InstalledModel",
    "canonical_name",
    "find_model",
    "installed_models",
    "remove_model",
    "verify_model",
]

MANIFEST = "saykey-manifest.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class InstalledModel:
    name: str
    path: Path
    bytes: int


@dataclass(frozen=True)
class _Manifest:
    name: str
    source_stamp: str
    files: dict[str, tuple[int, str]]


def store_dir() -> Path:
    return data_dir() / "models"


def store_path(name: str) -> Path:
    """Where the store keeps the model with this canonical name."""
    if Path(name).is_absolute():
        import hashlib  # Late, as OpenSSL would add 4 MB to the daemon.

        return store_dir() / f"folder-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
    return store_dir() / (re.sub(r"^\.|[^\w.-]", "_", name.lower().replace("/", "--"))[:200] or "_")


def installed_models() -> list[InstalledModel]:
    """The sizes from the smallest up, then the other models by name."""
    models = [
        InstalledModel(_name_of(path), path, sum(file.stat().st_size for file in path.glob("*")))
        for path in store_dir().glob("[!.]*")
        if path.is_dir()
    ]
    return sorted(models, key=lambda m: (SIZES.index(m.name) if m.name in SIZES else len(SIZES), m.name))


def find_model(name: str) -> Path | None:
    """The CTranslate2 folder of a model, or None if it has to be fetched. See also `verify_model`."""
    name = canonical_name(name)
    source, path = Path(name), store_path(name)
    if source.is_absolute() and source.is_dir():
        if (source / "model.bin").is_file():
            return source
        manifest = _read_manifest(path)
        if manifest and manifest.source_stamp != _source_stamp(name):
            return None  # The checkpoint was trained further since it was converted.
    return path if path.is_dir() else None


def remove_model(name: str) -> None:
    """Delete the store's copy. A folder of the user's own is never touched."""
    name = canonical_name(name)
    path = store_path(name)
    if not path.is_dir():
        if find_model(name):
            raise ModelError(f"{name} is your own folder, used in place. Saykey does not delete it.")
        raise ModelError(f'The model "{name}" is not installed. `saykey models list` shows those that are.')
    try:
        discard(path)
    except OSError as error:
        raise ModelError(f"Can't remove {path}: {error.strerror}.") from error


def discard(path: Path) -> None:
    """Take a model out of the store in one step, then delete it."""
    aside = path.with_name(f".removed-{path.name}")
    shutil.rmtree(aside, ignore_errors=True)
    path.rename(aside)
    shutil.rmtree(aside, ignore_errors=True)


def verify_model(path: Path, quick: bool = False) -> None:
    """Raise ModelError if a file is missing or changed. `quick` compares sizes only."""
    if path.parent.resolve() != store_dir().resolve() and not (path / MANIFEST).exists():
        _verify_own_folder(path)
        return
    name = _name_of(path)
    mend = f"Run `saykey models download {shlex.quote(name)}` to mend it."
    manifest = _read_manifest(path)
    if manifest is None:
        raise ModelError(
            f'The model "{name}" is damaged or from a newer Saykey: {path / MANIFEST} is unreadable. {mend}'
        )
    for filename, (size, digest) in manifest.files.items():
        if fault := _fault(path / filename, size, None if quick else digest):
            raise ModelError(f'The model "{name}" is damaged: {path / filename} {fault}. {mend}')


def write_manifest(folder: Path, name: str) -> None:
    files = {f.name: {"bytes": f.stat().st_size, "sha256": sha256_of(f)} for f in sorted(folder.iterdir())}
    manifest = {"format": FORMAT_VERSION, "name": name, "source_stamp": _source_stamp(name), "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def sha256_of(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fault(file: Path, size: int, digest: str | None) -> str | None:
    try:
        if (found := file.stat().st_size) != size:
            return f"has {found:,} bytes instead of {size:,}"
        if digest and sha256_of(file) != digest:
            return "has changed since it was installed"
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"can't be read ({error.strerror})"
    return None


def _verify_own_folder(path: Path) -> None:
    for pattern in ("model.bin", "config.json", "tokenizer.json", "vocabulary.*"):
        if not any(file.is_file() and file.stat().st_size for file in path.glob(pattern)):
            raise ModelError(
                f"The model in {path} is incomplete: {pattern} is missing or empty. "
                "Copy it from where the model came from, or run `saykey models use small`."
            )


def _read_manifest(path: Path) -> _Manifest | None:
    try:
        data = json.loads((path / MANIFEST).read_bytes())
        files = {name: (int(entry["bytes"]), str(entry["sha256"])) for name, entry in data["files"].items()}
        if data["format"] == FORMAT_VERSION and "model.bin" in files:
            return _Manifest(str(data["name"]), str(data["source_stamp"]), files)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        pass
    return None


def _name_of(path: Path) -> str:
    manifest = _read_manifest(path)
    return manifest.name if manifest else path.name.replace("--", "/")


def _source_stamp(name: str) -> str:
    """Changes when the weights in a local checkpoint folder do."""
    if not Path(name).is_absolute():
        return ""
    stats = (file.stat() for file in sorted(Path(name).glob("*.safetensors")) if file.is_file())
    return " ".join(f"{stat.st_size}@{stat.st_mtime_ns}" for stat in stats)
