"""What the two scripts that make the word lists share."""

import gzip
from collections.abc import Iterable
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "daemon/saykey/text/words"


def scowl(dictionaries: Path, size: int, *names: str) -> set[str]:
    """The words of those SCOWL lists. The larger the `size`, from 10 to 95, the rarer they get."""
    paths = [path for name in names for path in (dictionaries / "scowl").glob(f"{name}.*")]
    assert paths, f"No {names} in {dictionaries}/scowl. Install Debian's scowl."
    return {
        word for path in paths if int(path.suffix[1:]) <= size for word in path.read_text("utf-8").split()
    }


def write(name: str, lines: Iterable[str]) -> None:
    ordered = sorted(f"{line}\n".encode() for line in lines)
    size = (FOLDER / f"{name}.txt.gz").write_bytes(gzip.compress(b"".join(ordered), mtime=0))
    print(f"{name}: {len(ordered)} lines, {size} bytes")
