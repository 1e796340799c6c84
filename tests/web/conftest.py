import pytest

from tests.rig.browser import Web, chromium
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop
from tests.rig.speech import sound
from tests.rig.user import User


def _check_logs(web):
    log = web.log.partition("\n")[2] + web.saykey.log
    assert "Traceback" not in log, log
    assert web.token not in log
    assert not {"kitchen", "garden"} & set(log.casefold().split()), "words reached the log"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser"), sound(1, "report", 1.5, "window", 60)) as browser:
        yield browser


@pytest.fixture(scope="module")
def headless():
    """The server and a daemon, with no display, bus or sound server."""
    with Desktop() as desktop:
        web = Web(Saykey(desktop).start("--no-desktop"))
        yield web
        _check_logs(web)


@pytest.fixture(scope="module")
def user():
    with Desktop() as desktop:
        user = User(desktop)
        user.web = Web(user.saykey.start())
        yield user
        user.close()
        _check_logs(user.web)
