"""The record of what an installed model's files are, and the check of a model's folder."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

import msgspec

from saykey.engines.interfaces import Family, Kind, ModelError, Source
from saykey.engines.registry import DEFAULT_FAMILY, FAMILIES, family_of
from saykey.settings.paths import data_dir

MANIFEST = "saykey-manifest.json"
_FORMAT = 1


class _File(msgspec.Struct):
    bytes: int
    sha256: str


class Manifest(msgspec.Struct, omit_defaults=True):
    format: int
    name: str
    source_stamp: str
    files: dict[str, _File]
    family: str = DEFAULT_FAMILY.name


def store_dir() -> Path:
    return data_dir() / "models"


def read_manifest(folder: Path) -> Manifest | None:
    with suppress(OSError, ValueError):
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        family = FAMILIES.get(manifest.family)
        if manifest.format == _FORMAT and family and family.model_files[0] in manifest.files:
            return manifest
    return None


def write_manifest(folder: Path, name: str, family: str, source_stamp: str) -> None:
    files = {file.name: _File(file.stat().st_size, sha256_of(file)) for file in sorted(folder.iterdir())}
    manifest = msgspec.to_builtins(Manifest(_FORMAT, name, source_stamp, files, family))
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def name_of(folder: Path) -> str:
    manifest = read_manifest(folder)
    return manifest.name if manifest else folder.name.replace("--", "/")


def family_in(folder: Path) -> Family:
    manifest = read_manifest(folder)
    return FAMILIES[manifest.family] if manifest else family_of(Source.of(folder))


def require_kind(name: str, family: Family, kind: Kind | None) -> None:
    if kind not in (None, family.kind):
        raise ModelError(
            f'"{name}" is a {family.kind}, not a {kind}. `saykey models list` shows which is which.'
        )


def verify_model(folder: Path, quick: bool = False, kind: Kind | None = None) -> None:
    """Raise ModelError if a file is missing or changed. `quick` compares sizes only."""
    if folder.parent.resolve() != store_dir().resolve() and not (folder / MANIFEST).exists():
        require_kind(str(folder), family := family_in(folder), kind)
        if pattern := missing_from(folder, *family.model_files):
            raise ModelError(
                f"The model in {folder} is incomplete: {pattern} is missing or empty. "
                "Copy it from where the model came from, or choose another that `saykey models list` shows."
            )
        return
    name = name_of(folder)
    damaged, mend = f'The model "{name}" is damaged', f"Run `saykey models download {shlex.quote(name)}`"
    if (manifest := read_manifest(folder)) is None:
        raise ModelError(
            f"{damaged} or from a newer Saykey: {folder / MANIFEST} is unreadable. {mend} to mend it."
        )
    require_kind(name, FAMILIES[manifest.family], kind)
    for filename, expected in manifest.files.items():
        if fault := _fault(folder / filename, expected, quick):
            raise ModelError(f"{damaged}: {folder / filename} {fault}. {mend} to mend it.")


def missing_from(folder: Path, *patterns: str) -> str | None:
    """The first pattern that matches no file, or only empty ones."""
    return next(
        (p for p in patterns if not any(f.is_file() and f.stat().st_size for f in folder.glob(p))), None
    )


def sha256_of(path: Path) -> str:
    import hashlib  # Late, as OpenSSL would add 4 MB to the daemon.

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fault(file: Path, expected: _File, quick: bool) -> str | None:
    try:
        if (found := file.stat().st_size) != expected.bytes:
            return f"has {found:,} bytes instead of {expected.bytes:,}"
        if not quick and sha256_of(file) != expected.sha256:
            return "has changed since it was installed"
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"can't be read ({error.strerror})"
    return None
