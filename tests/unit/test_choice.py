import subprocess
import sys
from dataclasses import replace

import pytest

from saykey.engines.cuda import GpuProblem
from saykey.engines.interfaces import ModelError
from saykey.engines.manifest import verify_model
from saykey.models.choice import ModelPlan, thread_count
from saykey.models.store import store_path
from saykey.resources.hardware import Gpu, Hardware
from saykey.settings.schema import EngineSettings, LimitSettings, Settings
from saykey.transcription.options import StreamOptions
from tests.rig.shapes import install
from tests.rig.speech import SAYKEY, install_model

NO_LIMITS = LimitSettings()
pytestmark = pytest.mark.usefixtures("empty_store")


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
    profiles = plan(machine(), LimitSettings(ram_mb=900)).fitting
    assert [profile.model for profile in profiles] == ["small", "base", "tiny"]


@pytest.fixture
def parakeet_and_base(empty_store, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    install("base", width=512)
    store_path("parakeet").symlink_to(install_model("parakeet"))


@pytest.mark.usefixtures("parakeet_and_base")
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "parakeet"),
        ({"language": ("uk", "pt")}, "parakeet"),
        ({"language": ("en", "ja")}, "base"),
        ({"task": "translate"}, "base"),
        ({"limits": LimitSettings(ram_mb=900)}, "base"),
    ],
)
def test_auto_takes_parakeet_where_it_fits_and_knows_the_users_languages(settings, expected):
    assert plan(machine(), **settings).choice()[0].model == expected


@pytest.mark.usefixtures("parakeet_and_base")
@pytest.mark.parametrize(("device", "expected"), [("auto", "parakeet"), ("cuda", "large-v3-turbo")])
def test_beside_a_gpu_auto_takes_parakeet_unless_the_gpu_is_asked_for(device, expected):
    assert plan(machine(vram=8192), device=device).choice()[0].model == expected


@pytest.mark.usefixtures("parakeet_and_base")
def test_auto_takes_whisper_in_a_locale_whose_language_parakeet_lacks(monkeypatch):
    monkeypatch.delenv("LANGUAGE", raising=False)
    monkeypatch.setenv("LC_ALL", "tr_TR.UTF-8")
    assert plan(machine()).choice()[0].model == "base"


@pytest.mark.usefixtures("parakeet_and_base")
def test_for_one_dictation_auto_turns_to_whisper_and_a_named_parakeet_says_why_it_cannot():
    def options(**settings):
        return StreamOptions.of(part_of("parakeet"), Settings(**settings), plan(machine()).helpers())

    assert (options().model.name, options().helper.name) == ("parakeet", "base")
    assert options(language="ja").model.name == options(task="translate").model.name == "base"
    assert options(limits=LimitSettings(ram_mb=1000)).helper is None
    with pytest.raises(ModelError, match="does not know Japanese"):
        options(model="parakeet", language="ja")


BROKEN = GpuProblem("it is broken", "mend it")
UNUSABLE = replace(machine(), unusable_gpu=(Gpu("gpu", 8192), BROKEN))


def install_turbo():
    install("large-v3-turbo", 51866, 1280, 32, 4)


@pytest.mark.parametrize(
    ("hardware", "device", "failure", "expected"),
    [
        (machine(vram=8192), "auto", None, "maximum quality"),
        (machine(vram=8192), "auto", BROKEN, "cpu small"),
        (machine(vram=8192), "cuda", BROKEN, "cpu small"),
        (machine(vram=8192), "cpu", None, "cpu small"),
        (machine(vram=1024), "auto", None, "light"),
        (UNUSABLE, "auto", None, "cpu small"),
        # Here it can only have been fetched on purpose.
        (machine(), "auto", None, "cpu large-v3-turbo"),
    ],
)
def test_auto_does_not_leave_the_gpus_model_on_the_cpu(hardware, device, failure, expected):
    install_turbo()
    chosen = ModelPlan(Settings(engine=EngineSettings(device=device)), hardware, failure)
    assert (chosen.choice()[0].name, chosen.stand_in().model) == (expected, "large-v3-turbo")


def test_the_gpus_model_stays_on_the_cpu_if_it_is_named_or_fast_enough_there():
    install_turbo()
    profile, reason = (named := plan(UNUSABLE, model="large-v3-turbo")).choice()
    assert (profile.name, named.cpu_fallback()) == ("cpu large-v3-turbo", None)
    assert "it is broken" in reason and "mend it" in reason
    named.speeds.record(profile, named.budget_s)
    assert plan(UNUSABLE).choice()[0] == profile


def test_the_cpus_model_is_not_fetched_again_once_it_was_removed():
    install_turbo()
    install("small", width=768)
    subprocess.run([SAYKEY, "models", "remove", "small"], check=True)
    assert (plan(UNUSABLE).cpu_fallback(), plan(UNUSABLE).choice()[0].model) == (None, "large-v3-turbo")


def test_distil_large_knows_only_english_unlike_another_model_of_its_shape():
    for name in ("distil-large-v2", "distil-large-v3", "distil-large-v3.5", "someone/distil-large-v3-fr"):
        install(name, 51866, 1280, 32, 2)
    for name in ("distil-large-v2", "distil-whisper/distil-large-v3", "distil-large-v3.5"):
        with pytest.raises(ModelError, match="does not know French"):
            StreamOptions.of(part_of(name), Settings(model=name, language="fr"))
    assert StreamOptions.of(part_of("someone/distil-large-v3-fr"), Settings(language="fr")).languages == (
        "fr",
    )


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


def part_of(name):
    named = plan(machine(), model=name)
    return named.part(named.choice()[0])


@pytest.mark.parametrize(
    ("name", "shape", "languages", "translation", "memory_mb"),
    [
        ("someone/large-turbo.en", (51865, 384, 4, 4), 99, True, 250),
        ("someone/tiny", (51864, 768, 12, 12), 1, False, 600),
        ("someone/tiny", (51864, 1024, 24, 2), 1, False, 1500),
        ("someone/tiny", (51865, 1280, 32, 2), 99, False, 1700),
        ("someone/tiny", (51866, 1280, 32, 4), 100, False, 1700),
        ("someone/tiny", (51866, 1280, 32, 32), 100, True, 2900),
    ],
)
def test_abilities_and_memory_come_from_the_files_whatever_the_name(
    name, shape, languages, translation, memory_mb
):
    install(name, *shape)
    part = part_of(name)
    can = part.abilities
    assert (len(can.languages), can.translation, part.memory_mb) == (languages, translation, memory_mb)
    assert ("en" in can.languages, "yue" in can.languages) == (True, languages == 100)


def test_a_real_model_in_a_folder_is_read_without_a_model_library():
    script = (
        "import sys; from pathlib import Path; from saykey.engines.registry import DEFAULT_FAMILY as family;"
        "print(family.profiles_for('mine', Path(sys.argv[1]))[-1].memory_mb, *sys.modules)"
    )
    memory_mb, *modules = subprocess.check_output(
        [sys.executable, "-c", script, install_model("base")], text=True
    ).split()
    assert (memory_mb, {"numpy", "ctranslate2", "_hashlib"} & set(modules)) == ("350", set())


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:200], lambda data: data[:22] + b"\xff" * 4 + bytes(10**6)]
)
def test_a_damaged_model_is_refused_nothing_so_that_the_worker_can_say_why(damage):
    weights = install("tiny.en", tokens=51864) / "model.bin"
    assert not part_of("tiny.en").abilities.translation
    weights.write_bytes(damage(weights.read_bytes()))
    part = part_of("tiny.en")
    assert (part.abilities.translation, "fr" in part.abilities.languages) == (True, True)
    with pytest.raises(ModelError, match="damaged"):
        verify_model(weights.parent, quick=True)


def test_the_best_installed_model_stands_in_for_one_that_is_missing():
    def stand_in(**settings):
        profile = plan(machine(), LimitSettings(ram_mb=1000), model="medium", **settings).stand_in()
        return profile and profile.model

    assert stand_in() is None
    install("large-v3", width=1280)
    install("medium.en", tokens=51864, width=1024)
    assert stand_in(language="en") == "medium.en"
    install("someone/mine", width=768)
    assert stand_in(language="en") == "someone/mine"
    install("base.en", tokens=51864, width=512)
    assert (stand_in(language="en"), stand_in(language="fr")) == ("base.en", "someone/mine")
    install("tiny")
    assert stand_in() == "tiny"
