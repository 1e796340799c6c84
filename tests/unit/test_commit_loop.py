"""The commit loop against a pretend recogniser. A sample's value is the number of the word being said."""

import itertools
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saykey.audio.pcm import FRAME, RATE
from saykey.engines.engine import Bridge, Transcript
from saykey.settings.schema import CommitSettings
from saykey.transcription.commit_loop import CommitLoop, Purpose
from saykey.transcription.events import Final, Interim, Lull
from saykey.transcription.options import StreamOptions


class Speaker:
    def __init__(self, live=True, previews=True, **commit):
        self.loop = CommitLoop(StreamOptions(None, CommitSettings(**commit), live=live))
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


def test_one_dictation_has_one_language():
    speaker = Speaker()
    speaker.language = "fr"
    speaker.says(2)
    speaker.pauses(1)
    speaker.language = "de"
    speaker.says(2)
    speaker.releases()
    assert [event.language for event in speaker.events if isinstance(event, Final)] == ["fr", "fr"]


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
