"""The choice of model by measured speed, and the watch on slow phrases."""

import pytest

from saykey.engines.interfaces import Profile
from saykey.engines.whisper.family import FAMILY
from saykey.models.speeds import Speeds
from saykey.transcription.timing import PhraseTiming, TimingMonitor

ON_CPU = [profile for profile in FAMILY.profiles if profile.device == "cpu"]
*_, MEDIUM, SMALL, BASE, TINY = ON_CPU


@pytest.fixture
def speeds(empty_store):
    return Speeds("this machine")


def test_the_most_accurate_model_within_the_budget_wins_and_smaller_ones_are_not_measured(speeds):
    installed = [MEDIUM, SMALL, BASE]
    for expected, seconds in ((MEDIUM, 1.4), (SMALL, 0.5)):
        assert speeds.next_to_measure(installed, 1) == expected
        speeds.record(expected, seconds)
    assert speeds.next_to_measure(installed, 1) is None
    assert (speeds.best(installed, 1), speeds.best(installed, 2)) == (SMALL, MEDIUM)


def test_with_none_in_the_budget_the_fastest_wins_even_if_it_is_the_larger(speeds):
    speeds.record(BASE, 2)
    speeds.record(TINY, 3)
    assert speeds.best([BASE, TINY], 1) == BASE


def test_results_are_stored_until_the_hardware_changes(speeds):
    speeds.record(SMALL, 0.5)
    assert (Speeds("this machine").of(SMALL), Speeds("another").of(SMALL)) == (0.5, None)


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [('{"cpu small": 1}}', 1.0), ('{"cpu small": null}}', None), ("[]}", None), ("", None)],
)
def test_a_damaged_file_counts_as_no_results(speeds, tmp_path, seconds, expected):
    speeds.record(SMALL, 0.5)
    (tmp_path / "saykey/speeds.json").write_text('{"setup": "this machine", "seconds": ' + seconds)
    assert Speeds("this machine").of(SMALL) == expected


@pytest.mark.parametrize(("seconds", "suggested"), [(0.3, MEDIUM), (0.8, None), (2.5, BASE)])
def test_a_model_is_suggested_if_it_would_likely_be_the_better_choice(speeds, seconds, suggested):
    speeds.record(SMALL, seconds)
    assert speeds.worth_downloading(ON_CPU, SMALL, 1) == suggested


def test_a_slow_phrase_is_counted_with_its_cause_and_a_very_slow_one_logged(caplog):
    monitor = TimingMonitor()
    for _ in range(5):
        monitor.record(PhraseTiming("small", 2, 2, 0.3, 0.3, 0.6))
    monitor.record(PhraseTiming("small", 2, 20, 2, 2, 4))
    assert monitor.slow_count == 0
    monitor.record(PhraseTiming("small", 2, 2, 2, 2, 0.6))
    assert (monitor.slow_count, "other programs" in monitor.last_cause, caplog.text) == (1, True, "")
    monitor.record(PhraseTiming("small", 2, 2, 6, 0.3, 0.6, was_loading=True))
    assert "took 6.0 s: the model was loading" in caplog.text


def test_one_custom_models_speed_is_not_taken_for_anothers_but_estimates_it():
    small, large = (Profile("custom cpu", f"me/{cost}", "cpu", "int8", 1, 1, cost) for cost in (2, 20))
    speeds = Speeds("here")
    speeds.record(small, 0.5)
    assert (speeds.of(small), speeds.of(large), speeds.estimate(large, [small])) == (0.5, None, 5)
