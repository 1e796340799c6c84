"""The denoiser among the installed models."""

from msgspec.structs import replace

from saykey.engines.interfaces import ModelError, Part
from saykey.engines.registry import DENOISER_MODEL, FAMILIES
from saykey.models.store import find_model, installed_models, store_path
from saykey.settings.schema import EngineSettings


def denoiser_name() -> str:
    """One from any folder does for the hub's, as the weights are the same."""
    return (
        DENOISER_MODEL
        if find_model(DENOISER_MODEL)
        else next(iter(installed_models("denoiser")), DENOISER_MODEL)
    )


def installed_denoiser() -> Part:
    """Raises ModelError if there is none."""
    if not (folder := store_path(name := denoiser_name())).is_dir():
        raise ModelError(f"The denoiser is not installed. Run `saykey models download {DENOISER_MODEL}`.")
    return replace(FAMILIES[DENOISER_MODEL].part(name, folder, EngineSettings()), path=str(folder))
