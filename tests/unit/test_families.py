"""A family is one folder and one line in the registry, and no other code knows its models."""

import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import saykey
from saykey.engines.whisper.family import FAMILY

PACKAGE = Path(saykey.__file__).parent
PRETEND_FAMILY = """
from saykey.engines.interfaces import Abilities, Part, Profile, RecogniserFamily
from saykey.settings.paths import cache_dir


class Pretend(RecogniserFamily):
    name = "pretend"
    models = {"mynah": ("birds/mynah-1",)}
    aliases = {"myna": "mynah"}
    usual = ("mynah",)
    suggested = "mynah"
    profiles = (Profile("cpu mynah", "mynah", "cpu", "int8", 1, 100),)
    model_files = ("song.loud",)

    def recognises(self, source):
        return "song.soft" in source.files

    def files_to_fetch(self, source):
        return ["song.soft"]

    def build(self, source, target, on_progress):
        (target / "song.loud").write_text((source / "song.soft").read_text().upper())

    def profiles_for(self, model, folder):
        return [Profile("cpu mynah", model, "cpu", "int8", 1, 100)]

    def part(self, model, folder, settings):
        languages = frozenset((folder / "song.loud").read_text().lower().split())
        return Part(name=model, engine="saykey.engines.pretend.singer:Singer", abilities=Abilities(languages))

    def derived_dir(self, folder):
        return cache_dir() / "songs"


FAMILY = Pretend()
"""
CHOOSE = """
from saykey.app.config import load_settings
from saykey.models.choice import ModelPlan
from saykey.resources.hardware import detect_hardware

plan = ModelPlan(load_settings(), detect_hardware())
part = plan.part(plan.choice()[0])
print(part.name, part.engine, part.memory_mb, *sorted(part.abilities.languages))
"""


@pytest.fixture
def python(hub, tmp_path):
    """Runs Python on a copy of Saykey that has the pretend family too."""
    engines = shutil.copytree(PACKAGE, tmp_path / "copy/saykey") / "engines"
    (engines / "pretend").mkdir()
    (engines / "pretend/family.py").write_text(PRETEND_FAMILY)
    registry = engines / "registry.py"
    registry.write_text(registry.read_text().replace('    "whisper",\n', '    "whisper",\n    "pretend",\n'))
    environment = hub.environment() | {"PYTHONPATH": str(tmp_path / "copy")}
    return lambda *arguments: subprocess.check_output(
        [sys.executable, *arguments], env=environment, text=True
    )


@pytest.mark.parametrize(
    ("spelling", "name", "repo", "setting"),
    [("Pretend Myna", "mynah", "birds/mynah-1", "auto"), ("someone/tune",) * 4],
)
def test_a_second_family_is_named_fetched_listed_chosen_and_removed(
    python, hub, tmp_path, spelling, name, repo, setting
):
    def models(*arguments):
        return python("-m", "saykey", "models", *arguments)

    hub.repos = {repo: {"song.soft": b"fr en", "README.md": b"unwanted"}}
    assert re.search(r"^  mynah +not installed$", models("list"), re.MULTILINE)
    assert models("download", spelling).startswith(f"{name} is ready")
    [manifest] = tmp_path.glob("saykey/models/*/saykey-manifest.json")
    written = json.loads(manifest.read_text())
    assert (written["format"], written["family"], list(written["files"])) == (1, "pretend", ["song.loud"])
    models("use", setting)
    assert re.search(rf"^\* {name} +0 MB$", models("list"), re.MULTILINE)
    assert python("-c", CHOOSE) == f"{name} saykey.engines.pretend.singer:Singer 100 en fr\n"
    (derived := tmp_path / "saykey/songs").mkdir()
    models("remove", spelling)
    assert (manifest.parent.exists(), derived.exists()) == (False, False)


# Some of Whisper's sizes are ordinary words. Those count as a whole string, in quotes, or in a list.
_WORDS = "tiny|base|small|medium|large"
_WHISPERS_OWN = re.compile(
    r"whisper|systran|turbo|distil\b|large-v\d|\.en\b"
    r"|model\.bin|vocabulary\.(json|txt|\*)|preprocessor_config"
    rf'|^({_WORDS})$|"({_WORDS})"|\b({_WORDS}), ({_WORDS})\b|(use|download) ({_WORDS})\b',
    re.IGNORECASE,
)
# The package that brings the voice detector's weights, a word that a launcher is searched by, and the name
# that OpenAI's clients send.
_NOT_THE_FAMILY = re.compile(r"faster.whisper|Keywords=.*|whisper-1")


def mentions(source):
    """In strings, imports and names. Comments may name Whisper as the reason for a rule."""
    nodes = list(ast.walk(ast.parse(source)))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    names = [value for node in nodes for _, value in ast.iter_fields(node) if value not in _WORDS.split("|")]
    searched = (_NOT_THE_FAMILY.sub("", each) for each in texts + names if isinstance(each, str))
    return {found[0] for each in searched if (found := _WHISPERS_OWN.search(each))}


def test_no_code_outside_its_folder_knows_whisper():
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    outside = [name for name in files if not name.startswith(("engines/whisper/", "engines/registry.py"))]
    found = {name: mentions(files[name].read_text()) for name in outside}
    # Translators run on CTranslate2 too, which names these files.
    found["engines/translator/files.py"] -= {"model.bin", "vocabulary.*", "vocabulary.json", "vocabulary.txt"}
    assert {name: words for name, words in found.items() if words} == {}


def test_that_search_finds_every_size_repo_and_file():
    repos = [repo for each in FAMILY.models.values() for repo in each]
    for word in (*FAMILY.models, *repos, "model.bin", 'Choose "small".', "Use tiny, base or so"):
        assert mentions(f"name = {word!r}"), word
    assert mentions("from saykey.engines.whisper.tokens import Tokens")
    assert not mentions("base = 'a small window'")
