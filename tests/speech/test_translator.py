"""The translator on t5-small's real weights."""

import pytest
from msgspec.structs import replace

from saykey.engines.engine import Interrupt, Translate
from saykey.engines.interfaces import ModelError
from saykey.engines.translator.family import FAMILY
from saykey.engines.translator.translator import Translator
from saykey.settings.schema import EngineSettings
from tests.rig.speech import install_model

T5 = "google-t5/t5-small"


@pytest.fixture(scope="module")
def part():
    folder = install_model(T5)
    return replace(FAMILY.part(T5, folder, EngineSettings()), path=str(folder))


@pytest.fixture(scope="module")
def translate(part):
    engine = Translator(part, verify=True)
    return lambda text, to="fr", source="en": engine.answer(Translate(text, source, to), Interrupt()).text


@pytest.mark.parametrize(
    ("to", "expected"),
    [("de", "Das Haus ist wunderbar."), ("fr", "La maison est merveilleuse."), ("ro", "Casa este minunată.")],
)
def test_it_translates_into_each_of_its_languages(translate, to, expected):
    assert translate("The house is wonderful.", to) == expected


def test_it_says_which_languages_it_knows_and_refuses_others(part, translate):
    assert (part.abilities.languages, part.abilities.targets) == ({"en"}, {"de", "fr", "ro"})
    with pytest.raises(ModelError, match="can't translate English into Spanish"):
        translate("Hello.", "es")
    with pytest.raises(ModelError, match="can't translate French into German"):
        translate("Bonjour.", "de", source="fr")
