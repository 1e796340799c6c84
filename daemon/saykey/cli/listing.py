"""Which commands there are, and how `--help` lists them."""

import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

_HEADINGS = {
    "Setting up": ("setup", "web", "doctor", "config", "words", "models", "bench", "completion"),
    "Dictating": ("record", "undo", "last", "history", "read", "transcribe"),
    "The daemon": ("status", "pause", "resume", "sleep", "wake", "quit", "run", "service"),
}
_REMOTE = ("record", "status", "last", "quit", "undo", "sleep", "wake", "pause", "resume")
# The others are in the module of their name.
_MODULES = {"run": "main", "completion": "setup"} | dict.fromkeys(_REMOTE, "remote")


class _LazyCommands(UserDict[str, Any]):
    """Imports only the command that is asked for, which keeps it quick and the daemon small."""

    def __getitem__(self, name: str) -> Any:
        command = getattr(import_module(f"saykey.cli.{self.data[name]}"), name)
        for each in (command, *getattr(command, "commands", {}).values()):
            # Its whole first sentence, which click then wraps instead of cutting it off.
            each.short_help = each.get_short_help_str(limit=sys.maxsize)
        return command


class MainGroup(click.Group):
    def __init__(self, **options: Any) -> None:
        modules = {name: _MODULES.get(name, name) for names in _HEADINGS.values() for name in names}
        super().__init__(commands=_LazyCommands(modules), **options)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for heading, names in _HEADINGS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(each.ljust(width), self.commands[each].get_short_help_str()) for each in names]
                )
