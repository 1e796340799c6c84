"""From finals to timed words, and from those to paragraphs and subtitles."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from saykey.audio.pcm import samples
from saykey.engines.engine import Word
from saykey.settings.schema import Settings, TextSettings
from saykey.transcription import formats
from saykey.transcription.events import Final
from saykey.transcription.subtitles import cues
from saykey.transcription.words import joined, sentences, spread, timed_words
from saykey.transcription.writing import transcript
from tests.rig.recordings import parsed

URL = "https://example.com/a/very/long/path/that/no/line/could/ever/hold?with=a&query=too"
CHINESE = (
    "今天早上我们讨论了新的计划，大家都觉得这个办法很好，所以决定下个星期就开始做这件事情。你觉得怎么样？"
)


def final(text, start=0.0, pace=0.3, language="en", bridge=None):
    """Each word takes `pace` seconds, and each "|" is a second's pause."""
    words, now = [], start
    for each in text.split():
        if each != "|":
            words.append(Word(f" {each}", now, now + pace))
        now += 1 if each == "|" else pace
    return Final(joined(words).strip(), language, samples(start), samples(now), bridge, words=words)


def timed(*finals, **replacements):
    return timed_words(finals, Settings(text=TextSettings(replacements=replacements)))


def shown(*finals):
    return ["/".join(cue.lines) for cue in cues(timed(*finals))]


def test_a_replacement_takes_the_time_of_the_words_that_it_replaces():
    words = timed(final("Um ask the big boss now.", 10, 1), **{"the big boss": "Ada Okonkwo", "um": ""})
    assert [(word.text, round(word.start), round(word.end)) for word in words] == [
        ("Ask", 11, 12),
        (" Ada", 12, 13),
        (" Okonkwo", 13, 15),
        (" now.", 15, 16),
    ]


def test_a_bridge_decides_the_mark_and_a_pause_to_think_does_not_split_a_sentence():
    words = timed(
        final("We went to."), final("The park.", 3, bridge=" the"), final("Good.", 5, bridge=". Good")
    )
    assert [joined(each) for each in sentences(words)] == ["We went to the park.", " Good."]
    assert [word.start for word in words[2:4]] == [0.6, 3]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", 'Dr. J. Smith came at 3 p.m. on Monday.| Was it 2.5 km?| "Yes."| Well... maybe.'),
        ("fr", "Il dit : « Oui ! »| Vraiment ?| M. Dupont part."),
        ("zh", "他说：「好。」|你呢？|我用iPhone。"),
        ("hi", "यह ठीक है।| हम चलें।"),
        ("en", "one|\ntwo"),
        ("en", "1. It was in 2024.| Then we left.|\n2. Go."),
        ("de", "Am 3. Mai kam er.| Gut."),
    ],
)
def test_sentences(language, text):
    assert list(map(joined, sentences(spread(text.replace("|", ""), 0, 9, language)))) == text.split("|")


def test_a_translation_has_no_word_times_so_its_words_share_the_phrase():
    words = timed(Final("One two six.", "en", samples(10), samples(22)))
    assert [(word.start, word.end) for word in words] == [(10, 13), (13, 17), (17, 22)]


def test_cues_break_at_sentences_pauses_and_clauses():
    assert shown(final("The report is late. We sent it to | | the wrong office.")) == [
        "The report is late.",
        "We sent it to",
        "the wrong office.",
    ]
    text = "When the train had finally left the little station, we walked back along the river to our hotel."
    assert shown(final(text)) == [
        "When the train had finally/left the little station,",
        "we walked back/along the river to our hotel.",
    ]


def test_no_word_is_left_alone_and_lines_are_even():
    found = cues(timed(final("word " * 17 + "end.")))
    assert [sorted(len(line.split()) for line in cue.lines) for cue in found] == [[8], [5, 5]]


def test_a_short_cue_lingers_where_there_is_room_and_joins_the_next_where_there_is_none():
    words = timed(final("Yes."), final("No. We stay here.", 5), final("Fine.", 20))
    assert [(cue.start, cue.end, *cue.lines) for cue in cues(words, 20.5)] == [
        (0, 1, "Yes."),
        (5, 6.2, "No. We stay here."),
        (20, 20.5, "Fine."),
    ]


def test_chinese_has_short_lines_that_never_begin_with_a_mark():
    lines = [line for cue in cues(spread(CHINESE, 0, 12, "zh")) for line in cue.lines]
    assert "".join(lines) == CHINESE
    assert all(len(line) <= 21 and line[-1] in "，。？" for line in lines)


def test_a_japanese_line_keeps_a_word_with_its_ending():
    [cue] = cues(spread("コンピューターを持ってきていただけますでしょうか。", 0, 4, "ja"))
    assert cue.lines == ("コンピューターを", "持ってきていただけますでしょうか。")


_WORDS = st.sampled_from(
    ["the", "Yes.", "and,", "|", "um", "sign", "oui ?", "«", "<b>", URL, CHINESE, "e\u0301" * 50, "。", "-->"]
)
_PHRASES = st.tuples(st.lists(_WORDS, max_size=25), st.sampled_from([0, 0.01, 0.3, 2, 9]), st.booleans())


@given(st.lists(_PHRASES, max_size=4))
def test_any_speech_keeps_its_text_and_the_limits(phrases):
    finals, settings = [], Settings(text=TextSettings(replacements={"um": "", "sign": "Best,\n\nAda\n"}))
    for texts, pace, has_times in phrases:
        made = final(" ".join(["So", *texts]), finals[-1].end / 16_000 if finals else 0, pace)
        finals.append(made if has_times else Final(made.text, "en", made.speech_start, made.end))
    words, text = timed_words(finals, settings), transcript(finals, settings)[0]
    assert joined(words) == text
    assert all(one.start <= one.end <= other.start for one, other in pairwise(words))
    found = cues(words)
    assert all(0 < round(cue.end - cue.start, 3) <= 7 and len(cue.lines) in (1, 2) for cue in found)
    assert all(one.end <= other.start for one, other in pairwise(found))
    lines = [line for cue in found for line in cue.lines]
    assert all(0 < len(line) <= 42 and line == line.strip() and line[0] != "\u0301" for line in lines)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert "".join(formats.paragraphs(words).split()) == "".join(text.split())


@pytest.mark.parametrize(("write", "kind"), [(formats.srt, "srt"), (formats.vtt, "webvtt")])
def test_ffmpeg_reads_the_times_and_sees_no_markup(write, kind):
    texts = ["<b>a</b> <x> &amp; b < c", "00:00:01,000 --> 00:00:02,000", "42", r"{\an8}C:\New {y:i}"]
    words = [w for n, text in enumerate(texts) for w in spread(text, 3598.5 + 9 * n, 3601.5 + 9 * n, "en")]
    found = parsed(write(words), kind)
    assert [each[:2] for each in found] == [(3598.5 + 9 * n, 3601.5 + 9 * n) for n in range(4)]
    # FFmpeg has an escape of its own for a brace.
    assert [re.sub(r"\u2060|\\(?=\{)|(?<=\{)\{\}", "", each[2]) for each in found] == texts


@pytest.mark.parametrize("text", ["<a> " * 30, "{" * 100, "<你" * 30])
def test_the_joiners_of_srt_count_towards_a_line(text):
    document = formats.srt(spread(text, 0, 5, "en"))
    assert max(map(len, document.splitlines())) <= 42 and not re.search(r"[<{][^\s\u2060]", document)


def test_paragraphs_end_at_long_pauses_between_sentences_and_never_grow_without_end():
    words = timed(final("One is here. Two is | | | here. | | | Three is here."))
    assert formats.paragraphs(words) == "One is here. Two is here.\n\nThree is here."
    found = formats.paragraphs(timed(final("This goes on and on. " * 100))).split("\n\n")
    assert len(found) == 3 and all(each.endswith("on.") for each in found)


def test_no_speech_makes_valid_empty_documents():
    assert [write([]) for write in (formats.text, formats.paragraphs, formats.srt)] == [""] * 3
    assert formats.vtt([]) == "WEBVTT\n\n"
