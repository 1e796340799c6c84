"""The wait between letting go of the key and seeing the words."""

import numpy as np

from benchmarks import chart, corpus, scoring
from benchmarks.onnx_asr_graphs import graphs_folder
from benchmarks.peers import OnnxAsr, PlainLoop, WhisperCpp
from benchmarks.report import table
from benchmarks.session import dictate, until_release, user_at_desktop

SAYKEY = "Saykey"
COLD = "out of deep sleep"
_DEFAULTS = 'language = "en"\n'
_CONDITIONS = {
    SAYKEY: _DEFAULTS,
    COLD: _DEFAULTS,
    "language detected, among all": 'language = "auto"\n',
    "no overlay, sounds or commands": (
        f"{_DEFAULTS}[feedback]\noverlay = false\nsounds = false\n[text]\ncommands = false\n"
    ),
}
_SHORTEST_COLD = 3 * corpus.RATE


def _table(title, runs):
    """Ratios pair each contender with Saykey on the clips that both ran."""
    rows = []
    for name, own in runs.items():
        waits = np.percentile([run.wait_s for run in own.values()], [50, 95])
        ours = np.percentile([runs[SAYKEY][clip].wait_s for clip in own], [50, 95])
        rows.append(
            [
                *(name, len(own), *(f"{wait:.3f}" for wait in waits)),
                " / ".join(
                    f"{ratio:.2f}" if ratio < 2 else f"{ratio:.1f}"
                    for ratio in waits / np.maximum(ours, 0.001)
                ),
                f"{scoring.word_error_rate(list(own), [run.text for run in own.values()]):.1f}",
                f"{np.mean([run.cpu_s for run in own.values()]):.1f}",
                f"{max(run.peak_mb for run in own.values()):.0f}",
            ]
        )
    header = [
        "",
        "clips",
        "median, s",
        "95th, s",
        "times Saykey's, median / 95th",
        "% wrong",
        "CPU s a clip",
        "peak MB",
    ]
    table(title, header, rows)
    previews = [run.extra for run in runs[SAYKEY].values() if "worst_lag_s" in run.extra]
    first, lag = (np.median([each[key] for each in previews]) for key in ("first_words_s", "worst_lag_s"))
    print(f"\nPreviews, median: first words after {first:.2f} s of speech, then at worst {lag:.2f} s behind.")
    cpu_s, held_s = np.sum([(run.cpu_s, run.extra["held_s"]) for run in runs[SAYKEY].values()], axis=0)
    print(f"Saykey used {cpu_s / held_s:.2f} cores while the key was down.")


def _start(user, setup):
    user.saykey.start(model=setup.model, settings=_DEFAULTS).ask("wake")


def _peers(setup):
    peers = {f"stock faster-whisper {setup.whisper.name}": setup.stock}
    if setup.model == "parakeet":
        peers["Parakeet in onnx-asr"] = setup.peer(OnnxAsr, graphs_folder(), setup.threads)
    return peers


def _other_whispers(setup):
    peers = {}
    if setup.model != "parakeet":
        peers["plain commit loop"] = setup.peer(PlainLoop, setup.whisper, setup.threads)
    if setup.ggml:
        peers["whisper.cpp q8_0"] = setup.peer(WhisperCpp, setup.ggml, setup.threads, False)
        peers["whisper.cpp q8_0, audio_ctx cut"] = setup.peer(WhisperCpp, setup.ggml, setup.threads, True)
    return peers


def _in_turn(setup, clips, peers, others):
    runs = {name: {} for name in (SAYKEY, *peers, *others)}
    with user_at_desktop() as user:
        _start(user, setup)
        for number, clip in enumerate(clips):
            runs[SAYKEY][clip] = dictate(user, clip, setup.release_after)
            for name, peer in (peers if number % setup.others_every else peers | others).items():
                runs[name][clip] = peer.run(until_release(clip, setup.release_after)[0], clip.language)
    return runs


def phrase(setup):
    clips = corpus.spread(corpus.load(setup.corpus, "en"), setup.clips)
    runs = _in_turn(setup, clips, _peers(setup), _other_whispers(setup))
    _table(f"The wait after one phrase, {setup.model}", runs)
    waits = {name: [run.wait_s for run in own.values()] for name, own in runs.items()}
    chart.draw(waits, f"{setup.threads} CPU threads", setup.chart)


def conditions(setup):
    """Saykey against itself. The order rotates, as the differences are smaller than the machine's moods."""
    clips = [clip for clip in corpus.load(setup.corpus, "en") if clip.speech_span()[1] >= _SHORTEST_COLD]
    names, runs = list(_CONDITIONS), {name: {} for name in _CONDITIONS}
    with user_at_desktop() as user:
        _start(user, setup)
        for number, clip in enumerate(corpus.spread(clips, setup.clips)):
            for name in np.roll(names, number):
                user.saykey.configure(_CONDITIONS[name])
                user.saykey.ask("use", model=setup.model)  # It rereads the file before it answers.
                if name == COLD:
                    user.saykey.ask("sleep")
                runs[name][clip] = dictate(user, clip, setup.release_after)
    _table(f"The wait under other conditions, {setup.model}", runs)


def long(setup):
    runs = _in_turn(setup, corpus.load(setup.corpus, "long"), _peers(setup), {})
    _table(f"The wait after a long hold, {setup.model}", runs)
    phrases = {clip: run.extra["phrases"] for clip, run in runs[SAYKEY].items()}
    faults = sum(scoring.faults_at_cuts(clip, each) for clip, each in phrases.items())
    print(
        f"Words lost or added at a cut: {faults}, of {sum(len(each) - 1 for each in phrases.values())} cuts."
    )
