"""A value never changes, and no word is lost. Numbers are said by num2words, which the rules don't use."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from num2words import num2words

from saykey.text import spoken
from tests.rig.writing import dictated

quick = settings(max_examples=250, deadline=None, database=None)
# The sentence, the point, the unit, the currency and its cents; then the region's decimal and group signs.
LANGUAGES = {
    "en": ("Give {} today.", "point", "milligrams", "{} dollars and {} cents", ".", ","),
    "fr": ("Donnez {} ce soir.", "virgule", "milligrammes", "{} euros et {} centimes", ",", " "),
    "es": ("Tome {} hoy.", "coma", "miligramos", "{} euros con {} céntimos", ",", "."),
    "es-MX": ("Tome {} hoy.", "punto", "miligramos", "{} euros con {} céntimos", ".", ","),
    "de": ("Gib {} heute.", "Komma", "Milligramm", "{} Euro und {} Cent", ",", "."),
    "de-CH": ("Gib {} heute.", "Komma", "Milligramm", "{} Euro und {} Cent", ".", "’"),
}
every_language = pytest.mark.parametrize("tag", LANGUAGES)
numbers = st.one_of(*(st.integers(0, 10**digits) for digits in (1, 2, 3, 4, 6, 9)))
round_numbers = st.builds(lambda number, zeros: number * 10**zeros, st.integers(1, 999), st.integers(0, 6))
digits = st.text("0123456789", min_size=1, max_size=3)


def say(number, tag, hyphens=True):
    words = num2words(number, lang=tag[:2]).replace("einstausend", "eintausend")
    return words if hyphens else words.replace("-", " ").replace(",", "")


def say_digits(text, tag):
    return " ".join(say(int(each), tag) for each in text)


def value_in(text, tag):
    *_, decimal, group = LANGUAGES[tag]
    [(amount, scale)] = re.findall(r"(\d(?:[\d.,’ ]*\d)?)( [Mm]ill\w+| billion)?", text)
    factor = 10**9 if re.search("illiard|billion", scale) else 10**6 if scale else 1
    return Decimal(amount.replace(group, "").replace(decimal, ".")) * factor


@every_language
@seed(1)
@quick
@given(number=numbers | round_numbers, hyphens=st.booleans())
def test_a_number_is_its_value_or_its_words(tag, number, hyphens):
    heard = LANGUAGES[tag][0].format(say(number, tag, hyphens))
    written = dictated(heard, tag)
    is_round = len(str(number).rstrip("0")) == 1
    if written.replace("ss", "ß") != heard.replace("ss", "ß") or (number >= 10 and not is_round):
        assert value_in(written, tag) == number, heard


@every_language
@seed(2)
@quick
@given(whole=st.integers(0, 2000), fraction=st.just("") | digits, at_once=st.booleans(), bare=st.booleans())
def test_a_dose_is_its_value(tag, whole, fraction, at_once, bare):
    sentence, point, unit, *_ = LANGUAGES[tag]
    zeros, rest = re.fullmatch("(0*)(.*)", fraction).groups()
    is_at_once = at_once and rest and (tag != "en" or len(rest) < 3)
    after = f"{say_digits(zeros, tag)} {say(int(rest), tag)}" if is_at_once else say_digits(fraction, tag)
    before = "" if bare and fraction and not whole and tag == "en" else say(whole, tag)
    said = f"{before} {point} {after}" if fraction else before
    written = dictated(heard := " ".join(sentence.format(f"{said} {unit}").split()), tag)
    assert value_in(written, tag) == Decimal(f"{whole}.{fraction or 0}") and " mg " in written, heard
    assert not re.search(r"(?<!\d)[.,]\d", written)


@every_language
@seed(3)
@quick
@given(whole=st.integers(2, 999_999), cents=st.integers(2, 99), hyphens=st.booleans())
def test_an_amount_is_its_value(tag, whole, cents, hyphens):
    sentence, _, _, money, *_ = LANGUAGES[tag]
    heard = sentence.format(money.format(say(whole, tag, hyphens), say(cents, tag, hyphens)))
    assert value_in(dictated(heard, tag), tag) == whole + Decimal(cents) / 100, heard


@every_language
@seed(4)
@quick
@given(text=st.text("0123456789", min_size=4, max_size=12))
def test_no_digit_of_a_string_is_lost_or_added(tag, text):
    heard = f"{'Código' if 'es' in tag else 'Code'} {say_digits(text, tag)}."
    assert re.sub(r"\D", "", dictated(heard, tag)) == text, heard


@seed(5)
@quick
@given(number=st.integers(11, 99_999), cut=st.integers(1, 8))
def test_a_pause_inside_a_dose_changes_nothing(number, cut):
    words = f"Give {say(number, 'en', False)} point five milligrams.".split()
    cut = min(cut, len(words) - 1)
    heard = f"{' '.join(words[:cut])}. |+ {' '.join(words[cut:]).capitalize()}"
    assert value_in(dictated(heard), "en") == number + Decimal("0.5"), heard


@pytest.mark.parametrize("language", ["en", "fr", "es", "de"])
@seed(6)
@quick
@given(data=st.data())
def test_any_jumble_of_the_rules_own_words_is_written_without_an_error(language, data):
    known = re.findall(r"[^\W\d_][\w']*", (Path(spoken.__file__).parent / f"{language}.toml").read_text())
    commands = re.findall(
        r'^"([^"|]+)', (Path(spoken.__file__).parent / f"{language}.toml").read_text(), re.M
    )
    counted = [say(number, language) for number in (0, 1, 2, 5, 12, 20, 30, 100, 1000)]
    odd = ["|", "|+", "~", "5", "0.5", "$4", "1,000", "3.30", "…", '"', "A", "K", "-", "é.9", "你好", "²"]
    word = st.one_of(*map(st.sampled_from, (known, commands, counted, odd)))
    marks = st.sampled_from(["", "", "", "", ",", ".", "?"])
    heard = " ".join(data.draw(st.lists(st.tuples(word, marks).map("".join), min_size=1, max_size=12)))
    assert dictated(heard, language).replace("\n", "").isprintable()
