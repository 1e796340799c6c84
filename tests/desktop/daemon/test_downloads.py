"""The daemon and a model that is not there yet."""

import pytest

from tests.rig.desktop import wait_until
from tests.rig.hub import hub_with_real, serving


@pytest.fixture
def hub(user):
    """It has tiny. The user has base, and has chosen tiny."""
    with serving(hub_with_real("tiny")) as hub:
        user.saykey.with_own_store("base")
        user.saykey.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        user.saykey.configure('model = "tiny"\n')
        yield hub


def test_an_installed_model_serves_while_the_chosen_one_cannot_be_had_until_download_is_pressed(user, hub):
    repos, hub.repos = hub.repos, {}
    status = user.saykey.start(model=None).status()
    assert (status["model"], status["state"]) == ("base", "error")
    assert '"base" is used meanwhile' in user.is_told("HTTP 403")
    user.dictates("report")
    user.sees("report")

    hub.repos = repos
    assert user.saykey.ask("download", model="tiny")["ok"]
    user.saykey.wait_for(model="tiny", error=None, preparing=False, timeout=120)
    user.dictates("window")
    user.sees("report", "window")


def test_a_download_goes_on_through_an_edit_of_the_limits_and_clients_share_it(user, hub):
    hub.held_at = 1_000_000
    hub.may_send.clear()
    user.saykey.start(model=None, settled=False)
    assert hub.sending.wait(60)
    user.saykey.configure('model = "tiny"\nlanguage = "en"\nlimits.threads = 1')
    assert "tiny" in user.saykey.wait_for(language="en")["download"]
    user.saykey.ask("download", model="tiny")
    hub.may_send.set()
    user.saykey.wait_for(model="tiny", preparing=False, timeout=120)
    assert hub.starts == [0]


def test_a_download_that_is_no_longer_wanted_ends(user, hub):
    hub.may_send.clear()
    user.saykey.start(model=None, settled=False)
    assert hub.sending.wait(60)
    user.saykey.ask("use", model="base")
    user.saykey.wait_for(download=None, preparing=False)
    wait_until(lambda: len(user.saykey.processes()) == 2, "only the daemon and its worker")


@pytest.mark.parametrize(
    "fault",
    [
        "print('Junk', flush=True); os._exit(3)",
        "os.kill(os.getpid(), 9)",
        "sys.modules['huggingface_hub'] = None",
    ],
    ids=["junk", "killed", "exception"],
)
def test_a_download_that_fails_in_an_unforeseen_way_gives_an_error_and_is_tried_again(user, hub, fault):
    custom = user.desktop.root / "sitecustomize.py"
    custom.write_text(f"import os, sys\nif 'saykey.models.downloads' in sys.orig_argv: {fault}")
    user.saykey.env["PYTHONPATH"] = str(user.desktop.root)
    status = user.saykey.start(model=None).status()
    assert "saykey models download tiny" in status["error"] and status["download"] is None
    custom.unlink()
    user.saykey.cli("wake")
    user.saykey.wait_for(model="tiny", error=None, preparing=False, timeout=120)
