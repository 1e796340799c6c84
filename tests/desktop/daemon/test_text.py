"""Each text feature once, with speech on the real desktop."""

import json
import sys

import pytest

from tests.rig.apps import open_gtk
from tests.rig.desktop import wait_until
from tests.rig.panel import Panel
from tests.rig.speech import TEXTS, words

REPORT, WINDOW = TEXTS["report"], TEXTS["window"]


def reads(user, text):
    wait_until(
        lambda: user.window.text == text, lambda: f"{text!r} in {user.window.text!r}\n{user.saykey.log}", 60
    )


def test_scratch_that_and_undo_erase_the_last_phrase_until_the_user_types(user):
    user.window = open_gtk(user.desktop)
    user.saykey.start(model="small")
    user.dictates("report", 1.2, "window", 1.2, "scratch")
    user.waits_for_saykey()
    reads(user, REPORT)
    user.dictates("window")
    reads(user, f"{REPORT} {WINDOW}")
    # As a key binding would run it.
    user.keyboard.down("super")
    user.keyboard.tap("f5")
    user.keyboard.up("super")
    user.saykey.cli("undo")
    reads(user, REPORT)
    user.keyboard.tap("z")
    reads(user, f"{REPORT}z")
    assert "typed or clicked" in user.saykey.cli("undo", check=False).stderr
    user.dictates("window")
    reads(user, f"{REPORT}z{WINDOW}")


def test_a_terminal_gets_a_line_break_only_by_a_rule(user):
    # The clip's last sound is now and then heard as a plural.
    plural = '[spoken.en]\nnew_paragraph = ["new paragraphs"]\n'
    user.saykey.start(model="small", settings=plural)
    user.dictates("report", 1.2, "paragraph")
    user.waits_for_saykey()
    reads(user, "please send the report today")
    rule = '[[apps]]\nmatch = "xterm"\nline_break = "enter"\nmethod = "paste"'
    user.saykey.configure(f'model = "small"\nlanguage = "en"\n{plural}{rule}')
    user.saykey.wait_for(language="en")
    user.dictates("window", 1.2, "paragraph")
    reads(user, "please send the report today the kitchen window is open\n\n")


def test_vocabulary_replacements_fillers_spoken_marks_and_the_hook(user):
    settings = f"""[text]
        vocabulary = ["Kubernetes", "metoprolol"]
        remove_fillers = true
        spoken_punctuation = true
        hook = '{sys.executable} -c "print(input().upper())"'
        replacements = {{ "the report" = "pytest" }}
        [spoken.en]
        fillers = ["please"]
        punctuation = {{ "today" = "!" }}"""
    user.saykey.start(settings=settings)
    user.dictates(1.0)
    user.dictates("report")
    reads(user, "SEND PYTEST!")


def test_history_is_in_the_tray_and_reaches_the_disk_only_by_choice(user):
    data = user.saykey.with_own_store("base").parent
    panel = Panel(user.desktop)
    user.saykey.start()
    assert user.is_told("Saykey is running").endswith(
        "Hold Right Ctrl to dictate. Tap it twice to go hands-free. "
        "New here? Choose Getting started in the tray's menu."
    )
    user.dictates("report")
    user.sees("report")
    assert not list(data.glob("history*"))
    user.saykey.configure('model = "base"\nlanguage = "en"\n[history]\nsave = true')
    user.saykey.wait_for(language="en")
    user.dictates("window")
    user.sees("report", "window")
    assert [
        json.loads(line)["text"] for line in user.saykey.cli("history", "--json").stdout.splitlines()
    ] == [REPORT, WINDOW]
    panel.choose("Recent", "Please")
    paste = ("xclip", "-o", "-selection", "clipboard")
    wait_until(lambda: user.desktop.run(*paste, check=False).stdout == REPORT, "the copy")
    user.saykey.cli("quit")
    assert user.saykey.cli("history", "KITCHEN").stdout.endswith(f"  {WINDOW}\n")
    user.saykey.cli("history", "--clear")
    assert not list(data.glob("history*"))


@pytest.mark.parametrize("by", ["second hotkey", "tray"])
def test_speaking_to_type_english(user, by):
    panel = Panel(user.desktop)
    user.saykey.start(model="small", settings='language = "fr"\n[hotkey]\ntranslate_key = "f10"')
    if by == "tray":
        panel.choose("Output", "Translated into English")
        user.saykey.wait_for(task="translate")
        user.window.focus()
    else:
        user.hotkey = ["f10"]
    user.dictates("french")
    user.waits_for_saykey()
    wait_until(lambda: {"family", "small"} <= set(words(user.window.text)), lambda: repr(user.window.text))
    assert not {"bonjour", "la", "maison", "très"} & set(words(user.window.text))
