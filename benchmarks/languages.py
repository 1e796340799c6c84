"""Whether speech is written in the language that was spoken, when Saykey is not told which that is."""

from benchmarks import corpus, files, scoring
from benchmarks.report import table

_GROUPS = (corpus.POOLED, corpus.HARD, ("ru", "pt", "it", "pl", "nl"), ("zh", "ja"), ("hi", "ar", "tr"))


def languages(setup):
    rows = []
    for sets in _GROUPS:
        clips = corpus.load(setup.corpus, *sets)
        results, _ = files.transcribe(clips, setup.model, language="system")
        mistaken = sum(
            result["language"] != clip.language for clip, result in zip(clips, results, strict=True)
        )
        rate = scoring.word_error_rate(clips, [result["text"] for result in results])
        rows.append([", ".join(sets), len(clips), mistaken, f"{rate:.1f}"])
    header = ["sets", "clips", "taken for another language", "% wrong"]
    table(f"Default settings in an English locale, {setup.model}", header, rows)
