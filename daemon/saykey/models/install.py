"""Brings a model into the store: whole, or not at all. A download that is cut short is resumed."""

import errno
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from saykey.engines.interfaces import Family, Kind, ModelError, Source
from saykey.engines.manifest import require_kind, store_dir, verify_model, write_manifest
from saykey.engines.registry import family_named, family_of
from saykey.models import store
from saykey.models.hub import HubError, HubRepo, RepoRefused, cached_snapshot
from saykey.models.names import SUGGESTED_MODEL, is_repo, parse_any_model
from saykey.settings.files import is_held, rename
from saykey.settings.problems import BadValue

OnProgress = Callable[[str, int, int], None]

_SPARE_BYTES = 10_000_000
_STALE_AFTER_S = 7 * 24 * 3600


def fetch_model(name: str, on_progress: OnProgress, kind: Kind | None = None) -> Path:
    """The model's folder, downloaded, converted or mended as need be. It is safe to kill at any moment.

    `on_progress(stage, bytes done, total)` hears of "waiting" (for another download of the same model; the
    total is 0), "downloading" and "converting". A model that is not of the `kind` is refused.
    """
    try:
        name = parse_any_model(name)
    except BadValue as error:
        raise ModelError(f'"{name}" {error}') from None
    if name == "auto":
        raise ModelError(f'"auto" is a choice among models. Name one, such as "{SUGGESTED_MODEL}".')
    try:
        if path := _whole_model(name):
            require_kind(name, store.family_for(name, path), kind)
            return path
        with _staging_dir(name, on_progress) as staging:
            return _whole_model(name) or _install(name, kind, staging, on_progress)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ModelError(
                f'The disk holding {store_dir()} filled up, so "{name}" was not installed. '
                "Free some space and try again."
            ) from error
        raise ModelError(
            f'Can\'t install "{name}": {error.filename or store_dir()}: {error.strerror or error}.'
        ) from error


def _whole_model(name: str) -> Path | None:
    if path := store.find_model(name):
        try:
            verify_model(path)
        except ModelError:
            if path == Path(name):
                raise  # The user's own folder is not ours to mend.
            return None
    return path


@contextmanager
def _staging_dir(name: str, on_progress: OnProgress) -> Iterator[Path]:
    """The model's own hidden folder in the store, which one process uses at a time."""
    staging = store.staging_path(name)
    staging.parent.mkdir(parents=True, exist_ok=True)
    _clear_stale_staging()
    lock = FileLock(f"{staging}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_progress("waiting", 0, 0)
        lock.acquire()
    try:
        (staging / "download").mkdir(parents=True, exist_ok=True)
        yield staging
    except (ModelError, OSError) as error:
        # What is no use, or what the disk can't take, is not kept for another try.
        if not (isinstance(error, HubError) or is_held(error)):
            shutil.rmtree(staging, ignore_errors=True)
        raise
    else:
        shutil.rmtree(staging, ignore_errors=True)
    finally:
        lock.release()


def _clear_stale_staging() -> None:
    root = store_dir()
    # Earlier versions had one staging folder and one lock for all models.
    if (root / ".unfinished").exists():
        store.clear_staging(root / ".unfinished", lock=root / ".lock")
    for folder in root.glob(".staging/*/"):
        with suppress(OSError):
            if time.time() - max(p.stat().st_mtime for p in (folder, *folder.rglob("*"))) > _STALE_AFTER_S:
                store.clear_staging(folder)
    for left_by_a_kill in root.glob(".removed-*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)


def _install(name: str, kind: Kind | None, staging: Path, on_progress: OnProgress) -> Path:
    # First, as half a conversion left by a kill takes up space.
    built = _emptied(staging / "model")
    family, source = _obtain(name, kind, staging / "download", on_progress)
    if family.is_ready(source):
        built = source
    else:
        _require_space(store.size_of(family.weights_in(source)) * family.converted_share)
    family.build(source, built, partial(on_progress, "converting"))
    write_manifest(built, name, family.name, store.source_stamp(name))
    for path in built.iterdir():
        with path.open("r+b") as stream:
            os.fsync(stream.fileno())
    if (target := store.store_path(name)).exists():
        store.discard(target)
    return rename(built, target)


def _obtain(name: str, kind: Kind | None, folder: Path, on_progress: OnProgress) -> tuple[Family, Path]:
    """A checkpoint, wherever it is, or else a ready model in `folder`."""
    if named := family_named(name):
        require_kind(name, named, kind)
    elif not is_repo(name):
        return family_of(Source.of(Path(name)), kind), Path(name)
    repos = named.repos_of(name) if named else (name,)
    for repo in repos:
        if snapshot := cached_snapshot(name, repo):
            require_kind(name, family := store.family_for(name, snapshot), kind)
            if not family.is_ready(snapshot):
                return family, snapshot
            files = [snapshot / file for file in family.files_to_fetch(Source.of(snapshot))]
            _emptied(folder)
            _require_space(store.size_of(files))
            for file in files:
                shutil.copyfile(file, folder / file.name)
            return family, folder
    for repo in repos[:-1]:
        with suppress(RepoRefused):
            return _download(name, kind, repo, folder, on_progress), folder
    return _download(name, kind, repos[-1], folder, on_progress), folder


def _download(model: str, kind: Kind | None, repo_name: str, folder: Path, on_progress: OnProgress) -> Family:
    repo = HubRepo(repo_name, folder)
    family = family_named(model) or family_of(repo.source, kind)
    sizes = {name: repo.size_and_hash(name)[0] for name in family.files_to_fetch(repo.source)}
    for unwanted in [file for file in folder.iterdir() if file.name not in sizes]:
        unwanted.unlink()
    done = {name: min(size, store.size_of([folder / name])) for name, size in sizes.items()}
    total = sum(sizes.values())
    converted = 0 if family.model_files[0] in sizes else total * family.converted_share
    _require_space(total - sum(done.values()) + converted)

    def report(name: str, count: int) -> None:
        done[name] = count
        on_progress("downloading", sum(done.values()), total)

    on_progress("downloading", sum(done.values()), total)
    for name in sizes:
        repo.download(name, partial(report, name))
    return family


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def _require_space(size: float) -> None:
    if (free := shutil.disk_usage(store_dir()).free) < (needed := int(size) + _SPARE_BYTES):
        raise ModelError(
            f"This model needs {needed // 10**6:,} MB in {store_dir()}, and the disk has "
            f"{free // 10**6:,} MB free. Free some space, or choose a smaller model."
        )
