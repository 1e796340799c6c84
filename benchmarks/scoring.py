"""Word errors, after Whisper's own normalisation of both sides."""

import itertools

import jiwer
import numpy as np
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

_ENGLISH, _OTHER = EnglishTextNormalizer(), BasicTextNormalizer()


def normal_words(text, language):
    """Chinese and Japanese have no spaces, so there each character counts."""
    words = (_ENGLISH if language == "en" else _OTHER)(text).split()
    return list("".join(words)) if language in ("zh", "ja") else words


def alignment(clip, text):
    return jiwer.process_words(*(" ".join(normal_words(each, clip.language)) for each in (clip.text, text)))


def errors(clips, texts):
    """Per clip: its word errors, and its words."""
    found = [alignment(clip, text) for clip, text in zip(clips, texts, strict=True)]
    return np.array([(a.substitutions + a.deletions + a.insertions, len(a.references[0])) for a in found])


def word_error_rate(clips, texts):
    wrong, total = errors(clips, texts).sum(axis=0)
    return 100 * wrong / total


def difference_interval(clips, ours, theirs):
    """The 95 % interval of our word error rate less theirs, in points, by a paired bootstrap over clips."""
    mine, other = errors(clips, ours), errors(clips, theirs)
    draws = np.random.default_rng(0).integers(len(clips), size=(10_000, len(clips)))
    differences = (mine[:, 0] - other[:, 0])[draws].sum(axis=1) / mine[:, 1][draws].sum(axis=1)
    return 100 * np.percentile(differences, [2.5, 97.5])


def longest_run(clip, text, kind):
    """The most words in a row that were lost ("delete") or added ("insert")."""
    chunks = [chunk for chunk in alignment(clip, text).alignments[0] if chunk.type == kind]
    return max(
        (max(c.ref_end_idx - c.ref_start_idx, c.hyp_end_idx - c.hyp_start_idx) for c in chunks), default=0
    )


def has_doubled_word(clip, text):
    def doubles(words):
        return sum(first == second for first, second in itertools.pairwise(words))

    return doubles(_OTHER(text).split()) > doubles(_OTHER(clip.text).split())


def faults_at_cuts(clip, phrases):
    """Words lost or added right where one phrase ends and the next begins."""
    found = alignment(clip, " ".join(phrases))
    cuts = {len(normal_words(" ".join(phrases[:count]), clip.language)) for count in range(1, len(phrases))}
    return sum(
        chunk.type in ("insert", "delete")
        and any(chunk.hyp_start_idx <= cut <= chunk.hyp_end_idx for cut in cuts)
        for chunk in found.alignments[0]
    )
