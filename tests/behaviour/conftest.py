import tempfile
from pathlib import Path

import pytest

from tests.rig.pretend import User


@pytest.fixture
def folders(monkeypatch):
    """In RAM where there is a folder for that, as a real runtime folder is."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as root:
        for variable in ("XDG_RUNTIME_DIR", "XDG_DATA_HOME"):
            (Path(root) / variable).mkdir()
            monkeypatch.setenv(variable, f"{root}/{variable}")
        yield Path(root)


@pytest.fixture
def user(folders):
    with User() as user:
        yield user
