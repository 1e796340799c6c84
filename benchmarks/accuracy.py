"""`saykey transcribe` against stock faster-whisper."""

import numpy as np

from benchmarks import corpus, files, scoring
from benchmarks.report import table

HEADER = ["set", "clips", "Saykey, % wrong", "stock, % wrong", "difference, 95 % interval"]


def _row(name, clips, ours, theirs):
    low, high = scoring.difference_interval(clips, ours, theirs)
    rates = (f"{scoring.word_error_rate(clips, texts):.1f}" for texts in (ours, theirs))
    return [name, len(clips), *rates, f"{low:+.1f} to {high:+.1f}"]


def _stock_texts(stock, clips):
    return [stock.run(clip.audio, clip.language).text for clip in clips]


def accuracy(setup):
    rows, pooled, ours, theirs, our_s, their_s = [], [], [], [], 0.0, 0.0
    for name in corpus.POOLED:
        clips = corpus.load(setup.corpus, name)
        results, seconds = files.transcribe(clips, setup.model)
        runs = [setup.stock.run(clip.audio, clip.language) for clip in clips]
        pooled, our_s, their_s = pooled + clips, our_s + seconds, their_s + sum(run.wait_s for run in runs)
        ours += [result["text"] for result in results]
        theirs += [run.text for run in runs]
        rows.append(_row(name, clips, ours[-len(clips) :], theirs[-len(clips) :]))
    table("Accuracy", HEADER, [*rows, _row("pooled", pooled, ours, theirs)])
    print(f"\nSaykey {our_s:.0f} s, stock {their_s:.0f} s: {their_s / our_s:.1f} times as fast.")


def harder(setup):
    """Beside Saykey's own Whisper."""
    rows, models = [], (setup.model, setup.whisper.name)
    for sets in (("long",), ("talks",), corpus.HARD):
        clips = corpus.load(setup.corpus, *sets)
        rows.append(_row(", ".join(sets), clips, *(files.texts(clips, model) for model in models)))
    table("Harder speech", [*HEADER[:2], *(f"{model}, % wrong" for model in models), HEADER[-1]], rows)


def edges(setup):
    short, noise = corpus.load(setup.corpus, "short"), corpus.load(setup.corpus, "noise")
    rows = []
    for name, texts in (
        ("Saykey", lambda c: files.texts(c, setup.model)),
        ("stock", lambda c: _stock_texts(setup.stock, c)),
    ):
        heard = texts(short)
        wrong = np.count_nonzero(scoring.errors(short, heard)[:, 0])
        rows.append(
            [name, wrong, sum(map(scoring.has_doubled_word, short, heard)), sum(map(bool, texts(noise)))]
        )
    table(
        "Short clips and noise",
        ["", f"wrong, of {len(short)} short", "with a doubled word", f"with text, of {len(noise)} noises"],
        rows,
    )


def robustness(setup):
    clips = corpus.spread(corpus.load(setup.corpus, *corpus.POOLED), setup.clips and 2 * setup.clips)
    noises = [clip.audio for clip in corpus.load(setup.corpus, "noise") if clip.seconds > 5]
    conditions = {
        "noise at 10 dB": [clip.with_noise(noises[n % len(noises)], 10) for n, clip in enumerate(clips)],
        "-40 dBFS": [clip.at_level(-40) for clip in clips],
    }
    rows = [
        _row(name, c, files.texts(c, setup.model), _stock_texts(setup.stock, c))
        for name, c in conditions.items()
    ]
    table("In noise, and very quiet", HEADER, rows)
