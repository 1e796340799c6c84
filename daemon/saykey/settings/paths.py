"""Where Saykey keeps its files. The XDG variables are honoured on every system."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs


def config_file() -> Path:
    return _folder("XDG_CONFIG_HOME", platformdirs.user_config_path) / "config.toml"


def data_dir() -> Path:
    return _folder("XDG_DATA_HOME", platformdirs.user_data_path)


def cache_dir() -> Path:
    return _folder("XDG_CACHE_HOME", platformdirs.user_cache_path)


def _folder(variable: str, usual: Callable[..., Path]) -> Path:
    base = Path(os.environ.get(variable, ""))
    return base / "saykey" if base.is_absolute() else usual("saykey", appauthor=False)
