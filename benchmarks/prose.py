"""Sentence breaks at pauses: false ones in mid-sentence, and true ones between two sentences."""

import itertools
import re
from dataclasses import replace

import numpy as np

from benchmarks import corpus, files
from benchmarks.peers import Stock
from benchmarks.report import table
from benchmarks.scoring import normal_words
from tests.rig.speech import RATE, install_model, silence

PAUSE_S = 1.2
_FEWEST_WORDS = 6


def _is_one_cased_sentence(clip):
    return re.fullmatch(r"[^.!?]+[.!?]", clip.text) and clip.text[0].isupper() and not clip.text.isupper()


def _with_pause(clip, words):
    """The pause goes between the middlemost two words that have no punctuation between them."""
    plain = {(a.casefold(), b.casefold()) for a, b in re.findall(r"(?=\b(\w+) (\w+))", clip.text)}
    gaps = [
        (before[2] + after[1]) / 2
        for before, after in itertools.pairwise(words[1:-1])
        if (before[0].strip().casefold(), after[0].strip(" ,.").casefold()) in plain
    ]
    if not gaps:
        return None
    at = int(min(gaps, key=lambda gap: abs(gap - (words[0][1] + words[-1][2]) / 2)) * RATE)
    # Word times are rough, so the cut goes to the quietest 20 ms nearby.
    nearby = range(max(0, at - RATE // 10), at + RATE // 10, RATE // 100)
    at = min(nearby, key=lambda start: np.abs(clip.audio[start : start + RATE // 50]).sum()) + RATE // 100
    return replace(clip, audio=np.concatenate([clip.audio[:at], silence(PAUSE_S), clip.audio[at:]]))


def _joined(first, second):
    end, start = first.speech_span()[1], second.speech_span()[0]
    audio = np.concatenate([first.audio[:end], silence(PAUSE_S), second.audio[start:]])
    return replace(first, text=f"{first.text} {second.text}", audio=audio)


def cases(setup):
    sentences = [clip for clip in corpus.load(setup.corpus, *corpus.POOLED) if _is_one_cased_sentence(clip)]
    long_enough = [clip for clip in sentences if len(normal_words(clip.text, clip.language)) >= _FEWEST_WORDS]
    chosen = corpus.spread(long_enough, setup.clips and 2 * setup.clips)
    timer = setup.peer(Stock, install_model("base"), setup.threads)
    paused = list(
        filter(None, (_with_pause(clip, timer.words(clip.audio, clip.language)) for clip in chosen))
    )
    neighbours = [pair for pair in itertools.pairwise(sentences) if pair[0].language == pair[1].language]
    return paused, [_joined(*pair) for pair in corpus.spread(neighbours, len(paused))]


def breaks(results):
    """Of those heard as two phrases: how many, and the breaks between them as decoded alone and as typed."""
    split = [(each["phrases"][0]["text"], each["text"]) for each in results if len(each["phrases"]) == 2]
    alone = sum(bool(re.search(r"[.!?…]$", first)) for first, _ in split)
    typed = sum(bool(re.match(r"\s?[.!?…]", text[len(first.rstrip(" .!?…,;:")) :])) for first, text in split)
    return [len(split), alone, typed]


def prose(setup):
    paused, joined = (files.transcribe(clips, setup.model)[0] for clips in cases(setup))
    rows = [["in mid-sentence", *breaks(paused)], ["between two sentences", *breaks(joined)]]
    table(
        "Sentence breaks",
        [f"a {PAUSE_S} s pause", "cases", "breaks, each phrase alone", "breaks, as typed"],
        rows,
    )
