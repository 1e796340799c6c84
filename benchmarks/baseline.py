"""This version beside another, each on a desktop of its own. They take turns, in alternating order."""

import numpy as np

from benchmarks import corpus, scoring
from benchmarks.footprint import fall_asleep, record_start_s
from benchmarks.report import table
from benchmarks.session import dictate, user_at_desktop

_STARTS = 60
_COLD_EVERY = 3


def baseline(setup):
    if not setup.baseline:
        print("The baseline is skipped: name its program with --baseline.")
        return
    clips = corpus.spread(corpus.load(setup.corpus, "en"), setup.clips)
    with user_at_desktop() as ours, user_at_desktop() as theirs:
        theirs.saykey.program = str(setup.baseline)
        # In one cache, each version would throw out the other's graphs.
        theirs.saykey.env["XDG_CACHE_HOME"] = str(theirs.desktop.root / "cache")
        users = (ours, theirs)
        asleep = [
            [sum(each.memory_info().rss for each in fall_asleep(user, setup.model)) / 2**20] for user in users
        ]
        for user in users:
            user.saykey.configure(f'model = "{setup.model}"\nlanguage = "en"')
            user.saykey.wait_for(language="en")
        starts = _in_turn(users, range(_STARTS), lambda user, _: 1000 * record_start_s(user))
        warm = _in_turn(users, clips, lambda user, clip: _after("wake", user, clip, setup))
        cold = _in_turn(users, clips[::_COLD_EVERY], lambda user, clip: _after("sleep", user, clip, setup))
    rows = [
        _row("wait after one phrase, ms", [[1000 * run.wait_s for run in runs] for runs in warm]),
        _row("the same, out of deep sleep", [[1000 * run.wait_s for run in runs] for runs in cold]),
        _row("CPU s a clip", [[run.cpu_s for run in runs] for runs in warm]),
        _row(
            "% of words wrong",
            [[scoring.word_error_rate(clips, [run.text for run in runs])] for runs in warm],
        ),
        _row("`saykey record start`, ms", starts),
        _row("memory asleep, MB", asleep),
    ]
    table(
        f"Beside the baseline, {setup.model}",
        ["median", "runs", "this", "baseline", "ratio", "95 % interval"],
        rows,
    )


def _after(command, user, clip, setup):
    user.saykey.ask(command)
    return dictate(user, clip, setup.release_after)


def _in_turn(users, cases, measure):
    results = {user: [] for user in users}
    for number, case in enumerate(cases):
        for user in users[:: -1 if number % 2 else 1]:
            results[user].append(measure(user, case))
    return list(results.values())


def _row(name, results):
    """The interval is a paired bootstrap of the ratio of the medians."""
    both = np.array(results)
    runs, (ours, theirs) = both.shape[1], np.median(both, axis=1)
    medians = np.median(both[:, np.random.default_rng(0).integers(runs, size=(2000, runs))], axis=2)
    low, high = np.percentile(medians[0] / medians[1], [2.5, 97.5])
    interval = f"{low:.2f} to {high:.2f}" if runs > 1 else ""
    return [name, runs, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}", interval]
