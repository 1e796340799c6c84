"""macOS clears old files out of its temporary folders, and would take the lock."""

import os

from saykey.control.transport.unix import UnixSocket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


class MacSocket(UnixSocket):
    def make_private(self, folder: "Path") -> bool:
        folder.parent.mkdir(parents=True, exist_ok=True)
        return super().make_private(folder)

    def _usual_folder(self) -> str:
        return os.path.expanduser("~/Library/Application Support/saykey/run")  # noqa: PTH111
