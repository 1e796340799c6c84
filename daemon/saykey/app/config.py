"""Loading and saving the settings, with the models' names that `settings` does not know. Light to import."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from saykey.models.names import parse_model
from saykey.settings import loading, saving

if TYPE_CHECKING:
    from saykey.settings.live import LiveConfig

load_settings = partial(loading.load_settings, parse_model=parse_model)
save_setting = partial(saving.save_setting, parse_model=parse_model)


def live_config(path: Path | None, flags: Mapping[str, object]) -> "LiveConfig":
    from saykey.settings.live import LiveConfig  # Late, as it imports asyncio.

    return LiveConfig(path, flags, parse_model)
