"""A model's files, from the Hugging Face hub or from a copy already in its cache."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.request import getproxies

from huggingface_hub import HfApi, constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import (  # type: ignore[attr-defined]
    build_hf_headers,
    hf_raise_for_status,
    http_stream_backoff,
)

from saykey.engines.interfaces import ModelError, Source
from saykey.engines.manifest import missing_from, sha256_of
from saykey.models.names import is_repo
from saykey.models.store import family_for

_ANSWER_TIMEOUT_S = 10
_SHA256 = re.compile(r"[0-9a-f]{64}")


class HubError(ModelError):
    """The fault is the hub's or the network's, so what has arrived is worth keeping."""


class RepoRefused(HubError):
    """The hub answers, but not with this repo."""


def cached_snapshot(name: str, repo: str) -> Path | None:
    """The repo's folder in the Hugging Face cache, if the model there is whole."""
    if not (is_repo(repo) and isinstance(config := try_to_load_from_cache(repo, "config.json"), str)):
        return None
    folder = Path(config).parent
    family = family_for(name, folder)
    if not missing_from(
        folder, *(family.model_files if family.is_ready(folder) else family.checkpoint_files)
    ):
        with suppress(ModelError):
            # The cache names a large file after its hash.
            blobs = [(folder / file).resolve() for file in family.files_to_fetch(Source.of(folder))]
            return folder if all(blob.is_file() and _matches(blob, blob.name) for blob in blobs) else None
    return None


class HubRepo:
    """One revision of a repo, or of a folder in one. Its files never go through the hub's cache.

    The hub's own download functions are no use here: they start from byte 0 in each new process.
    """

    def __init__(self, place: str, folder: Path) -> None:
        constants.HF_HUB_DISABLE_TELEMETRY = True
        # The hub's client refuses these schemes, even for a proxy that it won't use. GNOME sets the first.
        for scheme, proxy in getproxies().items():
            if socks := re.match(r"socks(4a?)?://(.*)", proxy):
                os.environ[f"{scheme}_proxy"] = f"socks5h://{socks[2]}"
        owner, name, *inside = place.split("/")
        self._repo, self._folder = f"{owner}/{name}", folder
        self._prefix = "".join(f"{each}/" for each in inside)
        with self._explained():
            info = HfApi().model_info(self._repo, timeout=_ANSWER_TIMEOUT_S)
        self._revision = info.sha
        paths = (sibling.rfilename for sibling in info.siblings or ())
        files = {path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix)}
        self.source = Source(place, files, self.download)
        self.size_and_hash = cache(self._size_and_hash)

    def download(self, name: str, on_progress: Callable[[int], None] = lambda _: None) -> Path:
        """Goes on from the bytes that are there, if the hub gives a hash that the whole can be checked by."""
        path, (size, digest) = self._folder / name, self.size_and_hash(name)
        there = path.stat().st_size if path.is_file() and _SHA256.fullmatch(digest) else 0
        # Old bytes may be of an earlier revision, so after a mismatch it starts once from nothing.
        for start in (there, 0) if 0 < there <= size else (0,):
            self._receive(name, start, on_progress)
            if size in (0, path.stat().st_size) and _matches(path, digest):
                return path
        path.unlink()
        raise HubError(f"{name} of {self._repo} arrived damaged. Try the download again.")

    def _receive(self, name: str, start: int, on_progress: Callable[[int], None]) -> None:
        """Reconnects for as long as each connection gets further than the last."""
        with (self._folder / name).open("ab") as file:
            done = file.truncate(start)
            while not 0 < done == self.size_and_hash(name)[0]:
                start = done
                try:
                    for offset, chunk in self._chunks(name, start):
                        if offset < done:
                            file.truncate(offset)
                        file.write(chunk)
                        file.flush()
                        on_progress(done := offset + len(chunk))
                    return
                except HubError:
                    if done <= start:
                        raise

    def _chunks(self, name: str, start: int) -> Iterator[tuple[int, bytes]]:
        headers = build_hf_headers() | {"Accept-Encoding": "identity"}
        headers |= {"Range": f"bytes={start}-"} if start else {}
        url, timeout = self._url(name), constants.HF_HUB_DOWNLOAD_TIMEOUT
        with self._explained(), http_stream_backoff("GET", url, headers=headers, timeout=timeout) as response:
            hf_raise_for_status(response)
            # A server that knows no ranges sends it all.
            offset = start if response.status_code == 206 else 0
            for chunk in response.iter_bytes():
                yield offset, chunk
                offset += len(chunk)

    def _url(self, name: str) -> str:
        return hf_hub_url(self._repo, self._prefix + name, revision=self._revision)

    def _size_and_hash(self, name: str) -> tuple[int, str]:
        with self._explained():
            metadata = get_hf_file_metadata(self._url(name), timeout=_ANSWER_TIMEOUT_S)
        return metadata.size or 0, metadata.etag or ""

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except HfHubHTTPError as error:
            status = error.response.status_code
            if status in (401, 403, 404):
                raise RepoRefused(
                    f"{constants.ENDPOINT} has no model {self._repo} that you may download (HTTP {status}). "
                    "Check the name; a private or gated repo needs HF_TOKEN."
                ) from error
            raise HubError(f"{constants.ENDPOINT} answered HTTP {status}. Try again later.") from error
        except Exception as error:
            # The hub has changed its HTTP library twice, so its errors have no lasting base class.
            reason = str(error).partition("\n")[0] or type(error).__name__
            raise HubError(
                f"Can't download {self._repo} from {constants.ENDPOINT} ({reason}). "
                "Check the network and try again, or name a folder that holds the model."
            ) from error


def _matches(file: Path, tag: str) -> bool:
    return not _SHA256.fullmatch(tag) or sha256_of(file) == tag
