"""Dictating into applications whose field can be read. The slow ones are in desktop/apps."""

from contextlib import closing

from tests.rig import accessibility
from tests.rig.editors import open_editor
from tests.rig.fitting import check_fitting


def fits(user, kind, settings=""):
    def dictates(clip):
        user.dictates(clip)
        user.waits_for_saykey()

    accessibility.start(user.desktop)
    accessibility.switch_on(user.desktop)
    user.saykey.start(model="parakeet", settings=f'language = "en"\n{settings}')
    with closing(open_editor(user.desktop, kind)) as editor:
        check_fitting(user, editor, dictates, lambda: user.keyboard.tap("f20"))


def test_text_fits_the_field_and_a_password_is_not_kept(user):
    # Pasting is the harder case, as it can clear a selection.
    fits(user, "gtk3", 'typing.method = "paste"')
