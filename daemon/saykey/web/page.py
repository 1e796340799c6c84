"""What the page asks. Most goes to the daemon, and the rest is worked out here to keep the daemon small."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from saykey.app.config import load_settings
from saykey.child import python_command, run_async
from saykey.errors import SaykeyError
from saykey.models.store import find_model, recogniser_for
from saykey.settings.hotkey import parse_hotkey
from saykey.settings.languages import LANGUAGE_CHOICES, language_code, user_languages
from saykey.settings.problems import BadValue
from saykey.settings.schema import Settings
from saykey.web import link
from saykey.web.phrasebook import phrasebook
from saykey.web.preview import preview

# Nothing here types, records from the hotkey's microphone, or names any model it likes.
_OF_THE_DAEMON = (
    *("status", "settings", "set", "set_entry", "advice", "microphones", "history", "performance"),
    *("models", "download", "cancel", "remove", "measure", "sleep", "wake", "resume"),
)
COMMANDS = (*_OF_THE_DAEMON, "languages", "phrasebook", "preview", "needs", "checkup")
_CHECKUP_S = 180


class _Sample(msgspec.Struct):
    language: str = ""
    text: str = ""
    app: str = ""


async def answer(command: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if command in _OF_THE_DAEMON:
        # `at` puts back an entry that the file had.
        if arguments.get("at") is None:
            _refuse_typing_key(*map(arguments.get, ("key", "value", "was")))
        return await link.ask(command, arguments)
    if command == "languages":
        return {code: name.title() for code, name in LANGUAGE_CHOICES.items()}
    if command == "checkup":
        return await _checkup()
    try:
        sample = msgspec.convert(arguments, _Sample)
    except msgspec.ValidationError as error:
        raise SaykeyError(str(error)) from None
    settings, language = await _settings(), language_code(sample.language)
    if command == "phrasebook":
        return phrasebook(settings, language)
    if command == "preview":
        return await asyncio.to_thread(preview, settings, sample.text, language, sample.app)
    return await asyncio.to_thread(_needs, settings, (await link.ask("status"))["model"])


async def _checkup() -> dict[str, Any]:
    try:
        doctor = await run_async(*python_command("saykey", "doctor", "--json"), timeout_s=_CHECKUP_S)
        return msgspec.json.decode(doctor.output, type=dict[str, Any])
    except (OSError, msgspec.DecodeError):
        raise SaykeyError("The check-up did not finish. Try again when the machine is less busy.") from None


async def _settings() -> Settings:
    view = await link.ask("settings", {"in_force": True})
    path, flags = Path(view["path"]), {"language": view["values"]["language"]}
    return await asyncio.to_thread(load_settings, path if path.exists() else None, flags)


def _needs(settings: Settings, model: str) -> dict[str, Any]:
    """What the user needs of a model: their languages, and room for their vocabulary."""
    entries, folder = settings.text.vocabulary, find_model(model)
    used = (
        recogniser_for(model, folder).vocabulary_used(folder, entries) if folder and entries else len(entries)
    )
    return {"languages": user_languages(settings.language), "unused_words": len(entries) - used}


def _refuse_typing_key(key: object, value: object, was: object) -> None:
    """The file may name any key. On the page, one that typing needs is surely a slip."""
    value, was = (each.get("key") if isinstance(each, dict) else each for each in (value, was))
    if key in ("hotkey.key", "hotkey.translate_key", "hotkey.extra") and isinstance(value, str):
        with suppress(BadValue):  # The daemon says what is wrong with it.
            hotkey = parse_hotkey(value)
            if hotkey.is_for_typing and str(hotkey) != was:
                raise SaykeyError(
                    f"{hotkey.label} is needed for typing. Choose another, such as F9 or Ctrl+Alt+D."
                )
