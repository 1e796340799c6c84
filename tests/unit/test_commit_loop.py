"""The commit loop against a pretend recogniser. A sample's value is the number of the word being said."""

import itertools
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saykey.audio.pcm import FRAME, RATE
from saykey.engines.engine import Bridge, Transcript, Word
from saykey.engines.interfaces import Abilities, Part
from saykey.settings.schema import CommitSettings
from saykey.transcription.commit_loop import CommitLoop, Purpose
from saykey.transcription.events import Final, Interim, Lull
from saykey.transcription.options import StreamOptions
from tests.rig.pretend import MODEL

GUESSER = Part(name="guesser", engine="", abilities=Abilities(frozenset({"en"}), cheap_previews=True))


class Speaker:
    def __init__(self, live=True, previews=True, model=MODEL, helper=None, **commit):
        self.loop = CommitLoop(StreamOptions(model, CommitSettings(**commit), helper=helper, live=live))
        self.loop.previews = previews
        self.events, self.passes, self.abandoned = [], [], []
        self.decodes = True
        self.spoken = 0
        self.language = "en"

    def feed(self, value, frames):
        self.loop.feed(array("h", [value] * frames * FRAME).tobytes())

    def detect(self):
        values = array("h", self.loop.unjudged())
        self.loop.judge([0.99 if value else 0.01 for value in values[::FRAME]])

    def ask(self):
        running = self.loop.running
        if wanted := self.loop.start_pass():
            self.passes.append(wanted)
            self.abandoned += [running] if running else []
            self.question = self.loop.question_for(wanted)
        self.events += self.loop.take_events()

    def answer(self):
        if running := self.loop.running:
            asked = self.question
            audio, languages = (
                (asked.after, [asked.language]) if isinstance(asked, Bridge) else (asked.pcm, asked.languages)
            )
            text = " ".join(f"w{value}" for value, _ in itertools.groupby(array("h", audio)) if value)
            self.loop.complete_pass(
                running, Transcript(text, [*languages, self.language][0], f"after {text}")
            )
        self.ask()

    def settle(self):
        while self.loop.has_unjudged:
            self.detect()
        self.ask()
        while self.decodes and self.loop.running:
            self.answer()

    def sounds(self, value, seconds):
        for _ in range(round(seconds * RATE / FRAME)):
            self.feed(value, 1)
            self.settle()

    def says(self, count, gap=0.0):
        for _ in range(count):
            self.spoken += 1
            self.sounds(self.spoken, 0.4)
            self.sounds(0, gap)

    def pauses(self, seconds):
        self.sounds(0, seconds)

    def releases(self):
        self.decodes = True
        self.loop.end()
        self.settle()
        assert self.loop.done

    def texts(self, kind):
        return [event.text for event in self.events if isinstance(event, kind)]

    def purposes(self):
        return [each.purpose for each in self.passes]


def test_a_pause_commits_the_phrase_before_the_release():
    speaker = Speaker()
    speaker.says(2)
    speaker.pauses(0.75)
    assert speaker.texts(Final) == []
    speaker.pauses(0.1)
    assert speaker.texts(Final) == ["w1 w2"]


def test_the_pass_started_as_the_pause_began_is_the_final():
    speaker = Speaker(previews=False)
    speaker.says(2)
    speaker.pauses(0.25)
    speaker.releases()
    assert speaker.purposes() == [Purpose.EARLY_FINAL]
    assert speaker.texts(Final) == ["w1 w2"]


def test_speech_after_a_short_pause_joins_the_phrase_and_the_early_result_hints_at_it():
    speaker = Speaker(previews=False)
    speaker.says(1)
    speaker.pauses(0.4)
    speaker.says(1)
    speaker.releases()
    assert speaker.texts(Final) == ["w1 w2"]
    assert speaker.question.hint == "after w1"


def test_previews_come_every_interval_and_are_sent_only_when_changed():
    speaker = Speaker()
    speaker.sounds(1, 3.2)
    assert speaker.purposes() == [Purpose.PREVIEW] * 5
    assert speaker.texts(Interim) == ["w1"]


def test_a_tick_is_skipped_while_a_pass_is_running_and_a_pause_abandons_the_preview():
    speaker = Speaker()
    speaker.decodes = False
    speaker.says(6)
    assert speaker.purposes() == [Purpose.PREVIEW]
    speaker.pauses(0.15)
    assert speaker.purposes() == [Purpose.PREVIEW, Purpose.EARLY_FINAL]
    assert speaker.abandoned == speaker.passes[:1]


def test_a_long_phrase_is_cut_at_its_best_pause():
    speaker = Speaker(live=False)
    speaker.says(36, gap=0.064)
    speaker.pauses(0.3)
    speaker.says(10, gap=0.064)
    [first] = speaker.texts(Final)
    assert first.endswith(" w36")
    speaker.releases()
    assert speaker.texts(Final)[1].startswith("w37 ")


def test_a_breath_ends_a_phrase_only_once_it_is_long():
    speaker = Speaker(live=False)
    speaker.says(20, gap=0.25)
    assert [len(text.split()) for text in speaker.texts(Final)] == [17]


def test_each_phrase_has_its_own_language_and_the_last_is_favoured():
    speaker = Speaker()
    speaker.language = "fr"
    speaker.says(2)
    speaker.pauses(1)
    speaker.language = "de"
    speaker.says(2)
    assert speaker.question.likely == ("fr",)
    speaker.releases()
    assert [event.language for event in speaker.events if isinstance(event, Final)] == ["fr", "de"]


def test_more_speech_stops_an_early_final_whose_model_has_cheap_previews():
    speaker = Speaker(model=GUESSER)
    speaker.decodes = False
    speaker.says(3)
    speaker.pauses(0.2)
    assert speaker.loop.running.purpose is Purpose.EARLY_FINAL
    speaker.sounds(9, 0.04)
    assert speaker.loop.running.purpose is Purpose.PREVIEW


def test_a_preview_that_found_the_model_busy_is_tried_again_with_the_next_frame():
    speaker = Speaker()
    speaker.decodes = False
    speaker.says(2)
    speaker.loop.drop_pass(speaker.loop.running)
    speaker.ask()
    assert speaker.loop.running is None
    speaker.sounds(2, 0.04)
    assert speaker.purposes() == [Purpose.PREVIEW] * 2


def heard_as(text, language="en", start=0, **more):
    words = [Word(f" {word}", start + at, start + at + 0.5) for at, word in enumerate(text.split())]
    return Transcript(text, language, words=words, **more)


def after_opinions(*opinions, helper=MODEL):
    """A speaker whose one phrase got these answers, one after the other."""
    speaker = Speaker(live=False, previews=False, model=GUESSER, helper=helper)
    speaker.decodes = False
    speaker.says(15)
    speaker.pauses(1)
    for heard in opinions:
        speaker.loop.complete_pass(speaker.loop.running, heard)
        speaker.ask()
    assert speaker.loop.running is None
    return speaker


@pytest.mark.parametrize(
    ("first", "second", "typed"),
    [
        (heard_as("a b c", trust="unsure"), heard_as("x y z"), "a b c"),
        (heard_as("a b c", trust="unsure"), heard_as("x y z", "ja"), "x y z"),
        (heard_as("a b c", trust="unsure"), Transcript("", ""), "a b c"),
        (heard_as("a b c", trust="gibberish"), heard_as("x y z"), "x y z"),
        (heard_as("a b c", trust="unsure", missed=[(3, 5)]), heard_as("x y z", start=2), "a b c y z"),
        (heard_as("a", trust="unsure"), heard_as("♪"), "a"),
    ],
    ids=["same language", "another language", "no answer", "gibberish", "a gap", "no letters"],
)
def test_a_second_opinion_counts_for_the_language_and_for_gaps(first, second, typed):
    speaker = after_opinions(first, second)
    assert [each.model for each in speaker.passes] == [GUESSER, MODEL]
    assert [(type(event), event.text) for event in speaker.events] == [(Final, typed)]


def test_a_gap_in_which_the_second_opinion_only_echoes_the_last_word_stays_missed():
    first = heard_as("a b c", trust="unsure", missed=[(2.5, 6)])
    final, missed = after_opinions(first, heard_as("a b c", start=0.4)).events
    assert (final.text, missed.end - missed.start) == ("a b c", 3.5 * RATE)


@pytest.mark.parametrize(
    ("second", "typed", "missed_s"),
    [(heard_as("x", start=3.5, missed=[(5, 9)]), "a b c x", 2), (heard_as("♪", start=4), "a b c", 4)],
)
def test_only_what_a_second_opinion_leaves_of_a_gap_stays_missed(second, typed, missed_s):
    final, missed = after_opinions(heard_as("a b c", trust="unsure", missed=[(3, 7)]), second).events
    assert (final.text, missed.end - missed.start) == (typed, missed_s * RATE)


def test_gaps_that_only_touch_are_no_missed_speech():
    first, second = (
        heard_as("a b c", trust="unsure", missed=[(3, 7)]),
        heard_as("x", start=4, missed=[(6.9, 9)]),
    )
    assert [event.text for event in after_opinions(first, second).events] == ["a b c x"]


def test_the_helper_is_left_alone_when_the_model_is_sure_and_takes_over_a_language_that_it_lacks():
    assert after_opinions(heard_as("a b c")).loop.model == GUESSER
    assert after_opinions(heard_as("a", trust="gibberish"), heard_as("x", "ja")).loop.model == MODEL


def test_gibberish_is_never_text_and_its_audio_is_handed_back():
    [missed] = after_opinions(heard_as("a b c", trust="gibberish"), helper=None).events
    assert set(array("h", missed.pcm)) == {*range(16)} and "models download" in missed.advice


def test_silence_asks_for_nothing_and_holds_no_audio():
    speaker = Speaker()
    speaker.pauses(30)
    assert speaker.loop.position - speaker.loop.decoded_until < RATE
    speaker.releases()
    assert (speaker.passes, speaker.events) == ([], [])


def test_the_pause_is_bridged_while_the_next_phrase_is_still_being_said():
    speaker = Speaker(previews=False)
    speaker.says(2)
    speaker.pauses(1.2)
    speaker.says(6)
    assert (speaker.passes[-1].purpose, speaker.question.words) == (Purpose.BRIDGE, "w1 w2")
    speaker.releases()
    assert [event.is_last for event in speaker.events] == [False, True]
    assert speaker.events[1].bridge is not None


def test_a_long_silence_ends_the_sentence_unasked():
    speaker = Speaker(previews=False)
    speaker.says(2)
    speaker.pauses(6)
    speaker.says(2)
    speaker.releases()
    assert [type(event) for event in speaker.events] == [Final, Lull, Final]
    assert Purpose.BRIDGE not in speaker.purposes()


@pytest.mark.parametrize(("heard", "typed"), [("a\x1b[2J\r\nb\u202e\x00", ["a[2J b"]), (" ... ♪", [])])
def test_control_characters_and_bare_punctuation_never_become_finals(heard, typed):
    speaker = Speaker(live=False)
    speaker.decodes = False
    speaker.says(1)
    speaker.pauses(1)
    speaker.loop.complete_pass(speaker.loop.running, Transcript(heard, "en"))
    speaker.releases()
    assert speaker.texts(Final) == typed


STEPS = st.one_of(
    st.tuples(st.just("word"), st.integers(2, 12)),
    st.tuples(st.just("pause"), st.sampled_from([1, 3, 10, 24, 25, 26, 160])),
    st.tuples(st.sampled_from(["detect", "ask", "answer", "busy"]), st.none()),
)


@settings(max_examples=150)
@given(st.lists(STEPS, max_size=80), st.booleans())
def test_in_any_order_of_events_every_word_is_final_once_and_in_order(steps, live):
    speaker, at_once = Speaker(live, max_phrase_s=3), Speaker(False, max_phrase_s=3)
    for step, frames in steps:
        if frames:
            speaker.spoken += step == "word"
            for each in (speaker, at_once):
                each.feed(speaker.spoken if step == "word" else 0, frames)
                each.feed(0, 1)
        elif step == "busy":
            speaker.loop.drop_pass(speaker.loop.running)
        else:
            getattr(speaker, step)()
    speaker.releases()
    at_once.releases()
    assert " ".join(speaker.texts(Final)).split() == [f"w{n + 1}" for n in range(speaker.spoken)]
    assert speaker.texts(Final) == at_once.texts(Final)
    shown = [event for event in speaker.events if not isinstance(event, Lull)]
    assert not shown or isinstance(shown[-1], Final)
