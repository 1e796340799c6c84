import pytest

from tests.rig.hub import Hub, serving


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    for variable in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))


@pytest.fixture
def hub(empty_store):
    with serving(Hub()) as hub:
        yield hub
