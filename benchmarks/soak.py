"""A long life, compressed: `python -m benchmarks.soak`. It exits with 1 if anything grew or was lost."""

import argparse
import contextlib
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.report import table
from benchmarks.session import RELEASE_AFTER_S, release_and_wait, user_at_desktop
from tests.rig.desktop import wait_until
from tests.rig.speech import RATE, clip, said, silence, sound, words

_MEMORY_SLACK_MB = 3
_WORKER_SLACK = 1.05
# One wait is one sample, with the scheduler's noise in it.
_WAIT_SLACK_S = 0.03
_SHORT_HOLDS = 7


def _usage(pid):
    process = psutil.Process(pid)
    return round(process.memory_info().rss / 2**20, 1), process.num_threads(), process.num_fds()


def _python_children(saykey):
    with contextlib.suppress(psutil.NoSuchProcess):
        return [child for child in saykey.processes()[1:] if child.name().startswith("python")]
    return True


def _early_and_late(samples):
    """Medians of the second tenth and the last. One sample may catch megabytes of audio on their way."""
    tenth = max(1, len(samples) // 10)
    return (
        [round(statistics.median(each), 1) for each in zip(*part, strict=True)]
        for part in (samples[tenth : 2 * tenth] or samples, samples[-tenth:])
    )


def _is_flat(early, late):
    """Whether the daemon's memory, threads and descriptors stayed as they were."""
    return late[0] <= early[0] + _MEMORY_SLACK_MB and late[1] <= early[1] and late[2] <= early[2]


def _row(name, early, late):
    return [name, *(f"{before} to {after}" for before, after in zip(early, late, strict=True))]


def many_dictations(model, count, cycles):
    with user_at_desktop() as user:
        saykey, samples, slept = user.saykey.start(model=model), [], 0
        for number in range(1, count + 1):
            user.dictates("morning")
            user.waits_for_saykey()
            if number * cycles // count > slept:
                slept += saykey.ask("sleep")["ok"]
                # Each child has a thread and pipes in the daemon until it has ended.
                wait_until(lambda: not _python_children(saykey), "the children to end")
                samples.append(_usage(saykey.process.pid))
        typed = words(user.window.text)
    early, late = _early_and_late(samples)
    exact = sum(typed[at : at + 2] == said("morning") for at in range(len(typed)))
    note = f"{exact} of {count} dictations were typed word for word, over {slept} sleep cycles."
    passed = _is_flat(early, late) and exact == count
    return [_row(f"daemon, over {count} dictations", early, late)], note, passed


def _timed_ending(user):
    """The end of any hold here: two sentences, then the release."""
    follower, waits = user.saykey.follow(), []
    ending = sound("garden", 1.0, "report", RELEASE_AFTER_S)
    user.says_in_two(ending, lambda: waits.append(release_and_wait(user, follower)[1]), silence(0.1))
    follower.close()
    return waits[0]


def one_long_hold(model, minutes):
    with user_at_desktop() as user:
        saykey = user.saykey.start(model=model, settings="[hotkey]\nmax_recording_s = 86400")
        rounds = round(minutes * 60 / (len(clip("garden")) / RATE + 1))
        user.holds_key()
        pids, samples = (saykey.process.pid, saykey.wait_for(power="active")["worker_pid"]), []
        for _ in range(rounds):
            user.says("garden", 1.0)
            samples.append([_usage(pid) for pid in pids])
        long_wait, heard = _timed_ending(user), words(user.window.text).count("garden")
        short_waits = []
        for _ in range(_SHORT_HOLDS):
            user.holds_key()
            user.says(0.5)
            short_waits.append(_timed_ending(user))
    (daemon_early, daemon_late), (worker_early, worker_late) = map(
        _early_and_late, zip(*samples, strict=True)
    )
    rows = [
        _row(f"daemon, over a {minutes:g}-minute hold", daemon_early, daemon_late),
        _row("worker, over that hold", worker_early, worker_late),
    ]
    note = (
        f"{heard} of {rounds + 1} phrases of the hold were typed. The wait at its end was {long_wait:.3f} s; "
        f"after short holds, {min(short_waits):.3f} to {max(short_waits):.3f} s."
    )
    flat = _is_flat(daemon_early, daemon_late) and worker_late[0] <= worker_early[0] * _WORKER_SLACK
    return rows, note, flat and heard == rounds + 1 and long_wait <= max(short_waits) + _WAIT_SLACK_S


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.soak")
    parser.add_argument("--model", default="base")
    parser.add_argument("--dictations", type=int, default=1000)
    parser.add_argument("--sleep-cycles", type=int, default=200)
    parser.add_argument("--hold-minutes", type=float, default=30)
    options = parser.parse_args()
    with ThreadPoolExecutor() as pool:
        many = pool.submit(many_dictations, options.model, options.dictations, options.sleep_cycles)
        hold = pool.submit(one_long_hold, options.model, options.hold_minutes)
        rows, notes, passed = zip(many.result(), hold.result(), strict=True)
    table(
        "Soak", ["from early to late", "MB", "threads", "descriptors"], [row for part in rows for row in part]
    )
    print("", *notes, sep="\n")
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
