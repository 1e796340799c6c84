"""Which model runs where, and how."""

from dataclasses import dataclass, replace
from typing import Literal

from saykey.models.names import canonical_name
from saykey.resources.hardware import Hardware
from saykey.settings.schema import LimitSettings

DeviceChoice = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Profile:
    name: str
    model: str
    device: Literal["cpu", "cuda"]
    compute_type: str
    beam_size: int
    # At its peak, on its device.
    memory_mb: int


# The most accurate first.
PROFILES = (
    Profile("maximum quality", "large-v3-turbo", "cuda", "float16", 5, 2700),
    Profile("balanced", "large-v3-turbo", "cuda", "int8_float16", 1, 1900),
    Profile("cpu large-v3", "large-v3", "cpu", "int8", 1, 2900),
    Profile("cpu large-v3-turbo", "large-v3-turbo", "cpu", "int8", 1, 1700),
    Profile("cpu medium", "medium", "cpu", "int8", 1, 1500),
    Profile("light", "small", "cuda", "int8_float16", 3, 600),
    Profile("cpu small", "small", "cpu", "int8", 1, 600),
    Profile("cpu base", "base", "cpu", "int8", 1, 350),
    Profile("cpu tiny", "tiny", "cpu", "int8", 1, 250),
)
_ON_CPU = {profile.model: profile for profile in PROFILES if profile.device == "cpu"}

# The rest is left to the desktop.
_RAM_SHARE = 0.75
_VRAM_SHARE = 0.9
# One phrase has too little work to share among more.
_MAX_THREADS = 8
_FLOAT16_CAPABILITY = 7.0


def thread_count(hardware: Hardware, limits: LimitSettings) -> int:
    return min(hardware.physical_cores, _MAX_THREADS, limits.threads or _MAX_THREADS)


def fits(profile: Profile, hardware: Hardware, limits: LimitSettings) -> bool:
    # A model for the GPU also passes through RAM, when it loads and when it sleeps.
    budget = min(hardware.ram_mb * _RAM_SHARE, limits.ram_mb or hardware.ram_mb)
    if profile.device == "cuda":
        budget = min(budget, hardware.gpus[0].memory_mb * _VRAM_SHARE) if hardware.gpus else 0
    return profile.memory_mb <= budget


def fitting_profiles(hardware: Hardware, limits: LimitSettings, device: DeviceChoice) -> list[Profile]:
    """The most accurate first, and never none: the CPU stands in for a GPU, and tiny is the last resort."""
    fitting = _usable(PROFILES, hardware, limits, device)
    on_gpu = [profile for profile in fitting if profile.device == "cuda"]
    return (on_gpu if device == "cuda" else []) or fitting or [PROFILES[-1]]


def first_download(hardware: Hardware, limits: LimitSettings, device: DeviceChoice) -> Profile:
    """A safe choice before anything has been measured."""
    fitting = fitting_profiles(hardware, limits, device)
    ceiling = _ON_CPU["small" if min(hardware.cores, limits.threads or hardware.cores) > 1 else "base"]
    return next(p for p in fitting if p.device == "cuda" or p.memory_mb <= ceiling.memory_mb)


def profile_for(model: str, hardware: Hardware, limits: LimitSettings, device: DeviceChoice) -> Profile:
    """The best way to run the model that the user named. If none `fits`, it is the CPU's."""
    model = canonical_name(model)
    like = _ON_CPU[_size_like(model)]
    on_gpu = [profile for profile in PROFILES if profile.device == "cuda" and profile.model == like.model]
    on_gpu = on_gpu or [Profile(f"gpu {like.model}", model, "cuda", "int8_float16", 3, like.memory_mb + 200)]
    best = next(iter(_usable(tuple(on_gpu), hardware, limits, device)), like)
    return replace(best, model=model, name=best.name if model == like.model else f"custom {best.device}")


def _usable(
    profiles: tuple[Profile, ...], hardware: Hardware, limits: LimitSettings, device: DeviceChoice
) -> list[Profile]:
    usable = [p for p in profiles if fits(p, hardware, limits) and (p.device == "cpu" or device != "cpu")]
    capability = hardware.gpus[0].compute_capability if hardware.gpus else None
    if capability is None or capability >= _FLOAT16_CAPABILITY:
        return usable
    # CTranslate2 refuses float16 on older GPUs. "auto" is the fastest type that they have.
    return [
        replace(profile, compute_type="auto") if profile.device == "cuda" else profile
        for profile in usable
        if profile.compute_type != "float16"
    ]


def _size_like(model: str) -> str:
    """Fine-tunes are usually named after their base. One that isn't is taken to be medium."""
    name = model.lower().replace("\\", "/").rpartition("/")[2]
    if "turbo" in name or ("distil" in name and "large" in name):
        return "large-v3-turbo"
    if "large" in name:
        return "large-v3"
    return next((size for size in _ON_CPU if size in name), "medium")
