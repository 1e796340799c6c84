"""What reaches a translator, and what is left as it is however badly the translator behaves."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saykey.engines.interfaces import ModelError
from saykey.speaking.speech import pieces_of
from saykey.text import translating
from saykey.text.sentences import split_long, split_sentences
from saykey.text.translating import LONGEST_SENTENCE
from saykey.text.verbatim import filled, sentences_with_gaps


async def translated(text, translate, source="en", own_words=()):
    async def ask(sentence):
        return translate(sentence)

    return await translating.translated(text, source, own_words, ask)


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Take [0.5 mg] at [3:30 p.m.], or [25 mcg/kg] for [3] days."),
        ("en", "It was [$1,250.50], up [12%] from [-5 °C] on March [3]rd, [2024]."),
        ("en", "Mail [jo.smith@example.org] or see [https://example.com/a?b=1], not [example.org]."),
        ("en", "Run [./setup.sh] [--force] in [~/src/app] or [C:\\Users\\jo]."),
        ("en", "Rename [get_user_name] to [getUserName] for [B12], [COVID-19] and [mp3]."),
        ("en", "Call [555-123-4567], as it is [120/80] and/or well-known, e.g. in the U.S. today."),
        ("en", "Give [.5 mg] or [5 ml], [200 IU] and [10 µg] at ([-5]) or [−3], for $[5] million."),
        ("en", "Mail [o'brien@example.com], see [https://a.org/x,y;z(1)/b] or call [06 12 34 56 78]."),
        ("en", "[Metoprolol] is what I will give [Will], as [metoprolol] works."),
        ("en", "Mail [jo@metoprolol.org], or see [metoprolol.org] and [https://a.org/Will/docs]."),
        ("en", "I have [5] grapes and [5] men."),
        ("fr", "Rendez-vous à [15 h 30], avec [1 500,50 €] et [2] m'ont dit."),
        ("de", "Am [3]. März sind es [1.500,50 €], z. B. um [14:30] Uhr."),
        ("de", "Mein [GitHub]-Konto ist nicht [my-GitHub_id]."),
        ("zh", "请在[3]点发给[jo@example.org]。"),
    ],
)
def test_what_is_left_as_it_is(language, marked):
    text = re.sub(r"[\[\]]", "", marked)
    sentences = sentences_with_gaps(text, language, ["Will", "metoprolol", "GitHub"])
    assert "".join(filled(each, [f"[{word}]" for word in kept]) for each, kept in sentences) == marked


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Lee saw J. Smith.| Was it at 3 p.m. today?| Well... maybe."),
        ("en", "Dear Tom,\n|\n|1. Milk\n|2. Eggs"),
        ("de", "Am 3. März kommt er, z. B. abends.| Gut."),
        ("zh", "你好。|再见！"),
    ],
)
def test_where_sentences_end(language, marked):
    assert "|".join(split_sentences(marked.replace("|", ""), language)) == marked


async def test_a_number_in_the_targets_notation_is_put_back_without_a_second_try():
    asked = []
    text = await translated(
        "Take 0.5 mg, 12% more.", lambda text: asked.append(text) or "Prendi 0,5mg, il 12 % in più."
    )
    assert (text, len(asked)) == ("Prendi 0.5 mg, il 12% in più.", 1)


@pytest.mark.parametrize("said", ["Sales rose in Q3 2024 by a lot.", "Take B12 500 mg daily."])
async def test_a_number_after_a_code_needs_no_second_try(said):
    asked = []
    assert (await translated(said, lambda text: asked.append(text) or text), asked) == (said, [said])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("mcg", "mg"),
        lambda text: text.replace("25", "250"),
        lambda text: text.replace("25", "2.25"),
        lambda text: text.replace("25", "1 25"),
        lambda text: text.replace("25", "-25"),
        lambda text: text.replace("25", ".25"),
        lambda text: text.replace("3:30 p.m.", "15h30"),
        lambda text: text.replace("example", "esempio"),
        lambda text: text.replace("Zed", "Zeta"),
        lambda text: re.sub(r"\S*\d\S*", "", text),
        lambda text: re.sub(r"\d+", r"\g<0> \g<0>", text),
    ],
)
async def test_no_translator_can_change_them(spoil):
    said = "Give Zed 25 mcg, mail jo@example.org and call at 3:30 p.m. today."
    text = await translated(said, lambda text: spoil(text).replace("and", "e"), own_words=["Zed"])
    assert text == said.replace("and", "e")


async def test_an_address_that_derails_the_translator_is_hidden_from_it():
    def translate(text):
        if "@" in text:
            raise ModelError("It looped.")
        return text.replace("Mail", "Scrivi a")

    assert await translated("Mail jo@example.org now.", translate) == "Scrivi a jo@example.org now."


async def test_items_and_lines_keep_their_shape_and_chinese_gains_its_spaces():
    assert await translated("To do:\n\n1. Buy milk\n- Call\n", str.upper) == "TO DO:\n\n1. BUY MILK\n- CALL\n"
    assert await translated("你好。再见。", lambda _: "Ciao.", "zh") == "Ciao. Ciao."


async def test_the_dot_of_a_number_ends_a_sentence_only_where_it_would_in_the_original():
    asked = []
    for text, source in (
        ("Wir kommen am 3. Mai in den 2. Stock.", "de"),
        ("Come at 5 p.m. Then call.", "en"),
    ):
        await translated(text, lambda sentence: asked.append(sentence) or sentence, source)
    assert asked == ["Wir kommen am 3. Mai in den 2. Stock.", "Come at 5 p.m.", "Then call."]


async def test_an_endless_sentence_goes_in_parts():
    asked, said = [], "We talk" + ", and then we talk some more" * 60 + "."
    assert await translated(said, lambda text: asked.append(text) or text) == said
    assert len(asked) > 1 and all(len(each) <= LONGEST_SENTENCE and each[-1] in ",." for each in asked)


WORDS = [
    "the",
    "Dose",
    "5",
    "0.5",
    "mg",
    "p.m.",
    "a@b.org",
    "X71",
    "71",
    ",",
    ".",
    "?",
    "\n",
    "你好。",
    "-",
    "1.",
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=40).map(" ".join))
def test_cutting_a_text_up_loses_nothing(text):
    assert "".join(filled(*each) for each in sentences_with_gaps(text, "en", ["the Dose"])) == text
    assert "".join(split_sentences(text, "en")) == "".join(parts := split_long(text, 12)) == text
    assert max(map(len, parts)) <= 12


def test_the_voice_gets_a_short_first_piece_and_wrapped_lines_as_one_sentence():
    first, *rest = pieces_of("We went to the station, " * 8 + "and\nwaited there.\n\nThen we left.", "en")
    assert len(first) < 100 and rest[-2].endswith("and waited there.") and rest[-1] == "Then we left."
