"""Whether Saykey runs, and starts at login."""

from saykey.checks import Check
from saykey.desktop.linux import systemd
from saykey.errors import SaykeyError
from saykey.service import login, running


def check_service() -> Check:
    entry = login.installed_entry()
    if entry is None:
        return Check("service", "warning", "Saykey does not start at login.", "saykey service install")
    if entry.name == "systemd" and login.has_desktop() and not systemd.runs_the_session():
        detail = "This desktop does not reach graphical-session.target, so systemd will not start Saykey."
        return Check("service", "warning", detail, "saykey service install --method autostart")
    if step := login.step_left_to_the_user(entry):
        return Check("service", "warning", "Saykey does not start at login.", step)
    return Check("service", "ok", f"starts at login ({entry.name}); the log: {login.log_place(entry)}")


def check_daemon() -> tuple[bool, Check]:
    """Also says whether one is running."""
    try:
        status = running.daemon_status()
    except SaykeyError as error:
        return True, Check("daemon", "failed", str(error), "End its process, then run: saykey service start")
    if status is None:
        return False, Check("daemon", "warning", "Saykey is not running.", "saykey service start")
    if status["error"]:
        fix = "Mend that, then run `saykey quit` and `saykey service start`."
        return True, Check("daemon", "failed", status["error"], fix)
    if status["paused"]:
        return True, Check("daemon", "warning", "Saykey is paused.", "saykey resume")
    return True, Check("daemon", "ok", f"process {status['pid']}, {status['state']}")
