"""All that other programs could rely on in the release is still there. More may be added."""

import json

import pytest

from tests.release.surface import RECORDED, tour


@pytest.fixture(scope="module")
def seen():
    return tour()


@pytest.mark.parametrize("part", ["command", "exit", "json", "reply", "event", "websocket"])
def test_nothing_is_removed_and_no_type_changes(seen, part):
    recorded = {name: was for name, was in json.loads(RECORDED.read_text()).items() if name.startswith(part)}
    assert recorded
    broken = [
        f"{name}: was {was}, is {' or '.join(seen[name]) or 'gone'}"
        for name, was in recorded.items()
        if not seen[name] or seen[name] - set(was.replace("number", "number or integer").split(" or "))
    ]
    assert not broken, "\n".join(broken)
