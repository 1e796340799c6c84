"""Speaking one language and typing another. The pretend translator writes in capitals."""

import pytest

from saykey.desktop.interfaces import KeyAction, KeyEvent
from saykey.engines.engine import Translate, Translation
from saykey.settings.hotkey import Hotkey
from tests.rig.pretend import CHAT, EDITOR, TERMINAL

FRENCH = '[translation]\nto = "fr"\n'


@pytest.fixture
def user(user):
    user.configures(FRENCH)
    return user


def hosts(user):
    return sorted(worker.host for worker in user.workers.alive)


def crashes_translator(user):
    think = user.workers.think

    def crashing(part, order):
        if isinstance(order, Translate):
            [worker] = [each for each in user.workers.alive if each.host == "translator"]
            user.loop.call_soon(worker.crash)
        return think(part, order)

    user.workers.think = crashing


def test_a_pause_to_think_does_not_split_a_sentence(user):
    user.dictates("I think we should.", " wait|Wait for the report.", ". Then|Then we decide.")
    assert user.voice.sentences == ["I think we should wait for the report.", "Then we decide."]
    assert user.text == "I THINK WE SHOULD WAIT FOR THE REPORT. THEN WE DECIDE."


def test_a_sentence_is_typed_once_the_next_has_begun_or_after_a_lull(user):
    user.holds_key()
    user.says("Send the report.")
    user.pauses(2)
    assert user.text == ""
    user.says("Call Anna.", bridge=". Call")
    user.pauses(2)
    assert user.text == "SEND THE REPORT"
    user.pauses(4)
    assert user.text == "SEND THE REPORT. CALL ANNA."


def test_commands_are_spoken_in_the_users_language_and_line_breaks_stay(user):
    user.dictates(
        "Dear Tom comma new paragraph come on Monday.", ". Scratch|Scratch that.", ". Come|Come today."
    )
    assert user.text == "DEAR TOM,\n\nCOME TODAY."
    assert user.voice.sentences == ["Dear Tom,", "Come today."]


def test_scratch_that_erases_a_translated_sentence(user):
    user.dictates("Send the report. Call Anna.")
    user.dictates("Scratch that.")
    assert user.text == "SEND THE REPORT."


def test_a_sentence_that_only_looks_like_a_command_is_translated(user):
    user.dictates("Correct the figures to show the total.")
    assert user.text == "CORRECT THE FIGURES TO SHOW THE TOTAL."


def test_numbers_addresses_and_the_users_words_come_through(user):
    user.configures(f'{FRENCH}[text]\nvocabulary = ["metoprolol"]\nreplacements = {{ sig = "Best,\\nJo" }}')
    user.dictates("Take 0.5 mg of metoprolol and mail jo@example.org, sig")
    assert user.text == "TAKE 0.5 mg OF metoprolol AND MAIL jo@example.org, Best,\nJo"


def test_what_the_translator_writes_is_text_and_never_a_key(user):
    user.voice.translate = lambda _: "Salut\n\x1b\tle monde."
    user.dictates("Hello world.")
    assert user.text == "Salut le monde."


def test_the_history_keeps_the_original(user):
    user.dictates("Send the report.")
    [item] = user.history.recent()
    assert (item.text, item.said, user.last()) == ("SEND THE REPORT.", "Send the report.", "SEND THE REPORT.")


def test_speech_in_the_target_language_is_typed_as_ever(user):
    user.holds_key()
    user.says("Envoie le rapport.", "fr")
    user.pauses(1.5)
    assert (user.text, user.voice.sentences) == ("Envoie le rapport", [])


def test_a_pair_with_no_model_goes_through_english(user):
    user.configures('[translation]\nto = "nl"')
    user.voice.translate = lambda question: f"{question.target} {question.text}"
    user.dictates("God morgon.", language="sv")
    assert user.text == "Nl en God morgon."


def test_a_language_with_no_translator_is_typed_as_said_with_a_notice(user):
    user.configures('[translation]\nto = "la"')
    user.dictates("Send the report.")
    assert user.text == "Send the report." and user.told("Latin")


def test_it_wakes_at_the_key_press_and_sleeps_with_the_rest(user):
    user.holds_key()
    assert hosts(user) == ["speech", "translator"]
    user.says("Send the report.")
    user.releases_key()
    user.waits()
    user.pauses(121)
    assert hosts(user) == []


def test_it_is_not_woken_for_a_dictation_that_does_not_need_it(user):
    user.configures('[[hotkey.extra]]\nkey = "f8"\ntranslate_to = "fr"')
    user.dictates("Send the report.")
    assert (user.text, hosts(user)) == ("Send the report.", ["speech"])


@pytest.mark.parametrize(
    ("window", "hotkey", "target"),
    [
        (EDITOR, "dictate", "fr"),
        (CHAT, "dictate", "de"),
        (TERMINAL, "dictate", None),
        (CHAT, "dictate to es", "es"),
        (CHAT, "translate", None),
    ],
)
def test_a_hotkey_beats_an_application_which_beats_the_setting(user, window, hotkey, target):
    user.configures(
        f'{FRENCH}[hotkey]\ntranslate_key = "f7"\nextra = [{{ key = "f8", translate_to = "Spanish" }}]\n'
        '[[apps]]\nmatch = "slack"\ntranslate_to = "de"\n[[apps]]\nmatch = "xterm"\ntranslate_to = "none"'
    )
    targets = []
    user.voice.translate = lambda question: targets.append(question.target) or "Done."
    user.screen.window = window
    user.holds_key(hotkey)
    user.says("Send the report.")
    user.releases_key(hotkey)
    user.waits()
    assert user.text and targets == ([target] if target else [])


def test_if_it_keeps_crashing_the_original_is_typed_and_no_enter_sends_it(user):
    crashes_translator(user)
    user.screen.window = CHAT
    user.dictates("Send the report.", ". Call|Call Anna.", ". Press|Press enter.")
    assert user.text == "Send the report. Call Anna."
    assert len(user.told("was not translated")) == len(user.told("Enter was not pressed")) == 1


def test_one_sentence_that_fails_spoils_no_other(user):
    user.voice.translate = lambda question: "" if "report" in question.text else question.text.upper()
    user.dictates("Send the report.", ". Call|Call Anna.")
    assert user.text == "Send the report. CALL ANNA." and user.told("was not translated")


def test_a_translator_that_would_break_the_memory_limit_is_not_loaded(user):
    user.configures('[limits]\nram_mb = 250\n[translation]\nto = "nl"')
    user.dictates("God morgon.", language="sv")
    assert user.text == "God morgon." and user.told("limits.ram_mb") and not user.voice.sentences


def test_a_spoken_enter_follows_the_translation(user):
    user.screen.window = CHAT
    user.dictates("See you.", ". Press|Press enter.")
    assert (user.text, user.notices) == ("SEE YOU.\n", [])


@pytest.mark.parametrize(("kind", "has_clicked"), [("text", True), ("password", True), ("password", False)])
def test_a_sentence_that_has_waited_does_not_follow_the_caret_elsewhere(user, kind, has_clicked):
    user.clicks_into("^")
    user.runs_record("toggle")
    user.says("Send the report.")
    user.pauses(2)
    user.screen.kind = kind
    if has_clicked:
        user.clicks_into("[Mine]", kind)
    user.pauses(5)
    user.runs_record("toggle")
    user.waits()
    assert (
        user.text == "Mine" * has_clicked and user.told("not typed") and user.kept() == ["SEND THE REPORT."]
    )


@pytest.mark.parametrize("translate", [lambda _: (5, "Done."), lambda _: (0.1, "")])
def test_the_users_enter_sends_nothing_that_is_not_translated(user, translate):
    think = user.workers.think

    def slow_or_failing(part, order):
        if not isinstance(order, Translate):
            return think(part, order)
        seconds, text = translate(order)
        return seconds, Translation(text)

    user.workers.think, user.screen.window = slow_or_failing, CHAT
    user.holds_key()
    user.says("We accept.")
    user.releases_key()
    user.does(user.screen.on_key, KeyEvent(KeyAction.ENTER, user.now, chord=Hotkey("enter")))
    user.waits()
    assert user.text in ("Done.", "We accept.") and user.told("Enter was not pressed")


def test_undo_reaches_back_past_the_sentence_that_is_waiting(user):
    user.dictates("One is here.", ". Two|Two is here.", ". Undo|Undo that.", ". Undo|Undo that.")
    assert user.text == ""


def test_everyday_words_are_left_alone_only_where_a_replacement_wrote_them(user):
    user.configures(f'{FRENCH}[text.replacements]\ngonna = "going to"\nbye = "see you"')
    user.dictates("I am going to leave, bye")
    assert user.text == "I AM GOING TO LEAVE, see you"


def test_a_slow_translation_and_one_behind_it_do_not_follow_the_caret_into_a_password_field(user):
    user.workers.take(4, lambda order, answer: isinstance(order, Translate) and "SEND" in answer.text)
    user.clicks_into("^")
    user.holds_key()
    user.says("Send it.")
    user.pauses(1.2)
    user.says("Call Anna.", bridge=". Call")
    user.releases_key()
    user.pauses(1)
    user.clicks_into("^", "password")
    user.waits()
    assert (user.text, user.last()) == ("", "SEND IT. CALL ANNA.")


def test_a_snippet_is_not_translated_and_does_not_stop_a_held_enter(user):
    user.configures(FRENCH + '[text.replacements]\n"sign off" = "Yours,\\nJo"')
    user.screen.window = CHAT
    user.holds_key()
    user.says("Sign off.")
    user.releases_key()
    user.does(user.screen.on_key, KeyEvent(KeyAction.ENTER, user.now, chord=Hotkey("enter")))
    user.waits()
    assert user.text.endswith("Jo\n") and not user.notices


def test_a_cancelled_dictation_does_not_wait_for_the_translator(user):
    user.workers.take(999, lambda order, _: isinstance(order, Translate))
    user.holds_key()
    user.says("Send the report.")
    user.releases_key()
    user.pauses(1)
    user.escapes()
    user.waits_until(lambda: not user.controller.busy, 1)
    assert user.last() == "Send the report."


def test_a_password_is_never_translated(user):
    user.clicks_into("^", "password")
    user.dictates("open sesame")
    assert (user.text, user.voice.sentences) == ("open sesame", [])


def test_words_that_were_waiting_for_their_sentence_outlive_the_daemon(user):
    user.holds_key()
    user.says("Send the report.")
    user.pauses(2)
    user.configures("")
    user.restarts(killed=True)
    assert (user.text, user.last()) == ("", "SEND THE REPORT.")


def test_quitting_while_it_hangs_keeps_the_original(user):
    user.workers.take(999, lambda order, _: isinstance(order, Translate))
    user.holds_key()
    user.says("Send the report.")
    user.releases_key()
    user.restarts()
    assert user.last() == "Send the report."
