"""Whether sentences get lost when they are run together."""

from dataclasses import replace

import numpy as np

from benchmarks import corpus, files, scoring
from benchmarks.report import table
from benchmarks.session import dictate, user_at_desktop
from tests.rig.speech import install_model, silence

MODELS = ("tiny", "base", "small", "parakeet")
_HEADER = ["", "runs", "with 4 words in a row missing", "with 3 added", "with a doubled word", "% wrong"]
_OWN_RUNS = 40


def own_runs(folder):
    """Two or three clips of one language, 0.1 to 0.5 s apart, at levels up to 18 dB apart, some in noise."""
    random, clips = np.random.default_rng(0), corpus.load(folder, *corpus.POOLED)
    clips = [clip for clip in clips if clip.seconds < 7]
    noises = [clip.audio for clip in corpus.load(folder, "noise") if clip.seconds > 5]

    def altered(clip):
        start, end = clip.speech_span()
        clip = replace(clip, audio=clip.audio[max(0, start - 800) : end + 800])
        if random.random() < 0.25:
            clip = clip.with_noise(noises[random.integers(len(noises))], 15)
        return np.concatenate(
            [clip.at_level(random.uniform(-38, -20)).audio, silence(random.uniform(0.1, 0.5))]
        )

    runs = []
    for first in random.choice(clips, _OWN_RUNS, replace=False):
        others = [clip for clip in clips if clip.language == first.language and clip is not first]
        parts = [first, *random.choice(others, random.integers(1, 3), replace=False)]
        audio = np.concatenate([silence(0.2), *map(altered, parts)]).clip(-1, 1)
        runs.append(replace(first, text=" ".join(part.text for part in parts), audio=audio))
    return runs


def _row(name, clips, texts):
    pairs = list(zip(clips, texts, strict=True))
    return [
        *(name, len(clips)),
        sum(scoring.longest_run(*pair, "delete") >= 4 for pair in pairs),
        sum(scoring.longest_run(*pair, "insert") >= 3 for pair in pairs),
        sum(scoring.has_doubled_word(*pair) for pair in pairs),
        f"{scoring.word_error_rate(clips, texts):.1f}",
    ]


def runs(setup):
    sets = {"`runs`": corpus.load(setup.corpus, "runs"), "our own": own_runs(setup.corpus)}
    rows = [
        _row(f"{install_model(model).name}, {name}", clips, files.texts(clips, model))
        for model in MODELS
        for name, clips in sets.items()
    ]
    table("Sentences run together, in files", _HEADER, rows)


def live_runs(setup):
    clips, rows = corpus.spread(corpus.load(setup.corpus, "runs") + own_runs(setup.corpus), setup.clips), []
    for model in MODELS:
        with user_at_desktop() as user:
            user.saykey.start(model=model).ask("wake")
            texts = []
            for clip in clips:
                user.saykey.configure(f'language = "{clip.language}"')
                user.saykey.ask("use", model=model)  # It rereads the file before it answers.
                texts.append(dictate(user, clip, setup.release_after).text)
        rows.append(_row(model, clips, texts))
    table("Sentences run together, by the hotkey", _HEADER, rows)
