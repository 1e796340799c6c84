"""One dictation, from the key press to its last word. `Dictation.run` is its whole life."""

import asyncio
from contextlib import suppress
from enum import Enum, auto
from itertools import groupby, takewhile

from saykey.audio.listener import Block, Listener, is_late
from saykey.audio.pcm import RATE, peak_of, samples
from saykey.desktop.interfaces import Window
from saykey.dictation.backlog import Backlog, Item
from saykey.dictation.delivery import KEPT, Delivery, DictatedPhrase
from saykey.dictation.history_file import HistoryItem
from saykey.dictation.hook import through_hook
from saykey.dictation.recovery import Recovery
from saykey.dictation.translating import PassOn, translating
from saykey.errors import SaykeyError
from saykey.events import Events, log_bug
from saykey.models.add_ons import written_languages
from saykey.models.manager import ModelManager
from saykey.settings.languages import user_languages
from saykey.settings.schema import Settings
from saykey.text.draft import draft_of
from saykey.text.interpreting import Interpreter
from saykey.text.merging import as_one, language_of
from saykey.text.utterance import Text, Utterance
from saykey.transcription.events import Event, Final, Interim, Level, Lull, Missed
from saykey.transcription.options import StreamOptions
from saykey.transcription.stream import Stream
from saykey.transcription.translator import NOT_TRANSLATED, Translator
from saykey.transcription.writing import heard_in

# Asked for longer ago than this, hands-free recording would start behind the user's back.
STALE_S = 2.0
# A pause this long ends a hold whose release can't be seen, or a recording that is to be read back.
_UNSEEN_RELEASE_S = 2.5
# By then the model has been asked to wake, and no phrase has ended.
_SETTLED_S = 0.1
# The start of speech is placed up to this much too early.
_ONSET_S = 0.1
_FOCUS_INTERVAL, _FIELD_INTERVAL, _RECOVERY_INTERVAL = samples(0.25), samples(0.5), samples(10)
_MUTED_AFTER, _MUTED_AT_THE_END = samples(4), samples(1)
_MUTED = "The microphone gives pure silence, so it is probably muted. Unmute it, or set audio.device."
_AUDIO_IS_KEPT = "The audio is kept: `saykey last` tries it again."


class State(Enum):
    # Listening, but the press may yet be a tap or a shortcut, so nothing wakes, shows or is stored.
    TENTATIVE = auto()
    HELD = auto()
    HANDS_FREE = auto()
    # Told to stop. The last words are being heard, decoded and typed.
    FINISHING = auto()
    # Every word was typed.
    DONE = auto()
    # Nothing more is typed. It is still decoded, and kept.
    CANCELLED = auto()
    # Some of it could not be decoded or typed, and is kept.
    FAILED = auto()
    # It was a tap or a shortcut, and leaves no trace.
    DISCARDED = auto()


class Dictation:
    """Times are on the event loop's clock, and say when the user acted, which may be a while ago."""

    def __init__(
        self,
        settings: Settings,
        options: StreamOptions,
        listener: Listener,
        models: ModelManager,
        delivery: Delivery,
        events: Events,
    ) -> None:
        self.state = State.TENTATIVE
        # An Enter of the user's own is waiting for its text, and takes the place of a spoken one.
        self.has_real_enter = False
        self._settings = settings
        self._listener = listener
        self._models = models
        self._delivery = delivery
        self._events = events
        self._loop = asyncio.get_running_loop()
        self._stream = Stream(models.resources, options)
        self._translator = Translator(models.add_ons, settings, options.model, self._on_untranslated)
        # Whose translator to wake: the one that was spoken last, if the user may speak it now.
        self._likely = sorted(written_languages(settings), key=lambda each: each != options.recent_language)
        # The window that had the focus, from each position in the audio on.
        self._windows: list[tuple[int, Window | None]] = [(0, delivery.focus.current())]
        self._interpreter = Interpreter(settings)
        self._phrases: list[DictatedPhrase] = []
        # When the end of the audio so far was heard.
        self._heard_at = self._loop.time()
        self._next_reading = 0
        self._was_speaking = False
        self._backlog = Backlog()
        self._heard_sound = self._has_missed = self._ends_at_pause = False
        self._warnings: list[str] = []
        # To wait on. It is no longer tentative; no longer listening; to type no more; fully decoded.
        self._decided, self._stopped = asyncio.Event(), asyncio.Event()
        self._cancelled, self._decoded = asyncio.Event(), asyncio.Event()
        self.recovery = Recovery(settings)

    @property
    def is_listening(self) -> bool:
        return self.state in (State.TENTATIVE, State.HELD, State.HANDS_FREE)

    @property
    def is_confirmed(self) -> bool:
        return self.state not in (State.TENTATIVE, State.DISCARDED)

    @property
    def has_audio(self) -> bool:
        return self._stream.position > 0

    @property
    def language(self) -> str | None:
        return self._stream.language

    @property
    def window(self) -> Window | None:
        """The one that it is being spoken for, or was last."""
        return self._windows[-1][1]

    @property
    def written_language(self) -> str:
        return language_of(phrase.utterance for phrase in self._public_phrases)

    @property
    def has_typed_text(self) -> bool:
        return any(phrase.typed and phrase.utterance.has_text for phrase in self._phrases)

    @property
    def has_untranslated_text(self) -> bool:
        texts = (phrase.utterance for phrase in self._public_phrases if phrase.utterance.has_text)
        return any(self._translator.is_needed_for(language_of([each])) for each in texts)

    @property
    def asks_for_reading(self) -> bool:
        return self.state is State.DONE and draft_of(each.utterance for each in self._public_phrases).reads

    @property
    def text(self) -> str:
        utterances: list[Utterance] = []
        for phrase in self._public_phrases:
            utterances = (
                [Utterance((Text(phrase.mended),))] if phrase.mended else [*utterances, phrase.utterance]
            )
        return draft_of(utterances).text

    @property
    def item(self) -> HistoryItem:
        phrases = self._public_phrases
        window, said = phrases[0].window if phrases else None, " ".join(each.said for each in phrases)
        return HistoryItem(self.recovery.item.time, window.app if window else "", self.text, said)

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._record())
                await self._decided.wait()
                if self.is_confirmed:
                    with self._models.in_use():
                        tasks.create_task(self._hear_out())
                        tasks.create_task(self._transcribe())
                        await self._deliver()
        finally:
            self._end()

    def confirm(self, state: State, time: float) -> None:
        """The press was meant: `state` is HELD or HANDS_FREE."""
        self._ends_at_pause = False
        if self.state not in (State.TENTATIVE, State.HELD) or self.state is state:
            return
        if state is State.HANDS_FREE and self._loop.time() - time > STALE_S:
            self._listener.give_up(time)
        if self.state is State.TENTATIVE:
            self.recovery.begin(self._stream.undecoded)
            self._delivery.prepare()
            # The focus may have moved unseen since the last reading.
            self._delivery.field.note_change(may_have_moved=True)
            self._delivery.field.look(self.window)
            for message in self._warnings:
                self._events.notify("Microphone", message)
        self._become(state)

    def finish(self, time: float) -> None:
        if self.state is State.TENTATIVE:
            self.discard()
        elif self.is_listening:
            self._listener.stop_at(time)
            self._become(State.FINISHING)

    def finish_at_pause(self) -> None:
        self._ends_at_pause = self.state is State.HELD

    def cancel(self, time: float, unwanted: bool) -> None:
        """Type no more. If the user called it off, it is `unwanted`, and never reaches the disk."""
        if self.state is State.TENTATIVE:
            self.discard()
        elif self.is_listening or self.state is State.FINISHING:
            if self.is_listening or self._stream.has_speech_left or not self._is_all_typed:
                self.recovery.is_unwanted = unwanted
                # After the release, an Escape may have been meant for the application.
                if not (unwanted and self.is_listening):
                    self._events.notify("Dictation stopped", f"What was not typed {KEPT}")
            self._listener.stop_at(time)
            self._become(State.CANCELLED)

    def discard(self) -> None:
        if self.is_listening:
            self._become(State.DISCARDED)

    def close_microphone(self) -> None:
        self._listener.close()

    async def stopped(self) -> None:
        await self._stopped.wait()

    async def decoded(self) -> None:
        """Wait until it has all the text that it is going to get."""
        await self._decoded.wait()

    @property
    def _is_all_typed(self) -> bool:
        return all(phrase.typed for phrase in self._phrases)

    @property
    def _is_flawless(self) -> bool:
        """Whether all that was said was heard, understood and typed."""
        is_in_doubt = self._has_missed or any(phrase.is_in_doubt for phrase in self._phrases)
        return self._is_all_typed and self._decoded.is_set() and not is_in_doubt

    @property
    def _public_phrases(self) -> list[DictatedPhrase]:
        return [phrase for phrase in self._phrases if self.is_confirmed and not phrase.is_private]

    def _is_private(self, position: int) -> bool:
        """Whether what was said from there on may be a password. If so, no audio is stored any more."""
        field, said_at = self._delivery.field, self._heard_at - (self._stream.position - position) / RATE
        is_private = field.is_password(self.window) or any(
            field.was_password(window, said_at + _ONSET_S) for _, window in self._windows
        )
        if is_private:
            self.recovery.discard()
        return is_private

    def _become(self, state: State) -> None:
        self.state = state
        self._decided.set()
        if not self.is_listening:
            self._stopped.set()
        if state in (State.CANCELLED, State.DISCARDED):
            self._cancelled.set()
            self._listener.close()
        self._events.changed()

    async def _record(self) -> None:
        """Microphone to stream, until the dictation is told to stop or the microphone is lost."""
        async for heard in self._listener:
            if isinstance(heard, Block):
                self._hear(heard)
            else:
                self._warn(heard)
        self._stream.finish()
        # Until it is known what the press meant, there is nobody to tell.
        await self._decided.wait()
        self.finish(self._loop.time())
        if not self._heard_sound and self._stream.position >= _MUTED_AT_THE_END:
            self._warn(_MUTED)
        if self._listener.missed_some and self.is_confirmed:
            self._events.notify(
                "Some speech was missed",
                "Saykey or the microphone was held up. That recording is over, so dictate the rest again.",
            )

    def _hear(self, block: Block) -> None:
        stream, before = self._stream, self._stream.position

        def is_due(interval: int) -> bool:
            return before // interval != stream.position // interval

        is_private = self._is_private(stream.decoded_until)
        is_public = not is_private and self._delivery.field.is_current(self.window)
        stream.previews = is_public and self._events.is_wanted(Interim)
        stream.feed(block.pcm)
        self._heard_at = block.time
        peak = peak_of(block.pcm)
        self._heard_sound |= peak > 0
        if not self.is_confirmed:
            return
        self.recovery.append(block.pcm)
        # Silence has no phrase whose typing would drop it.
        if is_due(_RECOVERY_INTERVAL):
            self._drop_typed_audio()
        # The focus now says nothing of audio that has been waiting.
        if is_due(_FOCUS_INTERVAL) and not is_late(block.time):
            self._follow_focus()
        self._follow_field()
        self._events.publish(Level(peak))
        if not before:
            self._events.changed()
        if not self._heard_sound and stream.position >= _MUTED_AFTER:
            self._warn(_MUTED)
        self._finish_at_limits(block.time)

    def _finish_at_limits(self, time: float) -> None:
        stream, limits = self._stream, self._settings.hotkey
        ends_in_silence = self._ends_at_pause or self.state is State.HANDS_FREE
        silence_s = _UNSEEN_RELEASE_S if self._ends_at_pause else limits.toggle_silence_s
        if ends_in_silence and stream.silent_for >= samples(silence_s):
            self.finish(time)
        elif self.is_listening and stream.position >= samples(limits.max_recording_s):
            self.finish(time)
            self._events.notify(
                "Recording stopped",
                f"It reached its limit of {limits.max_recording_s:g} s (hotkey.max_recording_s). "
                "Press the hotkey to go on.",
            )

    def _follow_focus(self) -> None:
        if (window := self._delivery.focus.current()) != self.window:
            self._windows.append((self._stream.position, window))

    def _follow_field(self) -> None:
        """Only during speech: as it begins, and again as the user or the application may change the field."""
        stream, field = self._stream, self._delivery.field
        is_speaking = stream.has_speech_left
        if is_speaking and not self._was_speaking:
            field.doubt_focus()
        self._was_speaking = is_speaking
        if is_speaking and (stream.position >= self._next_reading or not field.is_current(self.window)):
            field.look(self.window)
            self._next_reading = stream.position + _FIELD_INTERVAL

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.append(message)
            if self.is_confirmed:
                self._events.notify("Microphone", message)

    async def _hear_out(self) -> None:
        """After the release, listen on until the word that is under way has ended."""
        await self._stopped.wait()
        if self.state is State.FINISHING:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._listener.deadline):
                    await self._stream.pause_after(self._listener.samples)
            self._listener.close()

    async def _transcribe(self) -> None:
        """Stream to phrases."""
        try:
            for language in user_languages(self._settings.language):
                self._loop.call_later(_SETTLED_S, self._interpreter.prepare, language)
            async with translating(
                self._translator, self._likely, self._backlog.put, self._cancelled
            ) as pass_on:
                async for event in self._stream:
                    await self._take(event, pass_on)
            self._decoded.set()
        except SaykeyError as error:
            # The recording goes on, as the user may not have seen this, and be speaking still.
            if self.is_confirmed:
                self._events.notify("Speech could not be decoded", f"{error} {_AUDIO_IS_KEPT}")
        self._backlog.end()

    async def _take(self, event: Event, pass_on: PassOn) -> None:
        if isinstance(event, Final | Missed):
            await self._delivery.field.catch_up(self.window)
        if isinstance(event, Final):
            pass_on(phrase := self._add_phrase(event))
            is_private = phrase.is_private
        else:
            is_private = self._is_private(self._stream.decoded_until)
        if isinstance(event, Lull):
            pass_on(event)
        elif isinstance(event, Missed):
            self._keep_missed(event, is_private)
        if not (is_private and isinstance(event, Final | Interim)):
            self._events.publish(event)

    def _add_phrase(self, final: Final) -> DictatedPhrase:
        window = next(each for since, each in self._windows[::-1] if since <= final.speech_start)
        as_said, is_private = Utterance((Text(final.text),)), self._is_private(final.speech_start)
        phrase = DictatedPhrase(as_said, window, final.is_last, final.end, final.text, is_private)
        try:
            if not is_private:
                phrase.utterance = self._interpreter.read(heard_in(final))
        except Exception as error:
            # Not even a bug in the text rules loses the words.
            log_bug(error)
        self._phrases.append(phrase)
        if self.state is State.HANDS_FREE and phrase.utterance.steps:
            # Nothing is read aloud while the microphone is open, and no key is about to close it.
            self._ends_at_pause = draft_of([phrase.utterance]).reads
        if phrase.utterance.stops:
            self.finish(self._loop.time())
        return phrase

    def _on_untranslated(self, cause: str) -> None:
        self._events.notify(NOT_TRANSLATED, f"{cause} It is typed as you said it.")

    def _keep_missed(self, missed: Missed, is_private: bool) -> None:
        if not (self.recovery.is_unwanted or self._has_missed):
            way_out = "Say the password again." if is_private else f"{_AUDIO_IS_KEPT} {missed.advice}"
            self._events.notify("Some speech gave no text", way_out.strip())
        self._has_missed = True
        if not is_private:
            self.recovery.keep_missed(missed.pcm)

    async def _deliver(self) -> None:
        """Phrases to the window, after those of every earlier dictation."""
        delivery, began_at = self._delivery, self._loop.time()
        # For a hook that takes the whole dictation.
        saved_up: list[DictatedPhrase] = []
        async with delivery.turn:
            delivery.begin_dictation(began_at)
            async for batch in self._backlog.batches(lambda: delivery.wait_for_keys(self._cancelled)):
                await self._deliver_batch(batch, saved_up)
            for _, phrases in groupby(saved_up, lambda phrase: phrase.window):
                first, *rest = phrases
                await self._type([await self._hooked(first, *rest), *rest])
            await delivery.end_dictation(
                self._settings, self._cancelled, self._is_flawless, self.has_real_enter
            )

    async def _deliver_batch(self, batch: list[Item], saved_up: list[DictatedPhrase]) -> None:
        options = self._settings.text
        takes_whole = options.hook and options.hook_scope == "dictation"
        due: list[DictatedPhrase] = []
        for item in batch:
            if isinstance(item, DictatedPhrase):
                is_saved_up = takes_whole and not item.is_private and (saved_up or item.utterance.has_text)
                (saved_up if is_saved_up else due).append(item)
            elif any(phrase.utterance.steps for phrase in due):
                due[-1].is_last = True
            else:
                await self._delivery.end_sentence(self._settings, self._cancelled)
        await self._type([await self._hooked(phrase) for phrase in due])

    async def _hooked(self, phrase: DictatedPhrase, *rest: DictatedPhrase) -> DictatedPhrase:
        """The `rest` become part of the first."""
        options = self._settings.text
        if options.hook and options.hook_scope == "dictation":
            phrase.utterance = as_one(each.utterance for each in (phrase, *rest))
        for each in rest:
            each.utterance = Utterance(())
        if options.hook and not (phrase.is_private or self._cancelled.is_set()):
            phrase.utterance = await through_hook(phrase.utterance, options, self._events)
        return phrase

    async def _type(self, phrases: list[DictatedPhrase]) -> None:
        for _, group in groupby(phrases, lambda phrase: (phrase.window, phrase.is_private)):
            is_typed = await self._delivery.type(together := list(group), self._settings, self._cancelled)
            for phrase in together:
                phrase.typed = is_typed
            self._drop_typed_audio()

    def _drop_typed_audio(self) -> None:
        typed = list(takewhile(lambda phrase: phrase.typed, self._phrases))
        if len(typed) == len(self._phrases):
            self.recovery.drop_before(self._stream.decoded_until)
        elif typed:
            self.recovery.drop_before(typed[-1].end)

    def _end(self) -> None:
        self._listener.close()
        self._decoded.set()
        undecoded = self._stream.undecoded
        is_whole = not undecoded and self._is_all_typed
        if is_whole or not self.is_confirmed:
            self.recovery.discard()
        else:
            is_private = self._is_private(self._stream.decoded_until)
            self.recovery.keep(self.item, b"" if is_private else undecoded)
        if self.state is State.TENTATIVE:
            self._become(State.DISCARDED)
        elif self.state not in (State.CANCELLED, State.DISCARDED):
            self._become(State.DONE if is_whole else State.FAILED)
