"""Builds the daemon's parts, connects them, and takes them down again. It holds no rules."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from saykey.audio.device import InputDevice, NoInputDevice
from saykey.audio.microphone import Microphone
from saykey.control.commands import Commands
from saykey.control.editor import Editor
from saykey.control.following import Following
from saykey.control.server import serving
from saykey.control.streams import Streams
from saykey.desktop.headless import NO_DESKTOP, no_desktop
from saykey.desktop.interfaces import Desktop
from saykey.desktop.system import system
from saykey.dictation.controller import DictationController
from saykey.dictation.history import History
from saykey.dictation.status import StatusBoard
from saykey.events import Background, Changed, Events, Notice, WordTaught
from saykey.models.catalogue import Catalogue
from saykey.models.downloads import Downloads
from saykey.models.manager import ModelManager
from saykey.models.offer import Offer
from saykey.resources.hardware import Hardware
from saykey.resources.scheduler import PowerChanged, Resources
from saykey.settings.live import LiveConfig, SettingsChanged
from saykey.settings.schema import Settings
from saykey.transcription.timing import PhraseTiming, TimingMonitor
from saykey.ui.advice import can_double_tap, greet_once, how_to_dictate
from saykey.ui.media import MediaPause
from saykey.ui.menu import TrayMenu
from saykey.ui.overlay.control import Overlay
from saykey.ui.sounds import Sounds
from saykey.ui.teaching import teach
from saykey.ui.web_page import WebPage

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Role:
    """What kind of daemon this is."""

    # Set by whoever wants it to end.
    quitting: asyncio.Event
    # Without one, it serves only the control socket.
    desktop: Desktop | None = None
    tray: bool = False
    # Set when another daemon wants its place. None for one that does not give way.
    giving_way: asyncio.Event | None = None
    # Why it is not in use yet. It then fetches and loads no model unless a client needs one.
    waiting: str | None = None


@asynccontextmanager
async def running(config: LiveConfig, hardware: Hardware, role: Role) -> AsyncIterator[DictationController]:
    system.keep_heap_small()
    settings, desktop = config.settings, role.desktop or no_desktop()
    events, ending = Events(), asyncio.Event()
    background, monitor, downloads = Background(events), TimingMonitor(), Downloads(events)
    device = InputDevice() if role.desktop else NoInputDevice(NO_DESKTOP)
    microphone, media = Microphone(device, settings.audio), MediaPause(desktop.players, background)
    resources = Resources(settings, hardware, events)
    models = ModelManager(settings, resources, downloads, events)
    catalogue, offer = Catalogue(models, downloads), Offer(models, downloads, events)
    history = History(settings, models, events)
    controller = DictationController(settings, desktop, microphone, models, history, events)
    board = StatusBoard(
        config, controller, models, offer, monitor, events, desktop.findings, bool(role.desktop), role.waiting
    )

    def advice() -> dict[str, object]:
        hotkey = config.settings.hotkey
        how, double_tap = how_to_dictate(hotkey, desktop), can_double_tap(hotkey, desktop)
        return {"how": how, "double_tap": double_tap, "escape": desktop.hotkeys.sees_other_input}

    editor, page = Editor(config, catalogue.allowed), WebPage(events)
    commands = Commands(
        config, editor, controller, history, models, catalogue, offer, monitor, board,
        advice, lambda: background.start(page.open("welcome")), role.quitting, role.giving_way,
    )  # fmt: skip
    following = Following(board, microphone, events)
    streams = Streams(models, catalogue, board, events, ending)

    def apply(settings: Settings) -> None:
        controller.configure(settings)
        models.configure(settings)
        history.settings = settings.history
        media.configure(settings.audio)
        events.publish(SettingsChanged())

    events.subscribe(Notice, lambda notice: log.warning("%s: %s", notice.summary, notice.body))
    events.subscribe(Notice, lambda notice: desktop.notifier.notify(notice.summary, notice.body))
    events.subscribe(PowerChanged, lambda now: system.give_back_memory() if now.power == "sleep" else None)
    events.subscribe(PhraseTiming, monitor.record)
    events.subscribe(WordTaught, lambda taught: background.start(teach(taught.word, config, events)))
    apply(settings)

    # It is taken down from the last line up.
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(serving(commands, following, streams))
        stack.callback(device.shut)
        stack.push_async_callback(media.close)
        for close in (resources.close, downloads.close, models.stop, background.close, controller.close):
            stack.push_async_callback(close)
        stack.enter_context(config.in_force(apply))
        stack.callback(system.watch_file(config.path, lambda: background.start(config.follow_edit(events))))
        stack.callback(ending.set)
        # The file may have changed since it was read.
        background.start(config.follow_edit(events))
        if not role.waiting:
            models.refresh()
        if role.desktop:
            board.follow(Overlay(config, desktop, events, background).on_status)
            board.follow(Sounds(config, background).on_status)
            board.follow(media.on_status)
            background.start(desktop.session.watch(controller.on_session))
            # Opening it is a request for the permission too.
            if not desktop.findings.has_failed("microphone"):
                background.start(microphone.check(events))
            background.start(greet_once(settings.hotkey, desktop, events, role.tray))
            history.announce_leftovers()
        if role.tray:
            menu = TrayMenu(
                desktop, config, controller, history, models, offer, board, page, events, background,
                role.quitting,
            )  # fmt: skip
            board.follow(menu.show)
            events.subscribe(Changed, lambda _: menu.follow_settings())
        yield controller
