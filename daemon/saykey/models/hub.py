"""A model's files, from the Hugging Face hub or from a copy already in its cache."""

import io
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from huggingface_hub import HfApi, constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from saykey.engines.interfaces import ModelError
from saykey.engines.whisper.convert.checkpoint import shard_names
from saykey.models.store import sha256_of

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

ANSWER_TIMEOUT_S = 10
SHARD_INDEX = "model.safetensors.index.json"
_SHA256 = re.compile(r"[0-9a-f]{64}")


class RepoRefused(ModelError):
    """The hub answers, but not with this repo."""


def cached_snapshot(repo: str) -> Path | None:
    """The repo's folder in the Hugging Face cache, if the model there is whole."""
    config = try_to_load_from_cache(repo, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    weights = [name for name in ("model.bin", "model.safetensors") if (folder / name).is_file()][:1]
    if not weights and (folder / SHARD_INDEX).is_file():
        weights = shard_names(folder / SHARD_INDEX)
    others = "vocabulary.*" if weights == ["model.bin"] else "generation_config.json"
    if not (weights and (folder / "tokenizer.json").is_file() and any(folder.glob(others))):
        return None
    # The cache names a large file after its hash.
    blobs = [(folder / name).resolve() for name in weights]
    return folder if all(blob.is_file() and _matches(blob, blob.name) for blob in blobs) else None


class HubRepo:
    """One revision of a repo. Files go straight to a folder of ours, never through the hub's cache."""

    def __init__(self, repo: str) -> None:
        constants.HF_HUB_DISABLE_TELEMETRY = True
        disable_progress_bars()
        self.name = repo
        with self._explained():
            info = HfApi().model_info(repo, timeout=ANSWER_TIMEOUT_S)
        self.files = {sibling.rfilename for sibling in info.siblings or ()}
        self._revision = info.sha
        self._details: dict[str, tuple[int, str]] = {}

    def size_of(self, names: Collection[str]) -> int:
        return sum(self._describe(name)[0] for name in names)

    def download(self, name: str, folder: Path, on_progress: Callable[[int], None] = lambda _: None) -> Path:
        size, etag = self._describe(name)
        with _ReportingFile(folder / name, on_progress) as file, self._explained():
            http_get(self._url(name), file, headers=build_hf_headers(), expected_size=size or None)
        if not _matches(folder / name, etag):
            raise ModelError(f"{name} of {self.name} arrived damaged. Try the download again.")
        return folder / name

    def _url(self, name: str) -> str:
        return hf_hub_url(self.name, name, revision=self._revision)

    def _describe(self, name: str) -> tuple[int, str]:
        if name not in self._details:
            with self._explained():
                metadata = get_hf_file_metadata(self._url(name), timeout=ANSWER_TIMEOUT_S)
            self._details[name] = (metadata.size or 0, metadata.etag or "")
        return self._details[name]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except HfHubHTTPError as error:
            status = error.response.status_code
            if status in (401, 403, 404):
                raise RepoRefused(
                    f"{constants.ENDPOINT} has no model {self.name} that you may download (HTTP {status}). "
                    "Check the name; a private or gated repo needs HF_TOKEN."
                ) from error
            raise ModelError(f"{constants.ENDPOINT} answered HTTP {status}. Try again later.") from error
        except Exception as error:
            # The hub has changed its HTTP library twice, so its errors have no lasting base class.
            if isinstance(error, OSError) and error.filename:
                raise
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise ModelError(
                f"Can't download {self.name} from {constants.ENDPOINT} ({reason}). "
                "Check the network and try again, or name a folder that holds the model."
            ) from error


class _ReportingFile(io.BufferedWriter):
    def __init__(self, path: Path, on_progress: Callable[[int], None]) -> None:
        super().__init__(io.FileIO(path, "w"))
        self._on_progress = on_progress

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            count = super().write(data)
        except OSError as error:
            error.filename = self.name  # Tells a fault of the disk from one of the network.
            raise
        self._on_progress(self.tell())
        return count


def _matches(file: Path, tag: str) -> bool:
    return not _SHA256.fullmatch(tag) or sha256_of(file) == tag
