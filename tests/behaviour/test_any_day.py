"""Random days of dictation, in which anything may go wrong at any moment."""

import math
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from saykey.audio.listener import PRE_ROLL_S, TAIL_S
from saykey.dictation.dictation import STALE_S
from saykey.errors import SaykeyError
from saykey.resources.scheduler import ATTEMPTS
from tests.rig.pretend import BLOCK_S, CHAT, EDITOR, User, recovery_files

BATCHES, DAYS_IN_A_BATCH, DICTATIONS_IN_A_DAY = 4, 250, 10
MISSED = "speech was missed"


def numbers(text):
    return [int(number) for number in re.findall(r"[wW](\d+)", text)]


class Day:
    """It knows what the user did and meant, and nothing of how Saykey works. Words are known by number."""

    def __init__(self, user, seed):
        self.user, self.random = user, random.Random(seed)
        self.spoken = 0
        self.typed = []
        # Said to a Saykey that was listening; said before a cancel; and not said to Saykey at all.
        self.owed, self.cancelled, self.private = set(), set(), set()
        # Owed words that nothing has got in the way of, so that keeping them would not be enough.
        self.undisturbed, self.is_disturbed, self.crashes = set(), False, 0
        # The windows that had the focus in each word's dictation, up to that word.
        self.windows, self.windows_so_far = {}, set()
        self.key_is_down = self.is_locked = self.is_deaf = False
        self.stopped_at = self.chatted_at = -math.inf
        self.keeps_open = self.pick(True, False, False)
        self.key, self.mode = self.pick("ctrl_r", "f9"), self.pick("hold", "hold", "toggle")
        user.configures(f"""
            hotkey = {{ key = "{self.key}", mode = "{self.mode}" }}
            audio.keep_open = {str(self.keeps_open).lower()}
            commit.silence_s = 0.3
        """)
        user.screen.types_while_held = self.pick(True, False)
        user.screen.batch_s = self.pick(0.01, 0.15)
        user.screen.on_typed = self.check_typing
        user.voice.load_s, user.voice.pass_s = self.pick((0.3, 0.05), (0.3, 0.3), (3, 1))

    def pick(self, *choices):
        return self.random.choice(choices)

    def run(self):
        for _ in range(DICTATIONS_IN_A_DAY):
            self.dictate()
            between = [
                self.breathe,
                self.chat,
                self.shortcut,
                self.mishap,
                self.cancel,
                self.pause,
                self.restart,
            ]
            for step in self.random.choices(between, [8, 4, 3, 3, 1, 1, 1], k=self.pick(0, 0, 1, 2)):
                step()
        return self.check_the_end()

    def dictate(self):
        self.is_toggled = self.mode == "toggle" or self.random.random() < 0.2
        middle = self.random.choices([self.say, self.breathe, self.mishap], [8, 2, 1], k=self.pick(1, 2, 4))
        [end] = self.random.choices([self.stop, self.give_up, self.lock], [14, 1, 1])
        steps = [self.start, *middle, end]
        if self.random.random() < 0.15:
            self.hold_up(steps)
        else:
            for step in steps:
                step()

    def hold_up(self, steps):
        """Takes some of the steps while Saykey is held up."""
        user, frozen = self.user, self.pick(True, False)
        first, last = sorted(self.random.sample(range(len(steps) + 1), 2))
        for step in steps[:first]:
            step()
        began, spoken, told = user.now, self.spoken, len(user.told(MISSED))
        with user.holding_up(frozen, key_delay_s=self.pick(0, 0.01)):
            self.is_deaf = frozen or first == 0
            for step in steps[first:last]:
                step()
            is_void = first == 0 and last == len(steps) and steps[-1] != self.stop
            must_tell = self.is_deaf and self.spoken > spoken and not is_void
            user.pauses(self.pick(0.7, 3))
            # The lock has no time of its own, so what follows it may be kept, though never typed.
            if last == len(steps) and steps[-1] != self.lock:
                self.chat()
            if is_stale := first == 0 and self.is_toggled and user.now - began > STALE_S / 2:
                user.pauses(STALE_S)
        self.is_deaf = False
        user.pauses(0.4)
        # The user sees that a stale one has not begun, and leaves it.
        for step in [] if is_stale else steps[last:]:
            step()
        if must_tell:
            user.pauses(1)
            assert len(user.told(MISSED)) > told, "speech was missed in silence"

    def press(self):
        self.user.presses_key()
        self.user.does(setattr, self, "key_is_down", True)

    def release(self):
        self.user.does(setattr, self, "key_is_down", False)
        self.user.releases_key()

    def tap(self):
        self.press()
        self.user.pauses(BLOCK_S)
        self.release()

    def start(self):
        self.user.pauses(
            max(0, self.chatted_at + PRE_ROLL_S + BLOCK_S - self.user.now) if self.keeps_open else 0
        )
        self.windows_so_far, self.is_disturbed = {self.user.screen.window}, self.user.workers.are_doomed
        if not self.is_toggled:
            self.press()
            self.user.pauses(0.35)
        elif self.pick(True, False, False):
            self.user.runs_record("toggle")
        else:
            for _ in range(1 if self.mode == "toggle" else 2):
                self.tap()

    def stop(self):
        if not self.is_toggled:
            self.release()
        elif self.pick(True, False, False):
            self.user.runs_record(self.pick("stop", "toggle"))
        else:
            self.tap()
        self.stopped_at = self.user.now

    def give_up(self):
        self.cancel()
        self.release()

    def cancel(self):
        self.pick(self.user.escapes, lambda: self.user.runs_record("cancel"))()
        self.note_cancel()

    def lock(self):
        self.user.locks()
        self.user.does(setattr, self, "is_locked", True)
        self.note_cancel()
        self.release()
        self.breathe()
        self.user.does(setattr, self, "is_locked", False)
        self.user.locks(False)

    def disturb(self):
        self.undisturbed.intersection_update(self.typed)
        self.is_disturbed = True

    def note_cancel(self):
        self.disturb()
        self.user.does(self.cancelled.update, range(self.spoken + 1))
        self.stopped_at = self.user.now

    def say(self):
        self.spoken += 1
        self.windows[self.spoken] = {EDITOR, CHAT} if self.is_deaf else set(self.windows_so_far)
        if not self.is_deaf:
            self.owed.add(self.spoken)
            self.undisturbed.update([] if self.is_disturbed else [self.spoken])
        self.user.says(f"w{self.spoken}")

    def breathe(self):
        self.user.pauses(self.pick(0.1, 0.5))

    def chat(self):
        self.user.pauses(max(0, self.stopped_at + TAIL_S + BLOCK_S - self.user.now))
        is_recorded = self.user.controller.recording if self.keeps_open else self.user.is_recorded
        assert self.user.is_held_up or not is_recorded, "recording, though nobody asked"
        self.spoken += 1
        self.private.add(self.spoken)
        self.user.says(f"w{self.spoken}")
        self.chatted_at = self.user.now

    def shortcut(self):
        if self.key == "ctrl_r":
            self.press()
        self.user.types("c")
        self.release()

    def mishap(self):
        user = self.user
        if self.pick(True, False):
            user.screen.window = CHAT if user.screen.window == EDITOR else EDITOR
            self.windows_so_far.add(user.screen.window)
            self.disturb()
        else:
            user.workers.are_doomed = self.random.random() < 0.15
            user.does(user.workers.crash)
            self.crashes += 1
            if user.workers.are_doomed or self.crashes >= ATTEMPTS:
                self.disturb()

    def pause(self):
        self.user.asks(self.user.controller.pause)
        self.chat()
        self.user.does(self.user.controller.resume)

    def restart(self):
        self.user.restarts(killed=self.pick(True, False))
        self.disturb()
        self.stopped_at = self.chatted_at = -math.inf

    def check_typing(self, batch):
        screen = self.user.screen
        assert not self.is_locked, "typed on the lock screen"
        assert screen.types_while_held or not self.key_is_down, "typed with a key down"
        for number in numbers(batch):
            assert number not in self.private, "overheard speech was typed"
            assert number not in self.cancelled, "typed after a cancel"
            assert screen.window in self.windows[number], "typed into a window that it was not said to"
            assert number > max(self.typed, default=0), "typed twice, or out of order"
            self.typed.append(number)

    def check_the_end(self):
        user = self.user
        user.workers.are_doomed = False
        user.waits()
        self.chat()
        with suppress(SaykeyError):
            user.last()
        kept, untyped = set(numbers(" ".join(user.kept()))), self.owed - set(self.typed)
        assert untyped <= kept, "words were lost"
        assert not untyped & self.undisturbed, "words were kept that could have been typed"
        assert not kept & self.private, "overheard speech was kept"
        assert untyped <= self.cancelled or user.told("`saykey last`"), "words were kept in silence"
        return Counter(undisturbed=len(self.undisturbed), kept=len(untyped), private=len(self.private))


@pytest.mark.parametrize("batch", range(BATCHES))
def test_every_word_is_typed_once_or_kept_and_nothing_is_typed_or_recorded_unasked(folders, caplog, batch):
    words = Counter()
    for seed in range(batch * DAYS_IN_A_BATCH, (batch + 1) * DAYS_IN_A_BATCH):
        try:
            with User() as user:
                words += Day(user, seed).run()
            assert not [record for record in caplog.records if record.levelname == "ERROR"]
        except BaseException as error:
            error.add_note(f"The day's seed is {seed}.")
            raise
        for file in recovery_files():
            file.unlink()
    # The days were neither all smooth nor all spoilt.
    assert min(words["undisturbed"], words["kept"], words["private"]) > DAYS_IN_A_BATCH
