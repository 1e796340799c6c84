"""The denoiser among the installed models."""

from msgspec.structs import replace

from saykey.engines.interfaces import ModelError, Part
from saykey.engines.registry import DENOISER_MODEL, FAMILIES
from saykey.models.store import find_model, installed_models, store_path
from saykey.settings.schema import EngineSettings


def installed_denoiser() -> Part:
    """From the hub or from any folder, as the weights are the same. Raises ModelError if there is none."""
    names = [DENOISER_MODEL] if find_model(DENOISER_MODEL) else [*installed_models("denoiser")]
    if not names:
        raise ModelError(f"The denoiser is not installed. Run `saykey models download {DENOISER_MODEL}`.")
    folder = store_path(names[0])
    return replace(FAMILIES[DENOISER_MODEL].part(names[0], folder, EngineSettings()), path=str(folder))
