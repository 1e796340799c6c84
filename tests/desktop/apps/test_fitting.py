import pytest

from tests.desktop.daemon.conftest import user
from tests.desktop.daemon.test_fitting import fits

__all__ = ["user"]


@pytest.mark.parametrize("kind", ["gtk4", "qt5", "qt6", "chromium", "firefox", "libreoffice"])
def test_text_fits_the_field_and_a_password_is_not_kept(user, kind):
    fits(user, kind)
