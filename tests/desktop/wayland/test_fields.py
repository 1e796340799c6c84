"""On Sway, the compositor names the process whose field is read."""

from tests.desktop.contract.stages import opening
from tests.desktop.contract.test_fields import opened, reads, text
from tests.rig import accessibility


async def test_the_field_of_the_focused_window_is_read(stage):
    accessibility.start(stage.desktop)
    # No window is active on a seat that has no keyboard.
    stage.desktop.spawn("wtype", "-s", "600000")
    async with opening() as backends:
        backends.fields.set_enabled(True)
        with opened(stage.desktop, "gtk3", stage.sway) as editor:
            editor.show("It was small^ but clean.")
            await reads(backends, text("It was small", " but clean."))
            stage.field("terminal")
            assert await backends.fields.read(backends.focus.current()) is None
