"""The user's own Enter, which the hotkey source holds back so that it does not overtake the text."""

import asyncio
from collections.abc import Iterable

from saykey.desktop.interfaces import Desktop, DesktopError, KeyEvent, Window
from saykey.dictation.delivery import Delivery
from saykey.dictation.dictation import Dictation, State
from saykey.events import Background, Events, first_of, within
from saykey.settings.hotkey import Hotkey

# How long it waits for text that is not ready.
PATIENCE_S = 2.0
# A release may be reported this much later than an Enter, as a binding has first to run `saykey record stop`.
RELEASE_LAG_S = 0.5
_CANNOT_TELL = "Saykey can't tell which window it was meant for."


class HeldEnter:
    def __init__(self, desktop: Desktop, delivery: Delivery, events: Events) -> None:
        self._desktop = desktop
        self._delivery = delivery
        self._events = events
        self._passing = Background(events)
        # The dictation whose text an Enter would overtake, and its state.
        self._awaited: tuple[Dictation, State] | None = None
        # After an Enter that could not wait for it, the user is at other work, and is left alone.
        self._given_up: tuple[Dictation, State] | None = None

    def update(self, dictations: Iterable[Dictation], is_key_down: bool) -> None:
        self._awaited = None
        for each in dictations:
            # From before the release, which an Enter may follow sooner than it is handled.
            ends_soon = each.state is State.HELD or (
                each.state is State.HANDS_FREE and self._desktop.typist.types_while_held
            )
            if each.state is State.FINISHING or (is_key_down and ends_soon):
                self._awaited = each, each.state
        if self._awaited != self._given_up:
            self._given_up = None
        self._desktop.hotkeys.hold_back_enter(self._awaited != self._given_up)

    def pass_on(self, event: KeyEvent, cancelled: asyncio.Event) -> None:
        assert event.chord
        window, dictation = self._desktop.focus.current(), self._awaited[0] if self._awaited else None
        is_in_doubt = asyncio.get_running_loop().time() - event.time > PATIENCE_S
        if dictation and dictation.window != window:
            dictation = None
            self._give_up()
            # Such a source does not say when a key was pressed either, which may have been before the move.
            is_in_doubt |= not self._desktop.hotkeys.sees_other_input
        if is_in_doubt:
            self._refuse(_CANNOT_TELL)
        else:
            self._passing.start(self._press(event.chord, event.time, window, dictation, cancelled))

    async def close(self) -> None:
        await self._passing.close()
        self._awaited = self._given_up = None

    def _give_up(self) -> None:
        self._given_up = self._awaited
        self._desktop.hotkeys.hold_back_enter(False)

    def _refuse(self, cause: str) -> None:
        self._events.notify("Enter was not pressed", f"{cause} Press it again.")

    async def _press(
        self,
        chord: Hotkey,
        time: float,
        window: Window | None,
        after: Dictation | None,
        cancelled: asyncio.Event,
    ) -> None:
        delivery, has_turn = self._delivery, False

        async def take_turn() -> None:
            nonlocal has_turn
            has_turn = await delivery.turn.acquire()

        try:
            if after:
                after.has_real_enter = True
                await first_of(take_turn(), self._lose_patience(after, cancelled))
                # One that goes ahead of all the text sends none of it, so a spoken Enter is still wanted.
                after.has_real_enter = (has_turn or after.has_typed_text) and not after.is_listening
            if after and after.state is State.FAILED:
                raise DesktopError("Some of the dictation was not typed.")
            if after and after.has_untranslated_text:
                raise DesktopError("Some of the dictation is not translated.")
            await delivery.press_for_user(chord, time, window, cancelled)
        except DesktopError as error:
            if not cancelled.is_set():
                self._refuse(str(error))
        finally:
            if has_turn:
                delivery.turn.release()
                self._events.changed()

    async def _lose_patience(self, dictation: Dictation, cancelled: asyncio.Event) -> None:
        if dictation.is_listening and self._desktop.typist.types_while_held:
            await within(RELEASE_LAG_S, dictation.stopped())
            if dictation.is_listening:
                self._give_up()
                return
        # While a key is down, the text may be unable to come.
        await self._delivery.wait_for_keys(cancelled)
        await asyncio.sleep(PATIENCE_S)
        while await self._delivery.wait_for_keys(cancelled) or self._delivery.is_typing:  # noqa: ASYNC110
            await asyncio.sleep(PATIENCE_S)
