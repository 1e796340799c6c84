"""Someone at a pretend desktop, in front of the real controller, microphone, scheduler, stream and delivery.

Only the edges are faked: the input device, the workers, the clock and the text field. Each word that is
spoken is one block of audio, whose samples all hold the word's number.
"""

import asyncio
import itertools
import os
import re
import tomllib
from array import array
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from saykey.audio.device import Fallbacks
from saykey.audio.microphone import Microphone
from saykey.audio.pcm import FRAME, RATE
from saykey.desktop.interfaces import (
    Desktop,
    Field,
    HotkeySource,
    KeyAction,
    KeyEvent,
    SessionEvent,
    TypingError,
    Window,
)
from saykey.dictation.controller import DictationController
from saykey.dictation.history import History
from saykey.engines.engine import (
    Answer,
    Bridge,
    DetectVoice,
    IdentifyLanguage,
    Language,
    Speak,
    Speech,
    Transcribe,
    Transcript,
    Translate,
    Translation,
    VoiceActivity,
)
from saykey.engines.interfaces import Abilities, Part, Profile
from saykey.errors import MicrophoneError
from saykey.events import Events, Notice
from saykey.models.add_ons import AddOns
from saykey.models.manager import ModelManager
from saykey.resources.scheduler import Resources
from saykey.resources.worker import Load
from saykey.settings.languages import LANGUAGES
from saykey.settings.schema import Settings
from saykey.settings.values import SettingsReader
from tests.rig.clock import JumpingLoop
from tests.rig.workers import HARDWARE, Workers

EDITOR, TERMINAL, CHAT = Window(1, "Gedit"), Window(2, "XTerm"), Window(3, "Slack", "slack")
BLOCK = 3 * FRAME
BLOCK_S = BLOCK / RATE
ROOM_NOISE = 1
MODEL = Part(name="pretend", engine="", abilities=Abilities(frozenset(LANGUAGES), True, True), memory_mb=100)
_KEYS = {"enter": "\n", "shift+enter": "⇧\n"}


class Voicebox:
    """The words that have been spoken, and a recogniser that knows them by their numbers."""

    def __init__(self):
        self.words = [None, None]
        self.questions = []
        # Words that it finds no text for.
        self.unclear = set()
        self.load_s, self.pass_s = 0.4, 0.15
        # What the translator was given. It writes in capitals.
        self.sentences = []
        self.translate = lambda question: question.text.upper()

    def add(self, text, language, bridge):
        self.words.append(SimpleNamespace(text=text, language=language, bridge=bridge))
        return len(self.words) - 1

    def think(self, part, order):
        if isinstance(order, DetectVoice):
            return 0.002, VoiceActivity(
                [0.99 if each > ROOM_NOISE else 0.01 for each in _frames(order.pcm)], b""
            )
        if isinstance(order, Translate):
            self.sentences.append(order.text)
            return self.pass_s, Translation(self.translate(order))
        if isinstance(order, IdentifyLanguage):
            return 0.01, Language(order.likely[0])
        if isinstance(order, Speak):
            return self.pass_s, Speech(f"{part.name}: {order.text}".encode(), RATE)
        if isinstance(order, Bridge):
            return self.pass_s, Transcript(self._heard(order.after)[0].bridge, order.language)
        if isinstance(order, Transcribe):
            self.questions.append(order)
            heard = self._heard(order.pcm)
            text = " ".join(word.text for word in heard if word.text not in self.unclear)
            return self.pass_s, Transcript(text, heard[0].language, missed=self._missed(order.pcm))
        return self.load_s if isinstance(order, Load) and part.memory_mb else 0.01, Answer()

    def _missed(self, pcm):
        frames = enumerate(_frames(pcm))
        unclear = [
            at for at, number in frames if number > ROOM_NOISE and self.words[number].text in self.unclear
        ]
        return [(unclear[0] * FRAME / RATE, (unclear[-1] + 1) * FRAME / RATE)] if unclear else []

    def _heard(self, pcm):
        return [self.words[number] for number, _ in itertools.groupby(_frames(pcm)) if number > ROOM_NOISE]


def _frames(pcm):
    return memoryview(pcm).cast("h")[::FRAME]


class InputDevice:
    on_audio = None
    is_plugged_in = True

    def open(self, name, on_audio, on_end):
        if not self.is_plugged_in:
            raise MicrophoneError("No microphone could be opened.")
        self.on_audio = lambda pcm: on_audio(pcm, ())
        return Fallbacks()

    def close(self):
        self.on_audio = None


class Screen(HotkeySource):
    """The hotkey source, the focus, the fields and the typist, which asks the gate before each word."""

    sees_other_input = types_while_held = True
    chord_over_selection = "ctrl+v"

    def __init__(self):
        self.window, self.fields, self.ways = EDITOR, {}, set()
        self.on_key, self.swallows_escape, self.holds_back_enter = None, False, False
        self.blank_keys = self.preparations = self.fresh_starts = 0
        self.on_typed = lambda text: None
        self.batch_s = 0.01
        # What the focused field is, if it can be read; what is selected in it, and after the caret.
        self.kind, self.selected, self.after = None, "", ""
        self.read_s, self.is_read = 0.05, True

    def set_enabled(self, enabled):
        self.is_read = enabled

    async def read(self, window):
        before = None if self.kind == "password" else self.fields.get(window, "")
        field = self.is_read and self.kind and Field(self.kind, before, self.after, bool(self.selected))
        await asyncio.sleep(self.read_s)
        return field or None

    def listen(self, hotkeys, on_event):
        self.on_key = on_event

    def set_recording(self, recording):
        self.swallows_escape = recording

    def hold_back_enter(self, holding):
        self.holds_back_enter = holding

    def break_lone_tap(self):
        self.blank_keys += 1

    def close(self):
        self.on_key = None

    def current(self):
        return self.window

    def prepare(self):
        self.preparations += 1

    async def wait_out_menu(self):
        pass

    def begin_dictation(self):
        self.fresh_starts += 1

    async def type_text(self, text, method, gate, paste_chord=None):
        assert text.replace("\u00a0", " ").isprintable()
        self.ways.add((method, str(paste_chord)))
        sent = 0
        try:
            while sent < len(text):
                await gate()
                batch = text[sent : (text + " ").index(" ", sent + 1)]
                self.on_typed(batch)
                self.put(batch)
                sent += len(batch)
                await asyncio.sleep(self.batch_s)
        except TypingError as error:
            raise TypingError(str(error), sent) from None

    async def press(self, chord, times, gate):
        for _ in range(times):
            await gate()
            self.on_typed("")
            if chord.key == "backspace":
                self.fields[self.window] = self.fields[self.window][:-1]
            else:
                self.put(_KEYS[str(chord)])
            await asyncio.sleep(self.batch_s)

    def put(self, text):
        self.fields[self.window], self.selected = self.fields.get(self.window, "") + text, ""


class _OneModel(ModelManager):
    def plan(self):
        profile = Profile("pretend", "pretend", "cpu", "int8", 1, MODEL.memory_mb)
        return SimpleNamespace(choice=lambda: (profile, ""), part=lambda _: MODEL, helpers=list, fitting=[])


class _Installed(AddOns):
    def find(self, model, kind):
        return Part(name=model, engine="", host=kind, lane=kind, memory_mb=100)


class User:
    def __init__(self):
        self.screen, self.device, self.voice = Screen(), InputDevice(), Voicebox()
        self.workers = Workers(self.voice.think)
        self.settings, self.notices = Settings(language="auto"), []
        self._held_up = None
        self._start()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        try:
            if kind is None:
                self.quits()
        finally:
            self._drop_loop()

    @property
    def now(self):
        return self.loop.now

    @property
    def text(self):
        return self.screen.fields.get(self.screen.window, "") + self.screen.selected + self.screen.after

    @property
    def is_recorded(self):
        return self.device.on_audio is not None

    @property
    def is_held_up(self):
        return self._held_up is not None

    def told(self, phrase):
        return [notice for notice in self.notices if phrase in notice]

    def configures(self, toml):
        self.settings = SettingsReader().read({"language": "auto"} | tomllib.loads(toml), Settings)
        self.does(self.controller.configure, self.settings)
        self.history.settings, self.models.settings = self.settings.history, self.settings
        self.models.add_ons.settings = self.settings

    def does(self, action, *arguments):
        """It reaches the daemon now, or after the hold-up."""
        if self._held_up is None:
            self.loop.call_soon(action, *arguments)
            self._run_until(self.now)
        else:
            self._held_up.append((action, arguments))

    def asks(self, command, *arguments):
        """Runs a coroutine of the daemon's to its end, while the microphone hears only the room."""
        task = self.loop.create_task(command(*arguments))
        self.waits_until(task.done)
        return task.result()

    def key(self, action, hotkey="", typed=""):
        event = KeyEvent(action, self.now, hotkey, typed)
        self.does(lambda: self.screen.on_key and self.screen.on_key(event))

    def presses_key(self, hotkey="dictate"):
        self.key(KeyAction.PRESSED, hotkey)

    def holds_key(self, hotkey="dictate"):
        self.presses_key(hotkey)
        self.pauses(0.35)

    def releases_key(self, hotkey="dictate"):
        self.key(KeyAction.RELEASED, hotkey)

    def taps_key(self):
        self.presses_key()
        self.pauses(BLOCK_S)
        self.releases_key()

    def escapes(self):
        self.key(KeyAction.ESCAPE)

    def types(self, text):
        self.screen.put(text)
        for each in text:
            self.key(KeyAction.OTHER_INPUT, typed="a" if each.isalpha() else each if each in " .," else "")

    def clicks_into(self, text, kind="text"):
        """^ is the caret, or [ and ] are around the selection."""
        screen, parts = self.screen, re.split(r"[\[\]]", text.replace("^", "[]"))
        screen.fields[screen.window], screen.selected, screen.after = parts
        screen.kind = kind
        self.key(KeyAction.OTHER_INPUT)

    def runs_record(self, action):
        self.does(self.controller.record, action, self.now)

    def locks(self, locked=True):
        self.does(self.controller.on_session, SessionEvent.LOCKED if locked else SessionEvent.UNLOCKED)

    def says(self, text, language="en", bridge=""):
        """`bridge` is what the recogniser will write across the pause before it."""
        for word in text.split(" "):
            self._sounds(self.voice.add(word, language, bridge))

    def pauses(self, seconds):
        for _ in range(round(seconds / BLOCK_S)):
            self._sounds(ROOM_NOISE)

    def waits_until(self, condition, seconds=120):
        for _ in range(round(seconds / BLOCK_S)):
            if condition():
                return
            self.pauses(BLOCK_S)
        raise AssertionError(f"Still waiting after {seconds} s: {self.notices}")

    def waits(self):
        self.waits_until(lambda: not self.controller.busy)

    def dictates(self, *phrases, language="en"):
        """A phrase may be "bridge|text"."""
        self.holds_key()
        for number, phrase in enumerate(phrases):
            self.pauses(1.2 if number else 0)
            bridge, _, text = phrase.rpartition("|")
            self.says(text, language, bridge)
        self.releases_key()
        self.waits()

    def last(self):
        return self.asks(self.controller.last)

    def kept(self):
        """What `saykey history` lists, the oldest first."""
        return [item.text for item in self.asks(self.history.search, "", 1000)][::-1]

    @contextmanager
    def holding_up(self, frozen, key_delay_s=0):
        """The event loop stands still. If the whole process is `frozen`, its audio is lost too."""
        self._held_up, self._is_frozen = [], frozen
        yield
        waiting, self._held_up = self._held_up, None

        def catch_up():
            for action, arguments in waiting:
                action(*arguments)

        self.loop.call_later(key_delay_s, catch_up) if key_delay_s else self.loop.call_soon(catch_up)
        if frozen and self.device.on_audio:
            # The audio thread may well be the first to run again.
            self.device.on_audio(_block(ROOM_NOISE))
        self._run_until(self.now + key_delay_s)

    def quits(self):
        self.asks(self.controller.close)
        self.asks(self.resources.close)
        self._run_until(self.now + 1)
        assert not asyncio.all_tasks(self.loop)
        assert not self.bugs, self.bugs

    def restarts(self, killed=False):
        if killed:
            files = {file: file.read_bytes() for file in recovery_files()}
            self._drop_loop()
            # Whatever its tasks did as they were dropped, a killed process does nothing.
            for file in recovery_files():
                file.unlink()
            for file, content in files.items():
                file.write_bytes(content)
        else:
            self.quits()
            self._drop_loop()
        self._start()

    def _start(self):
        async def build():
            events = self.events = Events()
            events.subscribe(Notice, lambda notice: self.notices.append(f"{notice.summary}: {notice.body}"))
            self.resources = Resources(self.settings, HARDWARE, events, self.workers)
            models = self.models = _OneModel(self.settings, self.resources, None, events)
            models.add_ons = _Installed(self.settings, self.resources, SimpleNamespace(running={}), events)
            self.history = History(self.settings, models, events)
            desktop = Desktop(*[self.screen] * 7, fields=self.screen)
            microphone = Microphone(self.device, self.settings.audio)
            self.controller = DictationController(
                self.settings, desktop, microphone, models, self.history, events
            )
            self.controller.configure(self.settings)
            self.history.announce_leftovers()

        self.loop, self.bugs = JumpingLoop(), []
        self.loop.set_exception_handler(lambda _, context: self.bugs.append(context))
        self.loop.run_until_complete(build())

    def _drop_loop(self):
        if tasks := asyncio.all_tasks(self.loop):
            for task in tasks:
                task.cancel()
            self.loop.run_until_complete(asyncio.wait(tasks, timeout=1))
        self.loop.close()
        self.device.close()
        self.workers.started.clear()

    def _sounds(self, number):
        def deliver():
            if self.device.on_audio:
                self.device.on_audio(_block(number))

        if self._held_up is None:
            self.loop.call_later(BLOCK_S / 2, deliver)
            self._run_until(self.now + BLOCK_S)
        else:
            self.loop.now += BLOCK_S / 2
            if not self._is_frozen:
                deliver()
            self.loop.now += BLOCK_S / 2

    def _run_until(self, time):
        # A hair later, so that all that is due by then has run its course.
        self.loop.call_at(time + 1e-6, self.loop.stop)
        self.loop.run_forever()


def _block(number):
    return array("h", [number]).tobytes() * BLOCK


def recovery_files():
    return [
        file
        for file in Path(os.environ["XDG_DATA_HOME"]).parent.rglob("*")
        if file.suffix in (".pcm", ".json")
    ]
