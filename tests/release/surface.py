"""A tour of all that other programs can rely on. It notes each fact as a name and what was seen there."""

import json
import re
import socket
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from tests.rig.browser import STOP, Web, next_of, rest_of
from tests.rig.desktop import Desktop, wait_until
from tests.rig.speech import CLIPS, SAYKEY, pcm, sound
from tests.rig.user import User

RECORDED = Path(__file__).with_name("surface.json")
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


@contextmanager
def a_user():
    """With a store of their own, and a hub that takes connections and never answers."""
    with Desktop() as desktop, socket.create_server(("127.0.0.1", 0)) as hub:
        user = User(desktop)
        user.saykey.with_own_store("tiny")
        user.saykey.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.getsockname()[1]}"
        try:
            yield user
        finally:
            user.close()


def tour():
    with a_user() as user:
        visit = _Tour(user)
        visit.help()
        visit.without_a_daemon()
        visit.dictation()
        visit.requests()
        visit.stream()
        visit.download_and_quit()
        visit.web()
        return visit.seen


class _Tour:
    def __init__(self, user):
        self.user, self.saykey, self.seen = user, user.saykey, defaultdict(set)

    def note(self, name, value):
        self.seen[name].add(str(value))

    def shape(self, name, value):
        self.note(name, _TYPES.get(type(value), "null"))
        for key, item in value.items() if isinstance(value, dict) else ():
            self.shape(f"{name}.{key}", item)
        for item in value if isinstance(value, list) else ():
            self.shape(f"{name}[]", item)

    def messages(self, name, messages):
        for message in messages:
            self.shape(f"{name} {message['type']}" if "type" in message else name, message)

    def exit_code(self, case, *arguments):
        self.note(f"exit {case}", self.saykey.cli(*arguments, check=False).returncode)

    def printed(self, command, *arguments):
        lines = self.saykey.cli(*command.split(), *arguments, check=False).stdout.splitlines()
        self.messages(f"json {command}", map(json.loads, lines))

    def ask(self, command, case="", **arguments):
        reply, name = self.saykey.ask(command, **arguments), f"reply {command} {case}".strip()
        self.note(f"{name} succeeds", reply["ok"])
        self.shape(name, reply)
        return reply

    @contextmanager
    def conversation(self, command, **arguments):
        with self.saykey.connect() as connection, connection.makefile("rb") as lines:
            connection.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
            self.shape(f"reply {command}", json.loads(lines.readline()))
            yield connection, map(json.loads, lines)

    def help(self, *words):
        text, name = self.saykey.cli(*words, "--help").stdout, " ".join(("command saykey", *words))
        usage = text.partition("\n\n")[0].partition("[OPTIONS]")[2].split()
        for place, argument in enumerate(usage, 1):
            for choice in re.findall(r"(?<=[{|])[\w-]+", argument):
                self.note(f"{name}, argument {place}, choice {choice}", "there")
            self.note(f"{name}, argument {place}", re.sub(r"{.*}|\w+", "VALUE", argument))
        options, _, commands = text.partition("\nOptions:\n")[2].partition("\n\n")
        # The commands stand under headings. An epilog has none.
        commands = commands.partition(":\n")[2]
        for flags, value in re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)( \S)?", options):
            for flag in flags.split(", "):
                self.note(f"{name} {flag}", "takes a value" if value else "flag")
        for command in re.findall(r"(?m)^  (\S+)", commands):
            self.help(*words, command)

    def without_a_daemon(self):
        self.saykey.configure('model = "tiny"\nlanguage = "frenh"')
        for command in ("config check", "run", "run --no-desktop", "config set task nothing"):
            self.exit_code(f"{command}, bad settings", *command.split())
        self.saykey.configure('model = "tiny"')
        for command in ("config check", "status", "record start", "last", "record nothing", "nothing"):
            self.exit_code(command, *command.split())
        self.exit_code("transcribe, no such file", "transcribe", self.user.desktop.root / "missing.wav")
        self.exit_code("service status, not installed", "service", "status")
        self.exit_code("service install", "service", "install", "--method", "autostart", "--no-start")
        self.exit_code("service status, not running", "service", "status")
        self.printed("status --waybar")
        self.printed("transcribe --json", CLIPS / "report.flac", self.user.desktop.root / "missing.wav")
        self.printed("bench --json")

    def dictation(self):
        self.saykey.start(model="tiny", settings="[engine]\nbudget_s = 1.5")
        self.ask("sleep")
        command = (SAYKEY, "status", "--follow", "--text", "--json")
        printer = self.user.desktop.spawn(*command, env=self.saykey.env)
        wait_until(printer.log.read_text, "the first line")
        with self.conversation("follow", text=True) as (_, events):
            self.note("event that comes first", next(events)["type"])
            self.ask("record", "start", action="start")
            # A busy machine skips interims.
            wait_until(lambda: self.user.says("report") or "interim" in printer.log.read_text(), "one", 120)
            while (event := next(events))["type"] != "lull":
                self.messages("event", [event])
            self.messages("event", [event])
        self.ask("record", "stop", action="stop")
        self.user.waits_for_saykey()
        self.user.desktop.stop(printer)
        self.messages("json status --follow", map(json.loads, printer.log.read_text().splitlines()))
        self.ask("undo")
        self.ask("last")
        self.ask("last", "type", type=True)
        self.user.dictates("window")
        self.user.waits_for_saykey()
        for command in ("status --json", "status --waybar", "history --json", "doctor --json"):
            self.printed(command)
        self.exit_code("service status, running", "service", "status")

    def requests(self):
        for command in ("status", "performance", "microphones", "refresh", "settings", "give_way", "nothing"):
            self.ask(command)
        for case in ({}, {"limit": 1}, {"search": "KITCHEN"}, {"clear": True}):
            items = self.ask("history", "".join(case), **case)["items"]
            self.note(" ".join(("reply history", *case, "count")), len(items))
        for case in ("as it was", "changed meanwhile"):
            self.ask("set", case, key="commit.silence_s", value=1.5, was=0.8)
        for action in ("toggle", "cancel", "nothing"):
            self.ask("record", action, action=action)
        with self.conversation("meter") as (_, events):
            self.messages("event of meter", [next(events)])
        for command in ("pause", "resume", "wake"):
            self.ask(command)

    def stream(self):
        def frame(audio):
            return len(audio).to_bytes(4, "big") + audio

        with self.conversation("stream", model="tiny", language=["en"], silence=5) as (connection, events):
            connection.sendall(frame(pcm(sound("report", 1))))
            while (event := next(events))["type"] != "interim":
                self.messages("event of stream", [event])
            connection.sendall(frame(b""))
            self.messages("event of stream", [event, *events])
        with self.conversation("stream") as (connection, events):
            connection.sendall(b"\xff" * 4)
            self.messages("event of stream", events)
        for field in ({"model": "nothing"}, {"language": "nothing"}, {"silence": 0}):
            self.ask("stream", f"bad {''.join(field)}", **field)

    def download_and_quit(self):
        self.ask("download", model="base")
        wait_until(lambda: any(each["download"] for each in self.ask("models")["models"]), "the download")
        self.ask("use", model="tiny")
        self.ask("quit")
        self.note("exit run, after quit", self.saykey.process.wait(60))

    def web(self):
        web = Web(self.saykey)
        with web.connect() as connection:
            connection.send(json.dumps({"model": "tiny", "language": "en", "silence": 5}))
            self.messages("websocket", [next_of(connection, "power")])
            connection.send(pcm(sound("report", 1)))
            self.messages("websocket", [next_of(connection, "interim")])
            connection.send(STOP)
            self.messages("websocket", rest_of(connection))
            self.note("websocket close code", connection.close_code)
        with web.connect() as connection:
            connection.send(json.dumps({"nothing": 1}))
            self.messages("websocket", rest_of(connection))
            self.note("websocket close code after an error", connection.close_code)
        # The daemon that `saykey web` started has no microphone.
        with self.conversation("meter") as (_, events):
            self.messages("event of meter", [next(events)])
        self.ask("give_way", "to saykey run")
