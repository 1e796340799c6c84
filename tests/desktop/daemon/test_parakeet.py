"""Parakeet in the daemon, and how it gets there."""

import pytest

from tests.rig.desktop import wait_until
from tests.rig.hub import add_broken_parakeet, hub_with_real, serving
from tests.rig.panel import Panel
from tests.rig.speech import install_model
from tests.rig.voice import VOICE

# With this budget, the choice does not depend on how busy the machine is.
SETTINGS = "limits.threads = 1\nengine.budget_s = 60\n"


@pytest.fixture
def hub(user):
    """It has base, which is the first download for one thread."""
    with serving(hub_with_real("base")) as hub:
        add_broken_parakeet(hub)
        user.saykey.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        user.saykey.configure(f'{SETTINGS}language = "en"')
        yield hub


def asked_for_parakeet(hub):
    return any("parakeet" in path for _, path in hub.requests)


def restart(user):
    user.saykey.cli("quit")
    user.saykey.process.wait(30)
    return user.saykey.start(model=None).status()


def test_a_new_install_dictates_with_whisper_while_parakeet_comes_and_can_skip_it(user, hub):
    store, panel = user.saykey.with_own_store(VOICE), Panel(user.desktop)
    assert "2.5 GB" in user.saykey.cli("models", "download").stderr
    hub.held_at = 20_000_000
    hub.may_send.clear()
    user.saykey.start(model=None)
    assert "2.5 GB" in user.is_told("Skip it in the tray")
    wait_until(
        lambda: "parakeet" in (each := user.saykey.status()["download"] or "") and " 0 %" not in each,
        "progress",
    )
    user.window.focus()
    user.dictates("report")
    user.sees("report")

    assert (store / ".staging/parakeet").exists()
    panel.choose("Skip this download")
    user.saykey.wait_for(model="base", download=None, offer=None)
    wait_until(lambda: not (store / ".staging/parakeet").exists(), "the download to be deleted")
    assert not [*store.rglob("*.safetensors")]
    hub.requests.clear()
    assert restart(user)["offer"] is None and not asked_for_parakeet(hub)


def test_a_download_that_fails_leaves_whisper_working_and_says_so(user, hub):
    user.saykey.with_own_store()
    user.saykey.start(model=None)
    assert "models skip" in user.is_told('"parakeet" could not be fetched')
    user.dictates("report")
    user.sees("report")
    user.saykey.cli("models", "skip")
    user.saykey.wait_for(model="base", offer=None, error=None)


def test_an_install_that_it_did_not_suit_is_only_offered_it_when_it_does(user, hub):
    user.saykey.with_own_store()
    user.saykey.configure(f'{SETTINGS}language = "ja"')
    user.saykey.start(model=None).ask("set", key="language", value="en", was="ja")
    user.is_told("saykey models download parakeet")
    assert not asked_for_parakeet(hub)


def test_an_upgrade_is_told_once_and_changes_only_when_parakeet_is_there(user, hub):
    store = user.saykey.with_own_store("base")
    user.saykey.start(model=None)
    user.is_told("saykey models download parakeet")
    status = restart(user)
    assert (status["model"], status["offer"], asked_for_parakeet(hub)) == ("base", "parakeet", False)
    assert sum("parakeet" in " ".join(notice) for notice in user.notifications.seen) == 1

    (store / "parakeet").symlink_to(install_model("parakeet"))
    user.saykey.cli("models", "download", "parakeet")
    user.saykey.wait_for(model="parakeet", offer=None, preparing=False, timeout=120)
    follower = user.saykey.follow(text=True)
    user.dictates("garden", 1.2, "report")
    user.sees("garden", "report")
    assert any(follower.values("interim", "text"))
