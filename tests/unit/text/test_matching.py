import gc
import sys
import tracemalloc

import pytest
from msgspec.structs import replace

from saykey.settings.schema import Settings, SpokenWords, TextSettings
from saykey.text.draft import draft_of
from saykey.text.matching import Replacements
from saykey.text.reading import Reader


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("pie test", "PIE-test, pie  - test, pie tests, pietest", "X, X, pie tests, pietest"),
        ("pie-test", "pie-test, pie test", "X, pie test"),
        ("don", "Don, don't, Don’s, Madonna", "X, don't, X’s, Madonna"),
        ("l'an", "L’an", "X"),
        ("C++", "c++17, abc++", "X17, abc++"),
        ("-", "a-b", "aXb"),
        ("istanbul", "İstanbul, ıstanbul", "X, X"),
        ("οδος", "ΟΔΟΣ", "X"),
        ("東京", "私は東京に", "私はXに"),
        (" ", "a b", "a b"),
    ],
)
def test_a_phrase_matches_whole_words_in_any_case(phrase, text, expected):
    assert Replacements({phrase: "X"}).substitute(text) == expected


def test_the_longest_wins_then_the_first_and_nothing_is_replaced_twice():
    phrases = Replacements({"new": "old", "New York": "NYC", "new york": "no", "old": "no"})
    assert phrases.substitute("new york is new") == "NYC is old"


def test_changed_settings_are_not_answered_from_the_old_index():
    settings = Settings(text=TextSettings(replacements={"a": "b"}))
    assert Reader("en", settings).transcript("a").text == "b"
    changed = Settings(text=replace(settings.text, replacements={"a": "c"}))
    assert Reader("en", changed).transcript("a").text == "c"


def work_of_a_phrase(entries):
    """The lines run and the most bytes held, once a first phrase has had the lists indexed."""

    def many(kind):
        return tuple(f"the {kind} {number:05}" for number in range(entries))

    text = TextSettings(
        vocabulary=tuple(f"Name{number}" for number in range(entries)),
        spoken_punctuation=True,
        remove_fillers=True,
        replacements={heard: f"Written{heard[-5:]}" for heard in many("item")},
    )
    spoken = SpokenWords(*map(many, ("line", "gap", "slip", "noise")), dict.fromkeys(many("mark"), "!"))
    settings, lines = Settings(text=text, spoken={"en": spoken}), 0

    def dictate():
        return draft_of(
            [Reader("en", settings).dictation("Send the noise 00001 the item 00007 the mark 00002")]
        ).text

    def count(*_):
        nonlocal lines
        lines += 1
        return count

    assert dictate() == "Send Written00007!"
    gc.collect()  # or the finalizers of earlier tests' garbage would be counted
    tracemalloc.start()
    sys.settrace(count)
    try:
        dictate()
        return lines, tracemalloc.get_traced_memory()[1]
    finally:
        sys.settrace(None)
        tracemalloc.stop()


def test_a_phrase_takes_no_more_work_with_ten_thousand_entries_in_every_list():
    (few_lines, few_bytes), (lines, max_bytes) = work_of_a_phrase(10), work_of_a_phrase(10_000)
    assert lines == few_lines
    assert max_bytes < few_bytes + 10_000


def test_only_the_phrases_in_a_text_are_compiled():
    patterns = []
    phrases = Replacements({f"the item {number:05}": "" for number in range(10_000)})
    phrases.substitute("the item 00007", write=lambda meaning, found: patterns.append(found.re) or meaning)
    assert [pattern.groups for pattern in patterns] == [1]
