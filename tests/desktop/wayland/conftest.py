import pytest

from tests.desktop.contract.stages import move_into, sway_stage


@pytest.fixture(scope="module")
def shared_stage():
    with sway_stage() as stage:
        yield stage


@pytest.fixture
def stage(shared_stage, monkeypatch):
    move_into(shared_stage.desktop, monkeypatch)
    return shared_stage
