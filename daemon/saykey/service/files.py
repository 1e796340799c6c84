"""The files that tie Saykey into a desktop: their templates, and where they go."""

import os
from pathlib import Path

from saykey.errors import SaykeyError


def template(path: str) -> str:
    """`path` is its place in a checkout. A wheel carries it in this package."""
    here = Path(__file__).resolve()
    packaged = here.with_name("templates") / Path(path).name
    return (packaged if packaged.exists() else here.parents[3] / path).read_text(encoding="utf-8")


def with_line(text: str, key: str, value: str) -> str:
    lines = (f"{key}={value}" if line.startswith(f"{key}=") else line for line in text.splitlines())
    return "\n".join(lines) + "\n"


def config_home() -> Path:
    return _base("XDG_CONFIG_HOME", ".config")


def data_home() -> Path:
    return _base("XDG_DATA_HOME", ".local/share")


def _base(variable: str, usual: str) -> Path:
    base = Path(os.environ.get(variable, ""))
    return base if base.is_absolute() else Path.home() / usual


def write(path: Path, content: str | bytes) -> None:
    """In one step, as desktops watch these folders and read a file the moment it appears."""
    draft = path.with_name(f".{path.name}.new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise SaykeyError(f"Can't write {path}: {error.strerror}. Mend that, and try again.") from error


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise SaykeyError(f"Can't remove {path}: {error.strerror}. Mend that, and try again.") from error
