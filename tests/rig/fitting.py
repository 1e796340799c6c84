"""What dictation must do in every application that can be read, with the real daemon and real speech."""

from tests.rig.desktop import wait_until

# What is in the field, and what it holds after "The kitchen window is open."
FITS = [
    ("^", "The kitchen window is open."),
    ("It is cold.^", "It is cold. The kitchen window is open."),
    ("I think^ again.", "I think the kitchen window is open again."),
    ("I know [it], Ann.", "I know the kitchen window is open, Ann."),
]


def shows(editor, text):
    wait_until(
        lambda: editor.text.replace("\u00a0", " ").rstrip("\n") == text,
        lambda: f"{text!r} in {editor.text!r}",
        60,
    )


def check_fitting(user, editor, dictates, click):
    """`click` is the user's input, without which the caret is not known to have moved."""
    for field, expected in FITS:
        editor.show(field)
        click()
        dictates("window")
        shows(editor, expected)
    editor.show("Mine.^")
    click()
    dictates("report")
    shows(editor, "Mine. Please send the report today.")
    dictates("scratch")
    shows(editor, "Mine.")
    if "password" in editor.widgets:
        editor.show("", "password")
        click()
        dictates("morning")
        shows(editor, "good morning")
        assert "morning" not in user.saykey.cli("history", "--json").stdout
    assert "Mine" not in user.saykey.cli("history", "--json").stdout + user.saykey.log
