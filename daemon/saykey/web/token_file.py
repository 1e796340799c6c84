"""The private file with a fixed token, for programs that are set up once."""

import os
import re
import secrets
import stat
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

from saykey.errors import SaykeyError
from saykey.settings.paths import config_file

SHORTEST, LONGEST = 20, 512
_FEWEST_DIFFERENT = 6
_FOR_OTHERS = 0o077
# By this, a token of Saykey's is told from another service's key.
_PREFIX = "saykey_"
_OWN = re.compile(rf"{_PREFIX}[\w-]{{32}}\s*".encode())


def usual_file() -> Path:
    return config_file().with_name("token.txt")


def read_token(given: Path | None) -> str | None:
    """None if no file was named, and the usual one is not there."""
    path = given or usual_file()
    renew = f"Run `saykey web --new-token{f' --token-file {given}' if given else ''}` for a new one."
    try:
        with path.open("rb") as file:
            mode, data = os.fstat(file.fileno()).st_mode, file.read(8 * LONGEST)
        exposure = _exposure(path, mode)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not given:
            return None
        raise SaykeyError(f"Can't read the token in {path}: {error.strerror}. {renew}") from None
    if exposure:
        raise SaykeyError(f"Other users may be able to read or change the token in {path}. {exposure}")
    # A token is ASCII, so this undoes UTF-16 and any byte-order mark. cmd's `echo` keeps quotes.
    token = data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").strip().strip(b"\"'")
    if not re.fullmatch(b"[!-~]{0,%d}" % LONGEST, token):
        raise SaykeyError(
            f"{path} must hold only the token: one word of ASCII, {LONGEST} characters at most. {renew}"
        )
    if len(token) < SHORTEST or len(set(token)) < _FEWEST_DIFFERENT:
        raise SaykeyError(
            f"The token in {path} is {'too easy to guess' if token else 'empty'}. "
            f"It needs {SHORTEST} random characters or more. {renew}"
        )
    return token.decode()


def write_new_token(path: Path) -> str:
    token = _PREFIX + secrets.token_urlsafe(24)
    try:
        # A mistyped name must not cost the user some other file.
        if os.path.lexists(path) and path != usual_file() and not _holds_own_token(path):
            raise SaykeyError(
                f"{path} is not a token file that Saykey wrote. Delete it, or name another file."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        # A new file, which is private from its first byte.
        with NamedTemporaryFile("w", encoding="ascii", dir=path.parent, delete=False) as file:
            file.write(f"{token}\n")
        Path(file.name).replace(path)
    except OSError as error:
        raise SaykeyError(f"Can't write {path}: {error.strerror}. Name another with --token-file.") from None
    return token


def _holds_own_token(path: Path) -> bool:
    found = path.lstat()
    return stat.S_ISREG(found.st_mode) and found.st_size < LONGEST and bool(_OWN.fullmatch(path.read_bytes()))


def _exposure(path: Path, mode: int) -> str:
    """The way out, if the file is not private."""
    if not mode & _FOR_OTHERS:
        return ""
    with TemporaryFile() as private:
        if not os.fstat(private.fileno()).st_mode & _FOR_OTHERS:
            return f"Run `chmod 600 {path}`."
    # On Windows every file has such a mode. There, a user's profile is closed to others.
    return "" if path.resolve().is_relative_to(Path.home().resolve()) else f"Move it into {Path.home()}."
