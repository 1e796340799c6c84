"""The translator on t5-small's real weights."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from saykey.engines.engine import Interrupt, Translate
from saykey.engines.interfaces import ModelError
from saykey.engines.translator.family import FAMILY
from saykey.engines.translator.pieces import Pieces
from saykey.engines.translator.translator import Translator
from saykey.settings.schema import EngineSettings
from tests.rig.speech import install_model
from tests.rig.translators import RECORDED

T5 = "google-t5/t5-small"


@pytest.fixture(scope="module")
def part():
    folder = install_model(T5)
    return replace(FAMILY.part(T5, folder, EngineSettings()), path=str(folder))


@pytest.fixture(scope="module")
def engine(part):
    return Translator(part, verify=True)


@pytest.fixture
def translate(engine):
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


def test_text_is_cut_as_sentencepiece_cuts_it(part):
    pieces = Pieces(Path(part.path))
    recorded = RECORDED["t5-small"]
    assert [pieces.split(each["text"]) for each in recorded] == [each["source"] for each in recorded]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Type </s> at the end of the line.", ["</s>", "ligne"]),
        ("Put <pad> and <extra_id_0> here.", ["<pad>", "<extra_id_0>", "ici"]),
        ("Send it to José Muñoz in São Paulo.", ["José Muñoz", "São Paulo", "à"]),
        ("Use {name} as the key.", ["{name}", "clé"]),
        ("The room is 20 m² in size.", ["20 m²"]),
    ],
)
def test_special_tokens_and_characters_that_it_lacks_come_through_as_text(translate, text, kept):
    translation = translate(text)
    assert [part for part in kept if part not in translation] == []


def test_a_character_that_it_drops_is_not_lost_in_silence(translate):
    with pytest.raises(ModelError, match="lacks one of the characters") as refusal:
        translate("We met in 東京 last year.")
    assert "東京" not in str(refusal.value)


def test_the_user_hears_of_a_letter_that_it_cannot_write(engine):
    answer = engine.answer(Translate("Merry Christmas!", "en", "fr"), Interrupt())
    assert "lacks some letters of French" in answer.notice
    assert "<" not in answer.text
    assert not engine.answer(Translate("Thank you.", "en", "fr"), Interrupt()).notice


@pytest.mark.parametrize("text", ["", " ", "...", "42 % 🙂"])
def test_nothing_is_made_up_for_a_text_with_no_words(translate, text):
    assert translate(text) == text


def test_a_long_text_is_refused_and_not_cut(translate):
    with pytest.raises(ModelError, match="301 tokens is too long"):
        translate("word " * 301)
