"""Runs under Wine: the real back ends and a view of the Windows side, driven by JSON lines."""

import asyncio
import contextlib
import ctypes
import dataclasses
import inspect
import json
import os
import subprocess
import sys
import threading
import time
from ctypes import wintypes
from pathlib import Path
from unittest import mock

from pynput._util.win32 import SystemHook

from saykey.control import client
from saykey.control.transport import transport
from saykey.desktop.interfaces import MenuItem, TrayView, TypingError
from saykey.desktop.system import system
from saykey.desktop.windows import clipboard, keyboard
from saykey.desktop.windows.api import advapi32, kernel32, user32
from saykey.desktop.windows.hidden_window import CLASS_NAME
from saykey.desktop.windows.processes import user_sid
from saykey.errors import SaykeyError
from saykey.settings.files import rename
from saykey.settings.hotkey import parse_hotkey
from saykey.settings.schema import DesktopSettings, Settings

WM_SETTEXT, WM_GETTEXT, WM_QUERYENDSESSION, WM_ENDSESSION = 0xC, 0xD, 0x11, 0x16
MN_GETHMENU = 0x1E1
user32.FindWindowExW.restype = wintypes.HWND
CHILDREN = """
import asyncio, json, sys
from saykey.child import Child
from saykey.dictation.hook import run_hook

async def main():
    code = "import ctypes; print('a console' if ctypes.windll.kernel32.GetConsoleWindow() else 'no console')"
    console = await run_hook(f'"{sys.argv[1]}" -c "{code}"', "", 60)
    # This module runs the statement that it is given.
    child = Child("timeit", "-n1", "-r1", "import json, sys; print(json.dumps(sys.stderr.encoding))")
    print(json.dumps([console, *[line async for line in child.messages(str)]]))

asyncio.run(main())
"""


class Probe:
    def __init__(self):
        self._stack = contextlib.AsyncExitStack()
        self._desktop = self._daemon = self._typing = None
        self._seen = {}

    async def open(self):
        self._seen = {"hotkeys": [], "ages": [], "session": [], "menu": [], "chords": []}
        self._desktop = await self._stack.enter_async_context(
            system.backends().open_desktop(DesktopSettings(), lambda: None)
        )
        await self._desktop.session.watch(lambda event: self._seen["session"].append(event.name))

    async def close(self):
        await self._stack.aclose()

    async def checks(self):
        return {
            check.name: check.result for check in await system.backends().check_desktop(Settings(), False)
        }

    def seen(self, source="hotkeys"):
        return self._seen[source]

    def listen(self, dictate, **others):
        hotkeys = {name: parse_hotkey(keys) for name, keys in {"dictate": dictate, **others}.items()}
        self._desktop.hotkeys.listen(hotkeys, self._on_key)

    def _on_key(self, event):
        self._seen["hotkeys"].append(event.action.name)
        self._seen["ages"].append(time.monotonic() - event.time)
        self._seen["chords"] += [str(event.chord)] if event.chord else []

    def hold_back_enter(self, holding):
        self._desktop.hotkeys.hold_back_enter(holding)

    def lose_hook(self, kind):
        """As Windows does to one that was slow."""
        (hook,) = (hook for hook in SystemHook._HOOKS.values() if hook.hook_id == kind)
        assert user32.UnhookWindowsHookEx(wintypes.HANDLE(hook._hook))

    def sees_other_input(self):
        return self._desktop.hotkeys.sees_other_input

    def hook_threads(self):
        return sorted(SystemHook._HOOKS)

    def patience(self, **seconds):
        """Shortens the clipboard's waits, until it is closed."""
        self._stack.enter_context(mock.patch.multiple(clipboard, **seconds))

    def set_recording(self, recording):
        self._desktop.hotkeys.set_recording(recording)

    async def type_text(self, text, method="auto", allowed=10**6, chord=None):
        """`allowed` is how many batches the gate lets through."""
        answers = iter(range(allowed))

        async def gate():
            if next(answers, None) is None:
                raise TypingError("Typing was stopped.")

        await self._desktop.typist.type_text(text, method, gate, chord and parse_hotkey(chord))

    async def start_typing(self, text):
        """Returns once the typist has looked at the keyboard twice, or is done."""
        asked = []
        self._typing = asyncio.create_task(
            self._desktop.typist.type_text(text, "type", lambda: asyncio.sleep(0, asked.append(True)))
        )
        while len(asked) < 2 and not self._typing.done():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return self._typing.done()

    async def type_later(self, text):
        self._typing = asyncio.create_task(self.type_text(text))

    async def press(self, chord, times=1):
        await self._desktop.typist.press(parse_hotkey(chord), times, lambda: asyncio.sleep(0))

    async def type_as_if_outranked(self, text):
        """Wine gives every process the same integrity level."""
        real, keyboard.outranks_us = keyboard.outranks_us, lambda pid: True
        try:
            await self.type_text(text)
        finally:
            keyboard.outranks_us = real

    def inject(self, code, up=True):
        """As a pedal's driver would."""
        for flags in (0, 2) if up else (0,):
            user32.keybd_event(code, 0, flags, None)

    def modifiers_held(self):
        return [code for code in (0x10, 0x11, 0x12) if user32.GetAsyncKeyState(code) < 0]

    def focus(self):
        from saykey.desktop.windows.focus import WindowsFocus

        window = WindowsFocus().current()
        return window and dataclasses.asdict(window)

    async def field(self):
        self._desktop.fields.set_enabled(True)
        field = await self._desktop.fields.read(self._desktop.focus.current())
        return field and dataclasses.astuple(field)

    async def copy(self, text):
        await self._desktop.clipboard.copy(text)

    def clipboard(self, add=None):
        """Every format's bytes, after adding one of an application's own."""
        while not user32.OpenClipboard(None):
            pass
        if add:
            clipboard._put(user32.RegisterClipboardFormatW("Test"), add.encode())
        formats = {kind: data.hex() for kind, data in clipboard._read_all().items()}
        user32.CloseClipboard()
        return formats

    def copy_as_another_program(self, text):
        while not user32.OpenClipboard(None):
            pass
        user32.EmptyClipboard()
        clipboard._put_text(text)
        user32.CloseClipboard()

    def is_lent(self):
        """Without reading it."""
        return bool(user32.IsClipboardFormatAvailable(user32.RegisterClipboardFormatW(clipboard._PRIVATE)))

    def show_tray(self, state, first="Café & Ω"):
        def item(label, **options):
            return MenuItem(label, lambda: self._seen["menu"].append(label), **options)

        menu = (item(first, checked=True), MenuItem(), item("Off", enabled=False), item("Last"))
        self._desktop.tray.show(TrayView(state, "Saykey", menu, lambda: None))

    def notify(self, summary, body):
        self._desktop.notifier.notify(summary, body)

    def is_showing(self, window_class):
        window = None
        while window := user32.FindWindowExW(None, wintypes.HWND(window), window_class, None):
            if user32.IsWindowVisible(wintypes.HWND(window)):
                return True
        return False

    def open_menu(self):
        return user32.SendMessageW(wintypes.HWND(user32.FindWindowW("#32768", None)), MN_GETHMENU, 0, 0)

    def count_items(self, menu):
        return user32.GetMenuItemCount(wintypes.HMENU(menu))

    def post_to_saykey(self, message, wparam=0):
        assert user32.PostMessageW(user32.FindWindowW(CLASS_NAME, None), message, wparam, 0)

    def may_sign_out(self):
        """What each of Saykey's windows answers."""
        answers, window, name = [], None, ctypes.create_unicode_buffer(256)
        while window := user32.FindWindowExW(None, wintypes.HWND(window), None, None):
            user32.GetClassNameW(wintypes.HWND(window), name, len(name))
            if name.value.lower().startswith("saykey"):
                answers.append(user32.SendMessageW(wintypes.HWND(window), WM_QUERYENDSESSION, 0, 0))
        return answers

    def sign_out(self):
        """Returns when Windows would be free to end the process."""
        user32.SendMessageW(wintypes.HWND(user32.FindWindowW(CLASS_NAME, None)), WM_ENDSESSION, 1, 0)

    def rename_while_held(self, path, held_s, patience_s):
        """Says whether it was renamed."""
        (source := Path(path)).touch()
        scanner = source.open()
        threading.Timer(held_s, scanner.close).start()
        with contextlib.suppress(PermissionError):
            rename(source, source.with_suffix(".new"), patience_s)
        return not source.exists()

    def notepad_text(self):
        text = ctypes.create_unicode_buffer(1 << 16)
        user32.SendMessageW(self._edit(), WM_GETTEXT, len(text), text)
        return text.value

    def clear_notepad(self):
        user32.SendMessageW(self._edit(), WM_SETTEXT, 0, "")

    def _edit(self):
        notepad = wintypes.HWND(user32.FindWindowW("Notepad", None))
        return wintypes.HWND(user32.FindWindowExW(notepad, None, "Edit", None))

    def children_of_pythonw(self):
        done = subprocess.run(
            [Path(sys.executable).with_name("pythonw.exe"), "-c", CHILDREN, sys.executable],
            capture_output=True,
            creationflags=subprocess.DETACHED_PROCESS,
        )
        return json.loads(done.stdout or json.dumps(done.stderr.decode()))

    def start_daemon(self):
        command = [Path(sys.executable).with_name("pythonw.exe"), "-m", "saykey", "run"]
        no_streams = subprocess.STARTUPINFO(
            dwFlags=subprocess.STARTF_USESTDHANDLES, hStdInput=0, hStdOutput=0, hStdError=0
        )
        self._daemon = subprocess.Popen(
            command, startupinfo=no_streams, creationflags=subprocess.DETACHED_PROCESS
        )

    def daemon_exit_code(self):
        return self._daemon.poll()

    def kill(self, pid):
        os.kill(pid, 9)

    def request(self, command, **arguments):
        return client.request(command, 60, **arguments)

    def first_event(self):
        with contextlib.closing(client.follow()) as events:
            return next(events)

    def send_raw(self, line):
        with contextlib.closing(transport.connect(60)) as connection:
            connection.sendall(line.encode())
            return connection.read(4096).decode()

    def hang_up(self, times):
        for _ in range(times):
            transport.connect(60).close()

    def pipe_security(self):
        """Who may open the pipe, in the system's notation, with the user's SID as USER."""
        descriptor, text, dacl = wintypes.LPVOID(), wintypes.LPWSTR(), 0x4
        with contextlib.closing(transport.connect(60)) as connection:
            handle = wintypes.HANDLE(connection.handle)
            assert not advapi32.GetSecurityInfo(handle, 6, dacl, *[None] * 4, ctypes.byref(descriptor))
        convert = advapi32.ConvertSecurityDescriptorToStringSecurityDescriptorW
        assert convert(descriptor, 1, dacl, ctypes.byref(text), None)
        kernel32.LocalFree(descriptor)
        return text.value.replace(user_sid(), "USER")


async def main():
    probe = Probe()
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while line := await asyncio.to_thread(requests.readline):
        name, arguments, options = json.loads(line)
        try:
            value = getattr(probe, name)(*arguments, **options)
            answer = {"value": await value if inspect.isawaitable(value) else value}
        except SaykeyError as error:
            answer = {"error": str(error), "sent": getattr(error, "sent", None)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
