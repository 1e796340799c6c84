import gzip
from importlib.resources import files

import pytest

from saykey.text.dictionary import is_common_word
from saykey.text.words import look_up


@pytest.mark.parametrize(
    ("language", "words"),
    [
        (
            "en",
            "Small Next Rather Walked Thanks Don't Won’t It's We'll Let's A Cannot Follow-up Refactoring",
        ),
        ("fr", "Pouvez Pouvez-vous L'hôtel J’ai Qu'il Aujourd'hui À Merci Cependant Peut-être Être Veuillez"),
        ("es", "Mañana Además Del Y Él Gracias Podemos Enviarlo Hola"),
        ("de", "Schnell Gehen Über Danke Bitte Außerdem Geht's Ich Morgen"),
    ],
)
def test_an_ordinary_word_is_common(language, words):
    assert [word for word in words.split() if not is_common_word(word, language)] == []


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", "Sarah Mark Mark's London Thursday March English I I'm I’ll Kathryn Kelly Alfred Beijing"),
        ("en", "Ms IT US O'Brien McCoy Google B Zorblax 3 -"),
        ("fr", "Paris Pierre Marie Jean-Luc Saint-Denis France André Martinez Lyon Sophie"),
        ("fr", "Vincent Laura Florence Bordeaux Clément"),
        ("es", "Juan María Madrid España Pilar Mercedes Fernando Federico"),
        ("de", "Haus Sie Ihnen Ihre Montag Berlin Frage Leben Tisch König Ludwig Online-Shop"),
        ("it", "Domani The"),
    ],
)
def test_a_word_that_always_has_a_capital_is_not(language, words):
    assert [word for word in (*words.split(), "") if is_common_word(word, language)] == []


@pytest.mark.parametrize("name", ["en", "fr", "es", "de", "american", "british", "canadian"])
def test_a_list_is_searched_from_its_first_line_to_its_last(name):
    lines = (
        gzip.decompress((files("saykey.text.words") / f"{name}.txt.gz").read_bytes()).decode().splitlines()
    )
    for line in (*lines[::50], lines[-1]):
        word, _, rest = line.partition(" ")
        assert look_up(name, word) == rest
        assert look_up(name, f"{word}0") is None
    assert look_up(name, "語") is None
