import pytest

from tests.rig.desktop import Desktop
from tests.rig.user import User


@pytest.fixture
def user():
    with Desktop() as desktop:
        user = User(desktop)
        yield user
        user.close()
        if user.saykey.process:
            log = user.saykey.log
            assert "Traceback" not in log, log
            assert not {"report", "kitchen", "garden"} & set(log.casefold().split()), "words reached the log"
