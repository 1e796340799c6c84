"""The one owner of dictations. Keys, commands, pausing and the screen lock all come through here."""

import asyncio
import logging
from dataclasses import replace

from saykey.audio.microphone import Microphone
from saykey.desktop.interfaces import Desktop, KeyAction, KeyEvent, SessionEvent
from saykey.dictation.delivery import KEPT, Delivery
from saykey.dictation.dictation import Dictation, State
from saykey.dictation.gestures import CONFIRM_S, DOUBT_S, Gesture, Gestures
from saykey.dictation.held_enter import HeldEnter
from saykey.dictation.history import History
from saykey.errors import SaykeyError
from saykey.events import Background, Events, log_bug, within
from saykey.models.manager import ModelManager
from saykey.resources.fair_lock import Priority
from saykey.settings.schema import HotkeyRule, Settings
from saykey.speaking.read_aloud import ReadAloud
from saykey.transcription.options import StreamOptions

log = logging.getLogger(__name__)

PAUSED = "Saykey is paused. Run `saykey resume`."
WORK_IN_FLIGHT_S = 30
QUIT_WAIT_S = 10
# The keys of a binding that runs `saykey record` reach us as ordinary input, just before the command.
_BINDING_KEYS_S = 1.0
# Stands for a key that is out of sight, such as a binding's. It may be down until the recording ends.
_UNSEEN_KEY = "unseen"


class DictationController:
    def __init__(
        self,
        settings: Settings,
        desktop: Desktop,
        microphone: Microphone,
        models: ModelManager,
        history: History,
        events: Events,
    ) -> None:
        self.paused = False
        self._settings = settings
        self._desktop = desktop
        self._microphone = microphone
        self._models = models
        self._history = history
        self._events = events
        self._loop = asyncio.get_running_loop()
        self._gestures = Gestures(settings.hotkey)
        self._delivery = Delivery(desktop, events)
        self._held_enter = HeldEnter(desktop, self._delivery, events)
        self.read_aloud = ReadAloud(models.add_ons, microphone, events)
        self._background = Background(events)
        # The oldest first. Only the newest can be recording.
        self._dictations: dict[Dictation, asyncio.Task[None]] = {}
        self._keys_down: set[str] = set()
        # Why the last press began no dictation. It is told only if the press turns out to be meant.
        self._refusal: SaykeyError | None = None
        self._recent_language: str | None = None
        self._suspending = False
        # Stops the keys of `undo` and `last --type`, which belong to no dictation.
        self._commands_cancelled = asyncio.Event()

    @property
    def locked(self) -> bool:
        return self._delivery.locked

    @property
    def recording(self) -> Dictation | None:
        dictation = self._listening
        return dictation if dictation and dictation.state is not State.TENTATIVE else None

    @property
    def is_hands_free(self) -> bool:
        """Not under `saykey record start`, whose binding may be held."""
        is_unheld = self.recording is not None and self.recording.state is State.HANDS_FREE
        return is_unheld and _UNSEEN_KEY not in self._keys_down

    @property
    def busy(self) -> bool:
        """Whether a dictation is being recorded, decoded or typed."""
        return self._delivery.turn.locked() or any(each.is_confirmed for each in self._dictations)

    def configure(self, settings: Settings) -> None:
        """On DesktopError, nothing has changed."""
        if not self.paused:
            self._desktop.hotkeys.listen(settings.hotkey.named_keys, self.on_key)
        self._desktop.fields.set_enabled(settings.text.read_field)
        self._settings, self._gestures.settings = settings, settings.hotkey
        self._update()

    def on_key(self, event: KeyEvent) -> None:
        if event.action is KeyAction.PRESSED:
            self.read_aloud.stop()
            self._keys_down.add(event.hotkey)
            for seconds in (CONFIRM_S, DOUBT_S):
                self._loop.call_later(seconds, self._on_key_still_down, event, seconds)
        elif event.action is KeyAction.RELEASED:
            self._keys_down.discard(event.hotkey)
        elif event.action is KeyAction.LOST_SIGHT:
            self._keys_down.discard(event.hotkey)
            if self._is_held:
                self._keys_down.add(_UNSEEN_KEY)
        elif event.action is KeyAction.ENTER:
            self._held_enter.pass_on(event, self._commands_cancelled)
        elif event.action is not KeyAction.IDLE_INPUT:
            self._delivery.note_input(event.time, is_text=bool(event.typed))
        if self._may_open_menu(event):
            self._desktop.typist.break_lone_tap()
        if not event.hotkey and event.typed is not None:
            self._delivery.caret.note_typed(event.typed)
        if self._is_available or event.action is KeyAction.ESCAPE:
            self._obey(self._gestures.of(event, self._listening is not None), event.time)
        if event.hotkey:
            self._update()

    def on_session(self, event: SessionEvent) -> None:
        log.info("session: %s", event.name.lower())
        self._suspending = event is SessionEvent.SUSPENDING
        if event in (SessionEvent.LOCKED, SessionEvent.UNLOCKED):
            self._delivery.locked = event is SessionEvent.LOCKED
        if event in (SessionEvent.LOCKED, SessionEvent.SUSPENDING):
            self._cancel(self._loop.time(), unwanted=False)
        self._update()

    def record(self, action: str, time: float, rule: HotkeyRule | None = None) -> None:
        """Start, stop, toggle or cancel, as `saykey record` asked at `time`."""
        self._delivery.ignore_input_since(time - _BINDING_KEYS_S)
        if action != "stop":
            self.read_aloud.stop()
        if action in ("start", "toggle") and self._is_available:
            self._desktop.typist.break_lone_tap()
        if action == "cancel":
            # Also the way out of a release that was never seen.
            self._keys_down.clear()
            self._obey([Gesture.CANCEL], time)
        elif action == "stop" or (action == "toggle" and self.recording):
            self._obey([Gesture.FINISH], time)
        elif not self.recording:
            self._require_available()
            self._models.retry()
            self._gestures.reset()
            (self._listening or self._begin(time, rule)).confirm(State.HANDS_FREE, time)
            if action == "start":
                self._keys_down.add(_UNSEEN_KEY)
        self._update()

    async def last(self) -> str:
        """The text of the latest dictation that has any."""
        for dictation in [each for each in self._dictations if not each.is_listening]:
            await dictation.decoded()
        texts = (dictation.text for dictation in reversed(self._dictations))
        return next(filter(str.strip, texts), "") or await self._history.last()

    async def type_last(self) -> None:
        if self.recording:
            raise SaykeyError("A dictation is being recorded. End it first.")
        cancelled = self._commands_cancelled
        await self._delivery.type_again(text := await self.last(), self._settings, cancelled)
        self._history.mark_typed(text)

    async def read(self, text: str | None = None, language: str = "") -> None:
        """Speak `text`, or else the last dictation."""

        async def source() -> tuple[str, str]:
            if text is not None:
                return text, language
            # Only once it is in the history is its language known.
            await self._settled()
            return (last := await self.last()), language or self._history.language_of(last)

        self._require_available()
        if self._listening:
            raise SaykeyError("A dictation is being recorded, and would hear the voice. End it first.")
        await self.read_aloud.read(source)

    async def undo(self) -> None:
        self._require_available()
        cancelled = self._commands_cancelled
        if not self._listening:
            await self._settled()
        await self._delivery.undo(self._settings, cancelled)

    async def wake(self) -> None:
        self._require_available()
        await self._models.wake()

    async def sleep(self) -> None:
        self.read_aloud.stop()
        if self.recording or not await self._models.resources.sleep(WORK_IN_FLIGHT_S):
            raise SaykeyError(
                "A dictation is under way, so the model stays awake. Try again when it has ended."
            )

    async def pause(self) -> None:
        self._refuse_dictations()
        if not await self._models.resources.sleep(WORK_IN_FLIGHT_S) and self.paused:
            await self._abort()
            await self._models.stop()

    def resume(self) -> None:
        if self.paused:
            self._desktop.hotkeys.listen(self._settings.hotkey.named_keys, self.on_key)
            # Whatever the user did meanwhile went unseen.
            self._delivery.note_input(self._loop.time() - _BINDING_KEYS_S)
            self.paused = False
            self._update()

    async def close(self, patience_s: float = QUIT_WAIT_S) -> None:
        """Type what was said. What takes too long is left for the next daemon."""
        self._refuse_dictations()
        await within(patience_s, self._settled())
        await self._abort()

    @property
    def _listening(self) -> Dictation | None:
        return next((each for each in self._dictations if each.is_listening), None)

    @property
    def _is_held(self) -> bool:
        return any(each.state is State.HELD for each in self._dictations)

    @property
    def _is_available(self) -> bool:
        return not (self.paused or self.locked)

    def _require_available(self) -> None:
        if not self._is_available:
            raise SaykeyError(PAUSED if self.paused else "The screen is locked.")

    def _on_key_still_down(self, press: KeyEvent, seconds: float) -> None:
        self._obey(self._gestures.of_staying_down(press, seconds), press.time + seconds)

    def _may_open_menu(self, event: KeyEvent) -> bool:
        """Whether applications may be about to see a lone tap of Alt or Super."""
        # A desktop that matches the keys itself would end the hold at any other key.
        if event.action is not KeyAction.PRESSED or not self._desktop.hotkeys.sees_other_input:
            return False
        hotkey = self._settings.hotkey.named_keys.get(event.hotkey)
        keys = (hotkey.key, *hotkey.modifiers) if hotkey else ()
        return self._is_available and any(key.startswith(("alt", "super")) for key in keys)

    def _obey(self, gestures: list[Gesture], time: float) -> None:
        for gesture in gestures:
            refusal, self._refusal = self._refusal, None
            match gesture, self._listening:
                case Gesture.BEGIN, _:
                    try:
                        self._begin(time, self._settings.hotkey.rules.get(self._gestures.begun_by))
                    except SaykeyError as error:
                        self._refusal = error
                case Gesture.HOLD | Gesture.HANDS_FREE, None if refusal:
                    self._events.notify("Nothing is being recorded", str(refusal))
                    self._models.retry()
                case Gesture.HOLD, Dictation() as dictation:
                    dictation.confirm(State.HELD, time)
                case Gesture.HANDS_FREE, Dictation() as dictation:
                    dictation.confirm(State.HANDS_FREE, time)
                case Gesture.FINISH, Dictation() as dictation:
                    dictation.finish(time)
                case Gesture.FINISH_AT_PAUSE, Dictation() as dictation:
                    dictation.finish_at_pause()
                case Gesture.DISCARD, Dictation() as dictation:
                    dictation.discard()
                case Gesture.CANCEL, _:
                    self._cancel(time, unwanted=True)
        if gestures:
            self._update()

    def _cancel(self, time: float, unwanted: bool) -> None:
        self._gestures.reset()
        self._cancel_commands()
        self.read_aloud.stop()
        for dictation in self._dictations:
            dictation.cancel(time, unwanted)

    def _cancel_commands(self) -> None:
        self._commands_cancelled.set()
        self._commands_cancelled = asyncio.Event()

    def _begin(self, time: float, hotkey: HotkeyRule | None) -> Dictation:
        hotkey = hotkey or HotkeyRule(self._settings.hotkey.key)
        rule = self._delivery.rule_of(self._desktop.focus.current(), self._settings)
        settings = self._settings.under(hotkey, rule)
        options = StreamOptions.of(self._models.model(), settings, self._models.helpers)
        options = replace(options, recent_language=self._recent_language, live=True, priority=Priority.HIGH)
        listener = self._microphone.listen(time)
        # Only now, so that the microphone stays open from one to the next.
        for earlier in self._dictations:
            earlier.close_microphone()
        dictation = Dictation(settings, options, listener, self._models, self._delivery, self._events)
        self._dictations[dictation] = asyncio.create_task(self._see_through(dictation))
        return dictation

    async def _see_through(self, dictation: Dictation) -> None:
        # It may stop by itself: at a limit, or when the microphone is lost.
        stopping = asyncio.create_task(dictation.stopped())
        stopping.add_done_callback(lambda _: self._update())
        try:
            await dictation.run()
        except Exception as error:
            log_bug(error)
            self._events.notify("The dictation failed", f"Saykey's log says why. What was said {KEPT}")
        finally:
            del self._dictations[dictation]
            self._recent_language = dictation.language or self._recent_language
            self._history.add(dictation)
            if dictation.asks_for_reading and not self._dictations and self._is_available:
                self._background.start(self.read())
            if not self._dictations:
                self._delivery.field.forget()
            self._update()

    def _update(self) -> None:
        """Bring the desktop, the microphone and the gate in line with the state."""
        if not self.recording:
            self._keys_down.discard(_UNSEEN_KEY)
        self._delivery.set_keys_down(bool(self._keys_down))
        self._desktop.hotkeys.set_recording(self._is_held)
        self._held_enter.update(self._dictations, bool(self._keys_down))
        # A key that is down is watched until it comes up, as text may be waiting for that.
        if self.paused and not self._keys_down:
            self._desktop.hotkeys.close()
        self._microphone.configure(self._settings.audio, self._is_available and not self._suspending)
        self._events.changed()

    def _refuse_dictations(self) -> None:
        self.paused = True
        self.read_aloud.stop()
        self._gestures.reset()
        self._obey([Gesture.FINISH], self._loop.time())

    async def _settled(self) -> None:
        while self._dictations:
            await asyncio.wait(self._dictations.values())
        async with self._delivery.turn:
            pass

    async def _abort(self) -> None:
        """Stop decoding too. Audio that has no text yet is kept."""
        self._cancel_commands()
        for task in (tasks := list(self._dictations.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._held_enter.close()
        await self._background.close()
