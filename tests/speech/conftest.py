import pytest

from tests.rig.speech import STORE


@pytest.fixture(autouse=True)
def store(monkeypatch, tmp_path):
    """The tests' own models, and no settings, display or sound."""
    for name, value in (STORE | {"XDG_CONFIG_HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
