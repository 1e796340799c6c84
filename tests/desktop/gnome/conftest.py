import pytest

from tests.rig.desktop import Desktop
from tests.rig.gnome import Gnome


@pytest.fixture(scope="module")
def gnome():
    with Desktop() as desktop:
        gnome = Gnome(desktop)
        yield gnome
        gnome.close()
