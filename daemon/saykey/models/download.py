"""Brings a model into the store: whole, or not at all."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from saykey.engines.interfaces import ModelError
from saykey.engines.whisper.convert.checkpoint import (
    convert_checkpoint,
    require_whisper,
    shard_names,
    weight_files,
)
from saykey.engines.whisper.convert.tokenizer import read_json, write_tokenizer
from saykey.models import store
from saykey.models.hub import SHARD_INDEX, HubRepo, RepoRefused, cached_snapshot
from saykey.models.names import REPOS, is_repo, parse_model
from saykey.settings.problems import BadValue

Progress = Callable[[str, int, int], None]

_READY_FILES = (
    *("model.bin", "config.json", "tokenizer.json", "preprocessor_config.json"),
    *("vocabulary.json", "vocabulary.txt"),
)
_TOKENIZER_PARTS = ("vocab.json", "merges.txt", "added_tokens.json")
# int8 from 16-bit weights, plus the tensors that stay floats.
_CONVERTED_SHARE = 0.56
_SPARE_BYTES = 10_000_000


def fetch_model(name: str, on_progress: Progress) -> Path:
    """The model's CTranslate2 folder, downloaded, converted or mended as need be.

    `on_progress(stage, bytes done, total)` hears of "waiting" (for another download; the total is 0),
    "downloading" and "converting".
    """
    try:
        name = parse_model(name)
    except BadValue as error:
        raise ModelError(f'"{name}" {error}') from None
    if name == "auto":
        raise ModelError('"auto" is a choice among models. Name one, such as "small".')
    try:
        if Path(name).is_absolute() and (Path(name) / "model.bin").is_file():
            store.verify_model(Path(name))
            return Path(name)
        if path := _whole_model(name):
            return path
        with _staging_dir(on_progress) as bench:
            return _whole_model(name) or _install(name, bench, on_progress)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ModelError(
                f'The disk holding {store.store_dir()} filled up, so "{name}" was not installed. '
                "Free some space and try again."
            ) from error
        raise ModelError(
            f'Can\'t install "{name}": {error.filename or store.store_dir()}: {error.strerror or error}.'
        ) from error


def _whole_model(name: str) -> Path | None:
    if path := store.find_model(name):
        with suppress(ModelError):
            store.verify_model(path)
            return path
    return None


@contextmanager
def _staging_dir(on_progress: Progress) -> Iterator[Path]:
    """An empty hidden folder in the store, used by one process at a time."""
    root = store.store_dir()
    root.mkdir(parents=True, exist_ok=True)
    lock, bench = FileLock(root / ".lock"), root / ".unfinished"
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_progress("waiting", 0, 0)
        lock.acquire()
    try:
        for left_by_a_kill in (bench, *root.glob(".removed-*")):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        bench.mkdir()
        yield bench
    finally:
        shutil.rmtree(bench, ignore_errors=True)
        lock.release()


def _install(name: str, bench: Path, on_progress: Progress) -> Path:
    source = _obtain(name, bench / "download", on_progress)
    built = bench / "model"
    built.mkdir()
    if (source / "model.bin").is_file():
        _take_ready(source, built, move=source.parent == bench)
    else:
        _require_space(int(sum(file.stat().st_size for file in weight_files(source)) * _CONVERTED_SHARE))
        convert_checkpoint(source, built, lambda done, total: on_progress("converting", done, total))
    store.write_manifest(built, name)
    for path in built.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    target = store.store_path(name)
    if target.exists():
        store.discard(target)
    return built.rename(target)


def _obtain(name: str, folder: Path, on_progress: Progress) -> Path:
    """A folder with the model in either format."""
    if not is_repo(name) and name not in REPOS:
        return Path(name)
    repos = REPOS.get(name, (name,))
    for repo in repos:
        if snapshot := cached_snapshot(repo):
            return snapshot
    for repo in repos[:-1]:
        with suppress(RepoRefused):
            return _download(HubRepo(repo), folder, on_progress)
    return _download(HubRepo(repos[-1]), folder, on_progress)


def _download(repo: HubRepo, folder: Path, on_progress: Progress) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    ready = "model.bin" in repo.files
    names = [n for n in _READY_FILES if n in repo.files] if ready else _checkpoint_files(repo, folder)
    if "tokenizer.json" not in names:
        names += [name for name in _TOKENIZER_PARTS if name in repo.files]
    total = repo.size_of(names)
    _require_space(total if ready else int(total * (1 + _CONVERTED_SHARE)))
    before = 0

    def report(done: int) -> None:
        on_progress("downloading", before + done, total)

    report(0)
    for name in names:
        repo.download(name, folder, report)
        before += repo.size_of([name])
    return folder


def _checkpoint_files(repo: HubRepo, folder: Path) -> list[str]:
    if "config.json" not in repo.files or not repo.files & {"model.safetensors", SHARD_INDEX}:
        raise ModelError(
            f"{repo.name} holds neither a CTranslate2 model nor a safetensors checkpoint. "
            'Choose another, such as "small".'
        )
    require_whisper(read_json(repo.download("config.json", folder)), repo.name)
    extras = ("generation_config.json", "preprocessor_config.json", "tokenizer.json")
    names = [name for name in extras if name in repo.files]
    if "model.safetensors" in repo.files:
        return [*names, "model.safetensors"]
    return names + shard_names(repo.download(SHARD_INDEX, folder))


def _take_ready(source: Path, target: Path, move: bool) -> None:
    with (source / "model.bin").open("rb") as file:
        if b"WhisperSpec" not in file.read(32) or not any(source.glob("vocabulary.*")):
            raise ModelError('That is not a whole CTranslate2 Whisper model. Choose one such as "small".')
    files = [source / name for name in _READY_FILES if name != "tokenizer.json" and (source / name).is_file()]
    if not move:
        _require_space(sum(file.stat().st_size for file in files))
    write_tokenizer(source, target / "tokenizer.json")
    for path in files:
        (os.replace if move else shutil.copyfile)(path, target / path.name)


def _require_space(needed: int) -> None:
    needed += _SPARE_BYTES
    if (free := shutil.disk_usage(store.store_dir()).free) < needed:
        raise ModelError(
            f"This model needs {needed // 10**6:,} MB in {store.store_dir()}, and the disk has "
            f"{free // 10**6:,} MB free. Free some space, or choose a smaller model."
        )
