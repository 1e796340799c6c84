import pytest

from saykey.models.choice import ModelPlan, thread_count
from saykey.resources.hardware import Gpu, Hardware
from saykey.settings.schema import EngineSettings, LimitSettings, Settings

NO_LIMITS = LimitSettings()


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    for variable in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))


def plan(hardware, limits=NO_LIMITS, device="auto", **settings):
    return ModelPlan(Settings(limits=limits, engine=EngineSettings(device=device), **settings), hardware)


def machine(cores=4, ram=16_000, vram=0, capability=8.6):
    return Hardware("cpu", cores, cores, ram, (Gpu("gpu", vram, False, capability),) if vram else ())


@pytest.mark.parametrize(
    ("hardware", "limits", "device", "expected"),
    [
        (machine(cores=2), NO_LIMITS, "auto", "cpu small"),
        (machine(cores=64), NO_LIMITS, "auto", "cpu small"),
        (machine(cores=1), NO_LIMITS, "auto", "cpu base"),
        (machine(ram=512), NO_LIMITS, "auto", "cpu base"),
        (machine(ram=128), NO_LIMITS, "auto", "cpu tiny"),
        (machine(), LimitSettings(ram_mb=300), "auto", "cpu tiny"),
        (machine(), NO_LIMITS, "cuda", "cpu small"),
        (machine(vram=8192), NO_LIMITS, "auto", "maximum quality"),
        (machine(vram=8192), NO_LIMITS, "cpu", "cpu small"),
        (machine(vram=2500), NO_LIMITS, "auto", "balanced"),
        (machine(vram=1024), NO_LIMITS, "auto", "light"),
        (machine(vram=256), NO_LIMITS, "auto", "cpu small"),
    ],
)
def test_the_first_download_suits_the_machine(hardware, limits, device, expected):
    assert plan(hardware, limits, device).choice()[0].name == expected


def test_a_ram_limit_narrows_the_profiles_most_accurate_first():
    profiles = plan(machine(), LimitSettings(ram_mb=1000)).fitting
    assert [profile.model for profile in profiles] == ["small", "base", "tiny"]


def test_an_old_gpu_is_never_asked_for_float16():
    profiles = plan(machine(vram=8192, capability=6.1), device="cuda").fitting
    assert [(p.name, p.compute_type) for p in profiles] == [("balanced", "auto"), ("light", "auto")]


@pytest.mark.parametrize(
    ("model", "vram", "expected"),
    [
        ("openai/whisper-small", 8192, ("small", "cuda", 3)),
        ("large-v3", 2048, ("large-v3", "cpu", 1)),
        ("someone/whisper-large-v3-turbo-de", 8192, ("someone/whisper-large-v3-turbo-de", "cuda", 5)),
        ("someone/other", 0, ("someone/other", "cpu", 1)),
    ],
)
def test_any_named_model_gets_a_profile(model, vram, expected):
    profile, _ = plan(machine(vram=vram), model=model).choice()
    assert (profile.model, profile.device, profile.beam_size) == expected


def test_a_named_model_is_kept_even_when_it_does_not_fit():
    profile, _ = plan(machine(ram=1000), model="large-v3").choice()
    assert profile.model == "large-v3"
    assert not plan(machine(ram=1000)).fits(profile)


@pytest.mark.parametrize(("cores", "limit", "expected"), [(4, 0, 4), (4, 2, 2), (4, 16, 4), (64, 0, 8)])
def test_a_thread_limit_only_narrows(cores, limit, expected):
    assert thread_count(machine(cores), LimitSettings(threads=limit)) == expected
