"""What spoken commands do at the desktop. The rules for their words are in unit/text."""

import pytest

from saykey.events import WordTaught
from tests.rig.pretend import CHAT, TERMINAL


def test_commands_reach_into_the_last_dictation(user):
    user.types("Mine. ")
    user.dictates("We meet on Monday. Ask Jon. It is wrong.")
    for command, expected in [
        ("Scratch that.", "We meet on Monday. Ask Jon."),
        ("Undo that.", "We meet on Monday. Ask Jon. It is wrong."),
        ("Correct Monday to Friday.", "We meet on Friday. Ask Jon. It is wrong."),
        ("Spell that J O H N.", "We meet on Friday. Ask John. It is wrong."),
        ("Delete last word.", "We meet on Friday. Ask John. It is"),
        ("Right.", "We meet on Friday. Ask John. It is right."),
    ]:
        user.dictates(command)
        assert (user.text, user.notices) == (f"Mine. {expected}", [])


def test_last_gives_a_dictation_as_it_was_mended(user):
    user.dictates("Meet on Monday.")
    user.dictates("Correct Monday to Friday.")
    user.dictates("Add that word.")
    assert user.kept() == ["Meet on Monday.", "Meet on Friday.", ""]
    user.dictates("Correct Friday to Sunday. Thanks.")
    assert user.last() == "Meet on Sunday. Thanks."


def test_the_history_has_what_was_said_beside_what_was_typed(user):
    user.configures("history.save = true")
    user.dictates("Um, ten euros.")
    user.dictates("All wrong. Scratch that.")
    user.restarts()
    found = [(each.text, each.said) for each in user.asks(user.history.search, "", 10)]
    assert found == [("", "All wrong. Scratch that."), ("€10.", "Um, ten euros.")]


def test_add_that_word_teaches_the_word_that_was_just_mended(user):
    taught = []
    user.events.subscribe(WordTaught, lambda event: taught.append(event.word))
    user.dictates("Ask Shivon today.", "Correct Shivon to Siobhan.", "Add that word.")
    user.dictates("Use Kubernetes.")
    user.dictates("Add that word.")
    assert (user.text, taught) == ("Ask Siobhan today. Use Kubernetes.", ["Siobhan", "Kubernetes"])


def test_a_pause_inside_a_number_is_mended_unless_the_user_has_typed(user):
    user.dictates("Give two hundred.", " fifty|Fifty milligrams.")
    assert user.text == "Give 250 mg."
    user.holds_key()
    user.says("On Monday.")
    user.pauses(1.2)
    user.types("!")
    user.says("No wait, Friday.", bridge=", no")
    user.releases_key()
    user.waits()
    assert user.text.startswith("Give 250 mg. On Monday!") and user.text.endswith("wait, Friday.")


def test_an_emoji_is_never_erased(user):
    user.configures('text.replacements = { smile = "😀" }')
    user.dictates("Good smile indeed.", "Delete last word.", "Scratch that.")
    assert user.text == "Good 😀" and user.told("erase some of its characters differently")


def test_enter_is_pressed_only_once_the_dictation_has_ended(user):
    user.holds_key()
    user.says("See you. Press enter.")
    user.pauses(6)
    assert user.text == "See you."
    user.releases_key()
    user.waits()
    user.dictates("Next.")
    assert (user.text, user.notices) == ("See you.\nNext.", [])


@pytest.mark.parametrize("reason", ["escape", "focus", "typed", "missed", "terminal", "unknown"])
def test_enter_is_not_pressed_when_in_doubt(user, reason):
    user.screen.window = {"terminal": TERMINAL, "unknown": None}.get(reason, user.screen.window)
    user.voice.unclear = {"not"} if reason == "missed" else set()
    user.holds_key()
    user.says("Do not send. Press enter.")
    user.pauses(1.2)
    if reason == "focus":
        user.screen.window = CHAT
    {"escape": user.escapes, "typed": lambda: user.types("x")}.get(reason, lambda: None)()
    user.releases_key()
    user.waits()
    assert "\n" not in "".join(user.screen.fields.values())
    assert reason == "escape" or user.told("Enter was not pressed")


def test_a_rule_allows_enter_in_a_terminal(user):
    user.configures('[[apps]]\nmatch = "xterm"\npress_enter = true')
    user.screen.window = TERMINAL
    user.dictates("Git new line status. Press enter.")
    assert user.text == "git status\n"


def test_stop_listening_ends_a_hands_free_recording(user):
    user.runs_record("toggle")
    user.says("That is all. Stop listening.")
    user.waits_until(lambda: not user.is_recorded, 3)
    user.waits()
    assert user.text == "That is all."


def test_a_snippet_is_typed_exactly_in_any_style(user):
    user.configures(
        'text.replacements = { "sign off" = "Yours,\\n  jo." }\napps = [{ match = "*", style = "plain" }]'
    )
    user.dictates("Sign off.")
    assert user.text == "Yours,\n  jo."


def test_the_hook_can_take_a_whole_dictation(user, monkeypatch):
    given = []

    async def run_hook(command, text, timeout_s):
        given.append((text, user.text))
        return text.upper()

    monkeypatch.setattr("saykey.dictation.hook.run_hook", run_hook)
    user.configures('[text]\nhook = "mine"\nhook_scope = "dictation"')
    user.dictates("One new line two.", "Wrong.", "Scratch that.", "Three.", "Press enter.")
    assert given == [("One\nTwo. Three.", "")]
    assert (user.text, user.last()) == ("ONE\nTWO. THREE.\n", "ONE\nTWO. THREE.")


@pytest.fixture
def hook(user, monkeypatch):
    """It changes nothing, and notes what it is given."""
    given = []

    async def run_hook(command, text, timeout_s):
        given.append(text)
        return text

    monkeypatch.setattr("saykey.dictation.hook.run_hook", run_hook)
    return given


@pytest.mark.parametrize(
    ("phrases", "expected", "given"),
    [
        (["Hello.", "Scratch that.", "Scratch that."], "", []),
        (["Correct Monday to Friday. Thanks.", "Bye."], "We meet Friday. Thanks. Bye.", ["Thanks. Bye."]),
        (["Wrong. Scratch that. Right."], "We meet Monday. Right.", ["Right."]),
    ],
)
def test_commands_work_the_same_with_a_hook_for_the_whole_dictation(user, hook, phrases, expected, given):
    user.dictates("We meet Monday.")
    user.configures('[text]\nhook = "mine"\nhook_scope = "dictation"')
    user.dictates(*phrases)
    assert (user.text, hook) == (expected, given)


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [
        (["Type your name and.", " press|Press enter."], "Type your name and press enter."),
        (["Give point.", " five|Five milligrams."], "Give point five milligrams."),
    ],
)
def test_what_a_pause_split_stays_words_where_it_cannot_be_revised(user, hook, phrases, expected):
    user.configures('text.hook = "mine"')
    user.dictates(*phrases)
    assert user.text == expected


@pytest.mark.parametrize("command", ["Scratch that.", "Correct Jon to Joan."])
def test_enter_does_not_follow_a_command_that_failed(user, command):
    user.dictates("You are fired.")
    if "Scratch" in command:
        user.types(" ok")
    user.dictates(command, "Press enter.")
    assert "\n" not in user.text and user.told("Enter was not pressed")


@pytest.mark.parametrize(("kind", "word"), [(None, "Monday"), ("text", "Friday")])
def test_enter_is_pressed_over_again_only_where_the_field_shows_a_line_break(user, kind, word):
    user.screen.kind = kind
    user.dictates("On Monday new line thanks.")
    user.dictates("Correct Monday to Friday.")
    assert user.text == f"On {word}\nThanks." and bool(user.told("over again")) == (not kind)


@pytest.mark.parametrize("rule", ['line_break = "shift+enter"', 'line_break = "enter"\npress_enter = false'])
def test_other_rules_do_not_allow_enter_in_a_terminal(user, rule):
    user.configures(f'[[apps]]\nmatch = "xterm"\n{rule}')
    user.screen.window = TERMINAL
    user.dictates("Reboot. Press enter.")
    assert user.text == "reboot"


def test_a_correction_that_is_cut_short_is_kept_whole(user):
    user.dictates("Ask Jon about the long list.")

    def leave(batch):
        user.screen.window = CHAT if "about" in batch else user.screen.window

    user.screen.on_typed = leave
    user.dictates("Correct Jon to John.")
    assert user.told("is kept") and user.last() == "Ask John about the long list."
