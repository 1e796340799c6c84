"""Puts the sentences and the corpus through each engine and the rules, and reports what came out."""

from dataclasses import dataclass

import numpy as np

from benchmarks import corpus
from benchmarks.report import table
from benchmarks.writing import hearing, losses, matching, rules, script, voices
from benchmarks.writing.recognition import recogniser
from tests.rig.speech import pcm

ENGINES = ("parakeet", "small")
_SETS = (*corpus.POOLED, *corpus.HARD, "short", "talks", "fillers", "whispered", "long", "runs")


@dataclass
class Take:
    """One clip, through one engine."""

    engine: str
    # A voice, or a file of the corpus.
    source: str
    tag: str
    finals: list
    sentence: script.Sentence | None = None
    text: str = ""
    seconds: float = 0.0
    cpu_s: float = 0.0

    @property
    def heard(self):
        return " ".join(final.text for final in self.finals)

    @property
    def is_heard_right(self):
        return hearing.is_heard_right(self.sentence, self.heard)

    @property
    def is_changed_trap(self):
        phrases = [final.text for final in self.finals]
        return self.sentence.kind == "trap" and losses.is_changed(phrases, self.text)

    def is_right(self, overlook_marks=False):
        finals = self.finals if overlook_marks else ()
        return any(matching.is_right(self.text, answer, finals) for answer in self.sentence.written)


def writing(setup):
    takes = list(_recognise(setup))
    for take, result in zip(takes, rules.write_all([(t.tag, t.finals) for t in takes]), strict=True):
        take.text, take.seconds, take.cpu_s = result
    scripted, real = [t for t in takes if t.sentence], [t for t in takes if not t.sentence]
    _print_failures(scripted)
    _report_real_speech(real)
    _report_voices(scripted)
    _report_sentences(scripted)
    _report_waits(takes)


def _recognise(setup):
    spoken = [(s, voice, voices.speak(s, voice)) for s in script.load() for voice in voices.voices_for(s)]
    clips = [clip for clip in corpus.load(setup.corpus, *_SETS) if clip.language in hearing.READINGS]
    for engine in ENGINES:
        with recogniser(engine) as recognise:
            for sentence, voice, audio in spoken:
                yield Take(engine, voice, sentence.tag, recognise(audio, sentence.language), sentence)
            for clip in clips[:: 1 if engine == "parakeet" else setup.others_every]:
                yield Take(engine, clip.name, clip.language, recognise(pcm(clip.audio), clip.language))


def _grouped(takes, key):
    groups = {}
    for take in takes:
        groups.setdefault(key(take), []).append(take)
    return groups.items()


def _share(verdicts):
    return f"{sum(verdicts)}/{len(verdicts)}, {100 * np.mean(verdicts):.1f} %" if verdicts else "-"


def _print_failures(takes):
    print("\n### Failures\n")
    for take in takes:
        if take.is_changed_trap:
            fault = "trap changed"
        elif take.is_heard_right and not take.is_right():
            fault = "the recogniser's marks" if take.is_right(overlook_marks=True) else "written wrong"
        else:
            continue
        sentence = take.sentence
        print(f"- {fault}: {sentence.set_name}, {take.tag}, {sentence.kind}, {take.engine}, {take.source}")
        print(f"      said      {sentence.spoken}")
        print(f"      heard     {' | '.join(final.text for final in take.finals)}")
        print(f"      written   {take.text!r}")
        print(f"      expected  {' or '.join(map(repr, sentence.written))}")


def _report_real_speech(takes):
    print("\n### Changes to real speech\n")
    rows = []
    for (engine, language), group in _grouped(takes, lambda t: (t.engine, t.tag)):
        found = [losses.losses(take.heard, take.text, language) for take in group]
        rows.append([engine, language, len(group), sum(map(bool, found))])
        for take, lost in zip(group, found, strict=True):
            if lost:
                print(f"- {take.source}, {engine}: {'; '.join(lost)}")
                print(f"      heard     {take.heard}\n      written   {take.text!r}")
    table("Real speech", ["engine", "language", "clips", "a command fired or a word was lost"], rows)


def _report_voices(takes):
    rows = [
        [*key, *(_share([t.is_heard_right for t in group if t.engine == engine]) for engine in ENGINES)]
        for key, group in _grouped(takes, lambda t: (t.sentence.language, t.source))
    ]
    table("Heard right", ["language", "voice", *ENGINES], sorted(rows))


def _report_sentences(takes):
    rows = []
    for key, both in sorted(_grouped(takes, lambda t: (t.sentence.set_name, t.engine))):
        for language, group in [*_grouped(both, lambda t: t.sentence.language), ("all", both)]:
            heard = [take for take in group if take.is_heard_right]
            right = (_share([take.is_right(overlook) for take in heard]) for overlook in (False, True))
            traps = _share([take.is_changed_trap for take in group if take.sentence.kind == "trap"])
            rows.append([*key, language, f"{len(heard)}/{len(group)}", *right, traps])
    header = ["set", "engine", "language", "heard right", "of those, written exactly right"]
    title = "Written text, on sentences and answers written by a model"
    table(title, [*header, "but for the recogniser's marks", "traps changed"], rows)


def _report_waits(takes):
    """A call's time is shared among its phrases."""
    groups = [group for _, group in _grouped((t for t in takes if t.finals), lambda t: t.tag)]
    first = [(group[0].seconds, group[0].cpu_s) for group in groups]
    warm = [np.divide((t.seconds, t.cpu_s), len(t.finals)) for group in groups for t in group[1:]]
    rows = []
    for name, times in (("warm, per phrase", warm), ("first call in each language or region", first)):
        figures = 1000 * np.percentile(times, [50, 95, 100], axis=0)
        rows.append([name, len(times), *(f"{wait:.1f} ({cpu:.1f})" for wait, cpu in figures)])
    table("Added wait (and CPU time), ms", ["", "calls", "median", "95th", "worst"], rows)
