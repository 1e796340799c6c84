"""What arrives in the text field."""

import pytest

from saykey.desktop.interfaces import TypingError, Window
from saykey.errors import SaykeyError
from tests.rig.pretend import CHAT, EDITOR, TERMINAL


@pytest.mark.parametrize(
    ("language", "phrases", "expected"),
    [
        ("en", ["I think we should.", " wait for|Wait for Anna."], "I think we should wait for Anna."),
        ("en", ["Send it to.", " Anna today|Anna today."], "Send it to Anna today."),
        ("en", ["It rained.", ", so we|So we left."], "It rained, so we left."),
        ("en", ["It rained", ". We left|we left."], "It rained. We left."),
        ("en", ["Are you there?", ". I am|I am."], "Are you there? I am."),
        ("en", ["Then.", " I left|I left.", " with NASA|NASA."], "Then I left NASA."),
        ("en", ["Well...", "... maybe|Maybe not."], "Well maybe not."),
        ("en", ["One.", "Two."], "One. Two."),
        ("fr", ["Tu viens ?", " ? Oui|Oui !"], "Tu viens ? Oui !"),
        ("es", ["¿Vienes mañana?", " a la|A la fiesta."], "¿Vienes mañana a la fiesta?"),
        ("es", ["Hola.", ". ¿Cómo|¿cómo estás?"], "Hola. ¿Cómo estás?"),
        ("de", ["Ich sehe das.", " Haus dort|Haus dort."], "Ich sehe das Haus dort."),
        ("zh", ["今天天气很好。", "。我们|我们去公园。"], "今天天气很好。我们去公园。"),
        ("zh", ["你明天来吗？", "，我等|我等你。"], "你明天来吗？我等你。"),
        ("ja", ["今日は。", "雨です|雨です。"], "今日は雨です。"),
        ("en", ["We opened a new line of credit."], "We opened a new line of credit."),
        ("en", ["We need a new line."], "We need a new line."),
        ("en", ["New line managers start today."], "New line managers start today."),
        ("en", ["Dear Sam, new line, thanks."], "Dear Sam,\nThanks."),
        ("en", ["Done.", " new para|New paragraph.", "next."], "Done.\n\nNext."),
        ("fr", ["Bonjour.", "À la ligne.", "Merci."], "Bonjour.\nMerci."),
        ("es", ["Hola. Nuevo párrafo. Gracias."], "Hola.\n\nGracias."),
        ("de", ["Hallo.", "Neue Zeile", "Falsch.", "Streich das!", "Danke."], "Hallo.\nDanke."),
        ("en", ["Keep this.", ". Not|Not this.", "Scratch that.", " but|But this."], "Keep this. But this."),
        ("en", ["On Monday. Scratch that. On Tuesday."], "On Tuesday."),
        ("en", ["Don't scratch that itch."], "Don't scratch that itch."),
        ("en", ["If it itches, scratch that."], "If it itches, scratch that."),
        ("de", ["Alt.", "Lösch das, wenn du willst."], "Alt. Lösch das, wenn du willst."),
        ("en", ["I spoke with.", " uh, John|John about it."], "I spoke with John about it."),
        ("en", ['He said, "Stop."', ". Then|Then he left."], 'He said, "Stop." Then he left.'),
        ("en", ["At 5 p.m.", ". tomorrow|Tomorrow."], "At 5 p.m. tomorrow."),
        ("en", ["At 5 p.m.", ". We|We left."], "At 5 p.m. We left."),
        ("de", ["Am 3.", ". Mai|Mai."], "Am 3. Mai."),
        ("en", ["Coming?", " |Let me know."], "Coming? Let me know."),
        ("es", ["Dime.", " ¿V|¿Vienes?"], "Dime. ¿Vienes?"),
        ("en", ["Hello.", " and so|...and so on."], "Hello and so on."),
        ("en", ["Um, the comma stays."], "The comma stays."),
    ],
)
def test_phrases_join_into_prose(user, language, phrases, expected):
    user.dictates(*phrases, language=language)
    assert (user.text, user.last(), user.notices) == (expected, expected, [])


def test_a_closing_mark_waits_for_the_next_phrase_a_lull_or_the_release(user):
    user.holds_key()
    user.says("Send the report.")
    user.pauses(1.2)
    assert user.text == "Send the report"
    user.pauses(4)
    assert user.text == "Send the report."
    user.says("Thanks!")
    user.pauses(1.2)
    assert user.text == "Send the report. Thanks"
    user.releases_key()
    user.waits()
    assert user.text == "Send the report. Thanks!"


def test_a_held_mark_is_not_typed_once_the_user_has_moved_on(user):
    user.holds_key()
    user.says("See you.")
    user.pauses(1.2)
    user.types("\n")
    user.releases_key()
    user.waits()
    assert user.text == "See you\n"


def test_dictations_carry_on_in_one_window_and_start_afresh_elsewhere_or_after_typing(user):
    for text in ("First,", "And second.", "third."):
        user.dictates(text)
    user.types(" (")
    user.dictates("Fourth.")
    assert user.text == "First, and second. Third. (Fourth."
    user.screen.window = CHAT
    user.dictates("fifth.")
    assert user.text == "Fifth."


@pytest.mark.parametrize(
    ("language", "heard", "expected"),
    [
        ("en", "Pie test and PIE-TEST, not magpie testing.", "pytest and pytest, not magpie testing."),
        ("en", "Use see plus plus, or a.b but not axb.", r"Use C++, or \1 but not axb."),
        ("en", "Um, so, uh, we went to the ER. Uh-oh.", "So, we went to the ER. Uh-oh."),
        ("en", "I don't, don.", "I don't, Don."),
        ("en", 'He said "um, no" and, uh... left, um.', 'He said "no" and left.'),
        ("es", "¡Eh, tú! Está bien, ¿eh?", "¡Tú! Está bien."),
        ("de", "Ich glaube, äh, dass es geht.", "Ich glaube, dass es geht."),
        ("fr", "Tu viens, euh ?", "Tu viens ?"),
        ("pt", "Quero um café.", "Quero um café."),
        ("de", "Ähm, er kommt um acht.", "Er kommt um acht."),
        ("en", "Hello, comma, Sam. Period. how are you question mark.", "Hello, Sam. How are you?"),
        ("en", "Yes open parenthesis maybe close parenthesis full stop", "Yes (maybe)."),
        ("en", "Hello comma new line. Thanks", "Hello,\nThanks"),
        ("fr", "Tu viens point d’interrogation", "Tu viens ?"),
        ("es", "abrir interrogación vienes cerrar interrogación", "¿Vienes?"),
        ("it", "Ciao. A capo. Grazie.", "Ciao.\nGrazie."),
        ("zh", "我用派森写", "我用Python写"),
    ],
)
def test_the_users_words(user, language, heard, expected):
    user.configures(r"""
        [text]
        remove_fillers = true
        spoken_punctuation = true
        [text.replacements]
        "pie test" = "pytest"
        "see plus plus" = "C++"
        "don" = "Don"
        "a.b" = '\1'
        "派森" = "Python"
        [spoken.Italian]
        new_line = ["a capo"]
    """)
    user.dictates(heard, language=language)
    assert user.text == expected


def test_undo_erases_exactly_the_last_thing_typed_each_time(user):
    user.types("Mine. ")
    user.dictates("One.")
    user.dictates("Twö.")
    user.asks(user.controller.undo)
    assert user.text == "Mine. One."
    user.dictates("Scratch that.")
    assert user.text == "Mine. "
    with pytest.raises(SaykeyError, match="nothing to erase"):
        user.asks(user.controller.undo)


@pytest.mark.parametrize("since", ["typed", "window has changed", "does not tell", "binding"])
def test_undo_and_scratch_that_refuse_when_they_cannot_be_sure(user, since):
    user.dictates("One.")
    if since in ("typed", "binding"):
        user.types("x")
    else:
        user.screen.window = CHAT if "window" in since else None
    if since == "binding":
        user.runs_record("stop")
    before = dict(user.screen.fields)
    with pytest.raises(SaykeyError, match=since.replace("binding", "typed")):
        user.asks(user.controller.undo)
    user.dictates("Scratch that.")
    assert user.screen.fields == before
    assert "Nothing was erased" in user.notices[0]


@pytest.mark.parametrize("window", [TERMINAL, Window(4, "org.gnome.Ptyxis"), Window(5, "foot"), None])
def test_no_line_break_goes_to_a_terminal_or_to_an_unknown_window(user, window):
    user.screen.window = window
    user.dictates("Remove it, new line, now.", "New line.")
    assert user.text == ("remove it now" if window else "Remove it Now.")


def test_an_application_has_its_own_rules(user):
    user.configures("""
        [[apps]]
        match = "SLACK"
        line_break = "Shift+Enter"
        method = "paste"
        paste_chord = "ctrl+v"
        [[apps]]
        match = ["sl*", "xterm"]
        style = "plain"
        line_break = "enter"
    """)
    user.screen.window = CHAT
    user.dictates("Sure. I can, new line, OK?", ". Then|Then go.")
    assert user.text == "sure I can⇧\nOK? then go"
    assert user.screen.ways == {("paste", "ctrl+v")}
    user.screen.window = TERMINAL
    user.dictates("Git status.", "New line.")
    assert user.text == "git status\n"


def test_the_hook_rewrites_each_phrase_once_and_when_it_fails_the_original_is_typed(user, monkeypatch):
    async def run_hook(command, text, timeout_s):
        if "Secret" in text:
            raise SaykeyError("It exited with 3.")
        return f"<{text}>"

    monkeypatch.setattr("saykey.dictation.hook.run_hook", run_hook)
    user.configures('text.hook = "mine"')
    user.dictates("One.")
    user.asks(user.controller.type_last)
    assert (user.text, user.last()) == ("<One.> <One.>", "<One.>")
    user.dictates("Secret words.")
    [notice] = user.notices
    assert user.text.endswith("ecret words.") and "exited with 3" in notice and "Secret" not in notice


def test_a_failure_in_mid_typing_is_reported_and_the_text_kept(user):
    def break_down(batch):
        if "words" in batch:
            raise TypingError("It broke.")

    user.screen.on_typed = break_down
    user.dictates("Secret words.")
    [notice] = user.notices
    assert notice.startswith("Some text was not typed: It broke.") and "Secret" not in notice
    assert (user.text, user.last()) == ("Secret", "Secret words.")


def test_a_bug_in_a_typist_costs_one_phrase_which_is_kept_and_not_logged(user, caplog):
    def break_down(batch):
        if "Hidden" in batch:
            raise OSError(batch)

    user.screen.on_typed = break_down
    user.dictates("Hidden words.")
    assert "saykey last" in user.notices[0] and user.last() == "Hidden words."
    assert "OSError" in caplog.text and "Hidden" not in caplog.text.replace('"Hidden" in', "")
    user.dictates("Next.")
    assert user.text == "Next."


def test_scratch_that_erases_nothing_in_a_window_it_was_not_said_in(user):
    user.dictates("Keep this.")
    user.screen.window = CHAT
    user.holds_key()
    user.says("Scratch that.")
    user.screen.window = EDITOR
    user.releases_key()
    user.waits()
    assert user.text == "Keep this."
