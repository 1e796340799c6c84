"""Changes to the config file that leave the rest of it as the user wrote it."""

import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from saykey.settings.document import MAX_BYTES, Document, read_document
from saykey.settings.loading import put
from saykey.settings.problems import SettingsError
from saykey.settings.schema import Settings
from saykey.settings.values import Problem, convert_one, to_plain


def example_config() -> str:
    """The commented example. A wheel carries it in the package; a checkout has it under config/."""
    here = Path(__file__).resolve()
    packaged = here.with_name("config.toml")
    source = packaged if packaged.exists() else here.parents[3] / "config" / "config.toml"
    return source.read_text(encoding="utf-8")


def ensure_config(path: Path) -> None:
    if read_document(path) is None:
        write_atomically(path, example_config().encode())


def save_setting(path: Path, dotted_key: str, value: object) -> None:
    """`value` is a Python value, or the text typed on a command line."""
    try:
        keys, checked = convert_one(Settings, dotted_key, value)
    except Problem as problem:
        raise SettingsError(str(problem)) from None
    document = read_document(path) or Document(path.name, example_config())
    plain, wanted = to_plain(checked), document.parse()
    if put(wanted, keys, plain):
        for text in _edits(document.text, keys, plain):
            if reads_as(text, wanted):
                write_atomically(path, document.encode(text))
                return
    raise SettingsError(f"Can't set {dotted_key} in {path} as it is laid out. Edit it under [{keys[0]}].")


def dump_settings(settings: Settings) -> str:
    import tomlkit

    return tomlkit.dumps(to_plain(settings))


def _edits(text: str, keys: tuple[str, ...], value: object) -> Iterator[str]:
    """Ways to make the change, the tidiest first."""
    import tomlkit

    # A commented-out default is where the user will look for the setting.
    for match in re.finditer(rf"^# ?{re.escape(keys[-1])} = .*$", text, re.MULTILINE):
        yield text[: match.end()] + "\n" + tomlkit.dumps({keys[-1]: value}).rstrip() + text[match.end() :]
    with suppress(tomlkit.exceptions.TOMLKitError):
        editable = tomlkit.parse(text)
        put(editable, keys, value)
        yield editable.as_string()


def reads_as(text: str, wanted: object) -> bool:
    try:
        return tomllib.loads(text) == wanted
    except tomllib.TOMLDecodeError:
        return False


def write_atomically(path: Path, data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise SettingsError(f"That would take {path} over {MAX_BYTES // 1024} KiB, the limit for a config.")
    target = path.resolve()  # So that a link into a dotfiles folder stays a link.
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise SettingsError(f"{target} is read-only. Make it writable, or change it where it comes from.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if target.exists():
                shutil.copymode(target, name)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise SettingsError(f"Can't save {path}: {error.strerror}. The file is as it was.") from error
