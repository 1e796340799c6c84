"""Text behaviour, as scripts against a pretend text field. Only the recogniser and the desktop are faked."""

import asyncio
import shlex
import sys
import tomllib

import pytest

from saykey.desktop.interfaces import Desktop, TypingError, Window
from saykey.dictation.delivery import Delivery
from saykey.dictation.dictation import Dictation
from saykey.dictation.recovery import Recovery
from saykey.errors import SaykeyError
from saykey.settings.schema import Settings
from saykey.settings.values import Reader
from saykey.transcription.events import Final, Lull

EDITOR, TERMINAL, CHAT = Window(1, "Gedit"), Window(2, "XTerm"), Window(3, "Slack", "slack")
KEYS = {"enter": "\n", "shift+enter": "⇧\n"}


class User:
    """Also the focus, typist, hotkey source and notifier."""

    sees_other_input = types_while_held = True

    def __init__(self):
        self.window, self.fields, self.notices, self.ways = EDITOR, {}, [], set()
        self.fails_after = None
        self.configures("")

    def starts(self):
        self.delivery = Delivery(Desktop(*[self] * 7), self, lambda _: None)
        self.task = asyncio.create_task(self.delivery.run())

    def configures(self, toml):
        self.settings = Reader().read(tomllib.loads(toml), Settings)

    @property
    def text(self):
        return self.fields.get(self.window, "")

    def current(self):
        return self.window

    def notify(self, summary, body=""):
        self.notices.append(f"{summary}: {body}")

    async def type_text(self, text, method, gate, paste_chord=None):
        assert text.replace("\u00a0", " ").isprintable()
        self.ways.add((method, str(paste_chord)))
        self.fields[self.window] = self.text + text[: self.fails_after]
        if self.fails_after is not None:
            raise TypingError("It broke.", self.fails_after)

    async def press(self, chord, times, gate):
        self.fields[self.window] = (
            self.text[:-times] if chord.key == "backspace" else self.text + KEYS[str(chord)]
        )

    def types(self, text):
        self.fields[self.window] = self.text + text
        self.delivery.caret.note_input()

    def holds_key(self):
        self.dictation = Dictation(self.settings)
        self.delivery.enqueue(self.dictation)

    async def says(self, text, bridge=None, language="en"):
        self.dictation.add(Final(text, language, 0, 0, bridge), self.window)
        await asyncio.sleep(0)

    async def releases_key(self):
        self.dictation.close()
        await self.delivery.drained()

    async def dictates(self, *phrases, language="en"):
        """A phrase may be "bridge|text"."""
        self.holds_key()
        for phrase in phrases:
            bridge, _, text = phrase.rpartition("|")
            await self.says(text, bridge or None, language)
        await self.releases_key()


@pytest.fixture
async def user():
    user = User()
    user.starts()
    yield user
    user.task.cancel()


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
        ("en", ["Um, the comma stays."], "Um, the comma stays."),
    ],
)
async def test_phrases_join_into_prose(user, language, phrases, expected):
    await user.dictates(*phrases, language=language)
    assert (user.text, user.dictation.text, user.notices) == (expected, expected, [])


async def test_a_closing_mark_waits_for_the_next_phrase_a_lull_or_the_release(user):
    user.holds_key()
    await user.says("Send the report.")
    assert user.text == "Send the report"
    user.dictation.undelivered.put_nowait(Lull())
    await user.says("Thanks!")
    assert user.text == "Send the report. Thanks"
    await user.releases_key()
    assert user.text == "Send the report. Thanks!"


async def test_a_held_mark_is_not_typed_once_the_user_has_moved_on(user):
    user.holds_key()
    await user.says("See you.")
    user.types("\n")
    await user.releases_key()
    assert user.text == "See you\n"


async def test_dictations_carry_on_in_one_window_and_start_afresh_elsewhere_or_after_typing(user):
    for text in ("First,", "And second.", "third."):
        await user.dictates(text)
    user.types(" (")
    await user.dictates("Fourth.")
    assert user.text == "First, and second. Third. (Fourth."
    user.window = CHAT
    await user.dictates("fifth.")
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
async def test_the_users_words(user, language, heard, expected):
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
    await user.dictates(heard, language=language)
    assert user.text == expected


async def test_undo_erases_exactly_the_last_thing_typed_each_time(user):
    user.types("Mine. ")
    await user.dictates("One.")
    await user.dictates("Twö.")
    await user.delivery.undo()
    assert user.text == "Mine. One."
    await user.dictates("Scratch that.")
    assert user.text == "Mine. "
    with pytest.raises(SaykeyError, match="nothing to erase"):
        await user.delivery.undo()


@pytest.mark.parametrize("since", ["typed", "window has changed", "does not tell", "binding"])
async def test_undo_and_scratch_that_refuse_when_they_cannot_be_sure(user, since):
    await user.dictates("One.")
    if since in ("typed", "binding"):
        user.types("x")
    else:
        user.window = CHAT if "window" in since else None
    if since == "binding":
        user.delivery.caret.ignore_input_within(60)
    before = dict(user.fields)
    with pytest.raises(SaykeyError, match=since.replace("binding", "typed")):
        await user.delivery.undo()
    await user.dictates("Scratch that.")
    assert user.fields == before
    assert "Nothing was erased" in user.notices[0]


@pytest.mark.parametrize("window", [TERMINAL, Window(4, "org.gnome.Ptyxis"), Window(5, "foot"), None])
async def test_no_line_break_goes_to_a_terminal_or_to_an_unknown_window(user, window):
    user.window = window
    await user.dictates("Remove it, new line, now.", "New line.")
    assert user.text == "Remove it, Now."


async def test_an_application_has_its_own_rules(user):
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
    user.window = CHAT
    await user.dictates("Sure. I can, new line, OK?", ". Then|Then go.")
    assert user.text == "sure I can,⇧\nOK? then go"
    assert user.ways == {("paste", "ctrl+v")}
    user.window = TERMINAL
    await user.dictates("Git status.", "New line.")
    assert user.text == "git status\n"


def hook(script, timeout_s=30):
    return f"[text]\nhook_timeout_s = {timeout_s}\nhook = '''{shlex.join([sys.executable, '-c', script])} '''"


async def test_the_hook_rewrites_each_final_and_cannot_send_control_characters(user):
    user.configures(hook(r'print(input().upper() + "\x1b")'))
    await user.dictates("Echo $(hello).")
    assert (user.text, user.dictation.text) == ("ECHO $(HELLO).", "ECHO $(HELLO).")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (hook("print(input()); exit(3)"), "exited with 3"),
        (hook("import time; time.sleep(60)", 0.2), "more than 0.2 s"),
        (hook("pass"), "printed nothing"),
        (hook("while True: print(1)"), "more than 32768 bytes"),
        ('[text]\nhook = "no-such-command"', "could not be started"),
    ],
)
async def test_when_the_hook_fails_the_original_is_typed(user, settings, cause):
    user.configures(settings)
    await user.dictates("Secret words.")
    [notice] = user.notices
    assert (user.text, cause in notice, "Secret" in notice) == ("Secret words.", True, False)


async def test_a_failure_in_mid_typing_is_reported_and_the_text_kept(user):
    user.fails_after = 3
    await user.dictates("Secret words.")
    [notice] = user.notices
    assert notice.startswith("Some text was not typed: It broke.") and "Secret" not in notice
    assert (user.text, user.dictation.entries[0].sent, user.dictation.text) == ("Sec", "Sec", "Secret words.")


async def test_a_bug_in_a_typist_costs_one_phrase_which_is_kept_and_not_logged(user, monkeypatch, caplog):
    async def broken(text, *_):
        raise OSError(text)

    with monkeypatch.context() as patch:
        patch.setattr(user, "type_text", broken)
        await user.dictates("Hidden words.")
    assert "saykey last" in user.notices[0]
    assert "OSError" in caplog.text and "Hidden" not in caplog.text
    await user.dictates("Next.")
    assert user.text == "Next."


async def test_scratch_that_erases_nothing_in_a_window_it_was_not_said_in(user):
    await user.dictates("Keep this.")
    user.holds_key()
    user.dictation.add(Final("Scratch that.", "en", 0, 0), CHAT)
    await user.releases_key()
    assert user.text == "Keep this."


async def test_audio_stays_in_the_spool_until_its_text_is_typed(user, tmp_path):
    user.types_while_held = False
    user.holds_key()
    spool = user.dictation.recovery = Recovery(tmp_path / "spool.pcm")
    spool.append(b"AABBCC")
    user.dictation.add(Final("One.", "en", 0, 2), EDITOR)
    await asyncio.sleep(0)
    assert spool.read() == b"AABBCC"
    user.delivery.keys_released.set()
    await user.releases_key()
    assert spool.read() == b"CC"


async def test_where_held_keys_are_unsafe_text_waits_for_the_release(user):
    user.types_while_held = False
    user.holds_key()
    await user.says("Wait.")
    assert user.text == ""
    user.delivery.keys_released.set()
    await user.releases_key()
    assert user.text == "Wait."
