"""Runs every check. One that crashes is reported, and the others still run."""

import asyncio
import os
import platform
import shlex
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from saykey.app.config import load_settings
from saykey.checks import Check
from saykey.desktop.system import system
from saykey.doctor.add_ons import check_add_ons
from saykey.doctor.microphone import ShowLevel, check_microphone
from saykey.errors import SaykeyError
from saykey.events import Events, Notice
from saykey.models.choice import ModelPlan
from saykey.models.measuring import transcribe_sample
from saykey.models.names import SUGGESTED_MODEL
from saykey.resources.hardware import Hardware, detect_hardware
from saykey.resources.scheduler import own_resources
from saykey.service import background, login
from saykey.settings.paths import config_file
from saykey.settings.schema import Settings


def examine(show_level: ShowLevel) -> Iterator[Check]:
    settings, settings_check = _check_settings()
    yield settings_check
    status, daemon_check = _check_daemon()
    hardware = detect_hardware(settings.engine.device)
    yield from (desktop := check_desktop(settings, status))
    # On macOS the daemon reports its permission, and this process would listen with the terminal's.
    if all(check.name != "microphone" for check in desktop):
        yield from _guarded("microphone", lambda: [check_microphone(settings.audio, show_level)])
    yield from _guarded("model", lambda: [asyncio.run(_check_model(settings, hardware))])
    yield from _guarded("add-ons", lambda: asyncio.run(check_add_ons(settings, hardware)))
    yield from _guarded("gpu", lambda: [check_gpu(settings, hardware, status)])
    yield from _guarded("service", lambda: [_check_service()])
    yield daemon_check


def check_desktop(settings: Settings, status: dict[str, Any] | None) -> list[Check]:
    """This process's checks and the daemon's. Its `status` is None if it is not running."""
    running = status is not None
    own = _guarded("desktop", lambda: asyncio.run(system.backends().check_desktop(settings, running)))
    known = {check["name"]: Check(**check) for check in (status or {}).get("checks", ())}
    merged = []
    for check in own:
        # The daemon knows more, as it has the hotkey. But what it knows may be from before a failure.
        daemons = known.pop(check.name, check)
        merged.append(check if check.result == "failed" and daemons.result != "failed" else daemons)
    return [*merged, *known.values()]


def _check_settings() -> tuple[Settings, Check]:
    """With bad settings, the other checks go by the defaults."""
    file = config_file()
    try:
        return load_settings(), Check("settings", "ok", str(file) if file.exists() else "the defaults")
    except SaykeyError as error:
        fix = f"Mend that in {file}, or move the file away to get the defaults."
        return Settings(), Check("settings", "failed", str(error), fix)


async def _check_model(settings: Settings, hardware: Hardware) -> Check:
    plan = ModelPlan(settings, hardware)
    profile, _ = plan.choice()
    download = f"saykey models download {shlex.quote(profile.model)}"
    if (model := plan.part(profile)) is None:
        return Check("model", "failed", f"{profile.model} is not installed.", download)
    notices: list[str] = []
    (events := Events()).subscribe(Notice, lambda notice: notices.append(notice.body))
    try:
        async with own_resources(settings, hardware, events) as resources:
            heard = await transcribe_sample(resources, model)
    except SaykeyError as error:
        return Check("model", "failed", str(error), download)
    if not heard.text.strip():
        detail = f"{profile.model} hears no words in a recording of English."
        return Check("model", "failed", detail, f"saykey models use {SUGGESTED_MODEL}")
    detail = f"{profile.model} ({profile.name}) transcribed a test phrase in {heard.elapsed_s:.1f} s"
    return Check("model", "warning" if notices else "ok", ". ".join([detail, *notices]))


def check_gpu(settings: Settings, hardware: Hardware, status: dict[str, Any] | None = None) -> Check:
    if not hardware.gpus and not hardware.unusable_gpu:
        if settings.engine.device == "cuda":
            detail = 'engine.device is "cuda", but nvidia-smi lists no GPU, so the CPU is used.'
            fix = "Install NVIDIA's driver, or run: saykey config set engine.device auto"
            return Check("gpu", "warning", detail, fix)
        return Check("gpu", "ok", "nvidia-smi lists no GPU, so the CPU is used")
    found, problem = hardware.unusable_gpu or (hardware.gpus[0], None)
    gpu = f"{found.name}, {found.memory_mb} MB"
    if settings.engine.device == "cpu":
        return Check("gpu", "ok", f'{gpu}; not used, as engine.device is "cpu"')
    if problem:
        return Check("gpu", "warning", f"{gpu}; not used, as {problem.cause}.", problem.fix)
    # The daemon has an environment of its own, and may have started before the cause was mended.
    if its := (status or {}).get("gpu_problem"):
        detail = f"{gpu}; the running Saykey does not use it, as {its['cause']} (fix: {its['fix']})."
        return Check("gpu", "warning", detail, "Run `saykey quit` and `saykey service start`.")
    return Check("gpu", "ok", gpu)


def _check_service() -> Check:
    entry = login.installed_entry()
    if entry is None:
        return Check("service", "warning", "Saykey does not start at login.", "saykey service install")
    if system.has_display() and (obstacle := entry.obstacle()):
        fix = f"saykey service install --method {system.login_entries()[-1].name}"
        return Check("service", "warning", obstacle, fix)
    if step := entry.step_left_to_the_user():
        return Check("service", "warning", "Saykey does not start at login.", step)
    return Check("service", "ok", f"starts at login ({entry.name}); the log: {background.log_place(entry)}")


def _check_daemon() -> tuple[dict[str, Any] | None, Check]:
    """The daemon's status, and the check. The status is empty if it hangs, and None if none runs."""
    try:
        status = background.daemon_status()
    except SaykeyError as error:
        return {}, Check("daemon", "failed", str(error), "End its process, then run: saykey service start")
    if status is None:
        return None, Check("daemon", "warning", "Saykey is not running.", "saykey service start")
    has_own_line = any(str(status["error"]).startswith(each["detail"]) for each in status.get("checks", ()))
    if status["error"] and not has_own_line:
        fix = "Mend that, then run `saykey quit` and `saykey service start`."
        return status, Check("daemon", "failed", status["error"], fix)
    if status["paused"]:
        return status, Check("daemon", "warning", "Saykey is paused.", "saykey resume")
    return status, Check("daemon", "ok", f"process {status['pid']}, {status['state']}")


def _guarded(name: str, run: Callable[[], list[Check]]) -> list[Check]:
    try:
        return run()
    except SaykeyError as error:
        return [Check(name, "failed", str(error))]
    except Exception as error:
        fix = "Run the installer again. If that is no help, report it with `saykey doctor --json`."
        return [Check(name, "failed", f"The check itself broke: {type(error).__name__}: {error}", fix)]


def report(checks: list[Check]) -> dict[str, Any]:
    """For bug reports, so the home folder, which has the user's name in it, is written as ~."""
    home = str(Path.home()).rstrip(os.sep)

    def impersonal(text: str) -> str:
        return text.replace(home + os.sep, "~" + os.sep) if home else text

    return {
        "ok": all(check.result != "failed" for check in checks),
        "saykey": version("saykey"),
        "python": platform.python_version(),
        "system": platform.platform(),
        "checks": [{key: impersonal(value) for key, value in asdict(check).items()} for check in checks],
    }
