"""Whatever breaks, every spoken word is typed exactly once or kept for `saykey last`."""

import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tests.rig.daemon import AS_PROSE
from tests.rig.desktop import wait_until
from tests.rig.logind import Logind
from tests.rig.speech import install_model, said, words

NO_PAUSE_COMMITS = "[commit]\nsilence_s = 10\n"


def worker_of(user):
    return psutil.Process(wait_until(lambda: user.saykey.status()["worker_pid"], "a worker", interval=0.005))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
@pytest.mark.parametrize("moment", ["loading", "mid-phrase", "final pass"])
def test_a_worker_that_fails_costs_time_but_no_words(user, moment, fault):
    # Over the full window a pass is long enough to be caught in.
    user.saykey.start(
        settings=NO_PAUSE_COMMITS + ('[engine]\nwindow = "full"' if moment == "final pass" else "")
    )
    if moment != "loading":
        user.saykey.cli("wake")
    user.holds_key()
    worker = worker_of(user)
    if moment == "loading":
        worker.send_signal(fault)
    user.says("report")
    if moment == "mid-phrase":
        worker.send_signal(fault)
    user.says("window")
    user.releases_key()
    if moment == "final pass":
        worker.send_signal(fault)
        assert user.window.text == ""
    user.sees("report", "window")
    assert is_gone(worker)


def test_a_worker_that_keeps_dying_is_reported_and_the_audio_kept(user):
    dying = user.desktop.root / "dying"
    is_doomed = f"'saykey.resources.host' in sys.orig_argv and os.path.exists('{dying}')"
    script = f"import os, sys\nif {is_doomed}: os._exit(1)"
    (user.desktop.root / "sitecustomize.py").write_text(script)
    user.saykey.env["PYTHONPATH"] = str(user.desktop.root)
    user.saykey.start()
    dying.touch()
    user.holds_key()
    user.says("report")
    user.releases_key()
    assert "saykey last" in user.is_told("could not be decoded")
    user.sees_nothing_typed()
    assert user.saykey.log.count("ended unexpectedly") <= 6
    dying.unlink()
    assert user.last() == said("report")


def test_the_sound_server_restarts_in_mid_dictation(user):
    user.saykey.start(settings=NO_PAUSE_COMMITS)
    user.holds_key()
    user.says("report", 0.3)
    user.desktop.stop(user.sound_server)
    user.is_told("dropped out")
    user.desktop.start_sound()
    wait_until(user.microphone_is_open, "the microphone to open again")
    user.says(0.3, "window")
    user.releases_key()
    user.sees("report", "window")


def test_the_sound_server_starts_late(user):
    user.desktop.stop(user.sound_server)
    user.saykey.start()
    user.is_told("No microphone")
    user.notifications.seen.clear()
    user.presses_key()
    user.is_told("No microphone")
    user.releases_key()
    user.waits_for_saykey()
    user.desktop.start_sound()
    user.dictates("report")
    user.sees("report")


@pytest.mark.parametrize("device", ["default", "usb"])
def test_after_the_microphone_is_unplugged_the_next_dictation_works(user, device):
    plug = ("pactl", "load-module", "module-null-sink", "sink_name=usb", "norewinds=1")
    module = user.desktop.run(*plug).stdout.strip()
    user.desktop.run("pactl", "set-default-source", "usb.monitor")
    user.saykey.start(settings=f'[audio]\ndevice = "{device}"')
    user.holds_key()
    user.says("report", 0.3, sink="usb")
    user.desktop.run("pactl", "unload-module", module)
    user.releases_key()
    user.sees("report")
    user.dictates("window")
    user.sees("report", "window")
    if device == "usb":
        user.is_told('No microphone is called "usb"')


def test_a_muted_microphone_is_noticed(user):
    user.saykey.start()
    user.desktop.run("pactl", "set-source-mute", "mic.monitor", "1")
    user.dictates("report")
    user.is_told("muted")


def test_the_cue_waits_for_a_microphone_that_is_slow_to_deliver(user):
    user.saykey.start()
    user.sound_server.send_signal(signal.SIGSTOP)
    user.presses_key()
    status = user.saykey.wait_for(recording=True, power="active")
    assert status["state"] == "loading"
    user.sound_server.send_signal(signal.SIGCONT)
    user.saykey.wait_for(state="recording")
    user.says("report")
    user.releases_key()
    user.sees("report")


def test_hotkey_and_microphone_work_after_suspend_and_resume(user):
    logind = Logind(user.desktop)
    user.saykey.start(settings=NO_PAUSE_COMMITS)
    user.holds_key()
    user.says("report")
    logind.suspend()
    user.saykey.wait_for(recording=False)
    frozen = user.saykey.processes()
    for process in frozen:
        process.suspend()
    user.releases_key()
    user.desktop.stop(user.sound_server)
    user.desktop.start_sound()
    for process in frozen:
        process.resume()
    logind.resume()
    assert user.last() == said("report")
    user.dictates("window")
    user.sees("window")


def test_a_release_that_never_comes_is_ended_by_the_limit(user):
    user.saykey.start(settings=f"{NO_PAUSE_COMMITS}[hotkey]\nmax_recording_s = 4")
    user.holds_key()
    user.says("report")
    user.is_told("limit of 4 s")
    user.sees("report")
    wait_until(lambda: not user.microphone_is_open(), "the microphone to close")


def test_a_damaged_model_is_named_and_the_words_wait_for_its_repair(user):
    weights = user.saykey.with_own_store("base") / "base/model.bin"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:1_000_000] + bytes(1000) + whole[1_001_000:])
    status = user.saykey.start().status()
    assert status["state"] == "error"
    assert "saykey models download base" in user.is_told("damaged")
    user.dictates("report")
    user.is_told("The audio is kept")
    weights.write_bytes(whole)
    user.saykey.cli("models", "download", "base")
    user.saykey.wait_for(error=None, preparing=False)
    assert user.last() == said("report")


def test_damaged_graphs_are_made_again(user):
    user.saykey.with_own_store("base")
    user.saykey.start().cli("quit")
    [tensors] = (user.desktop.root / "cache").rglob("decoder.tensors")
    tensors.write_bytes(bytes(tensors.stat().st_size))
    user.saykey.start()
    user.dictates("report")
    user.sees("report")


def test_dictation_works_on_a_full_disk(user):
    """The config, the cache and the log are on a real file system with no room left."""
    install_model("base")
    disk = user.desktop.root / "disk"
    disk.mkdir()
    script = f"""mount -t tmpfs -o size=64k none {disk} && cd {disk} && mkdir saykey &&
        echo 'model = "base"' >saykey/config.toml && {{ cat /dev/zero >filler; exec "$@" 2>>log; }}"""
    user.saykey.env |= {"XDG_CACHE_HOME": str(disk), "XDG_CONFIG_HOME": str(disk)}
    private = ("unshare", "--mount") if os.geteuid() == 0 else ("unshare", "--map-root-user", "--mount")
    user.saykey.start(model=None, wrapper=(*private, "sh", "-c", script, "sh"))
    user.is_told("No space left")
    user.dictates("report")
    user.sees("report")
    assert "disk" in user.saykey.ask("use", model="tiny")["error"].casefold()
    assert user.saykey.status()["model"] == "base"


def test_sigterm_types_what_was_said_and_leaves_nothing_behind(user):
    keymap = user.desktop.run("xkbcomp", user.desktop.env["DISPLAY"], "-").stdout
    user.saykey.start(settings=AS_PROSE + "[commit]\nsilence_s = 2")
    user.holds_key()
    user.says("window")
    user.sees("window")
    user.says("report")
    processes = user.saykey.processes()
    user.saykey.process.terminate()
    assert user.saykey.process.wait(30) == 0
    user.releases_key()
    wait_until(lambda: all(map(is_gone, processes)), "every process to end")
    user.keyboard.tap("z")
    wait_until(lambda: user.window.text.endswith("today.z"), lambda: repr(user.window.text))
    assert words(user.window.text[:-1]) == said("window", "report")
    assert user.desktop.run("xkbcomp", user.desktop.env["DISPLAY"], "-").stdout == keymap


def test_after_sigkill_no_worker_is_left_and_the_next_daemon_has_the_untyped_words(user):
    user.saykey.start(settings="[commit]\nsilence_s = 2")
    user.holds_key()
    user.says("report")
    user.sees("report")
    user.says("window", 0.2)
    processes = user.saykey.processes()
    user.saykey.process.kill()
    user.releases_key()
    wait_until(lambda: all(map(is_gone, processes)), "every process to end")
    assert user.saykey.socket_path.exists()
    assert user.saykey.cli("status", check=False).returncode == 3

    user.saykey.start()
    user.is_told("words were not typed")
    assert user.last() == said("window")
    user.keyboard.tap("z")
    wait_until(lambda: user.window.text.endswith("z"), "the marker")
    assert words(user.window.text[:-1]) == said("report")
    assert not list(user.desktop.runtime.rglob("*.pcm"))


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (b"\xff\xfe garbage\n", b"one JSON object"),
        (b'{"command": "explode"}\n', b"explode"),
        (b'{"command": "record", "action": 5}\n', b"action"),
        (b"[" * 60_000 + b"\n", b"one JSON object"),
        (b"x" * 70_000, b"65536 bytes"),
    ],
    ids=["garbage", "unknown", "mistyped", "nested", "oversized"],
)
def test_a_bad_request_is_refused(user, sent, expected):
    user.saykey.start(settled=False)
    with user.saykey.connect() as connection:
        connection.sendall(sent)
        reply = connection.recv(4096)
    assert reply.startswith(b'{"ok":false') and expected in reply
    assert user.saykey.status()["ok"]


def test_a_client_that_stops_reading_is_dropped_while_dictation_goes_on(user):
    user.saykey.start()
    user.holds_key()
    player = user.starts_saying("report")
    with user.saykey.connect() as connection, pytest.raises((BrokenPipeError, ConnectionResetError)):
        for _ in range(1000):
            connection.sendall(b'{"command": "status"}\n' * 100)
    player.wait(30)
    user.releases_key()
    user.sees("report")


def test_another_user_cannot_connect(user):
    path = user.saykey.start(settled=False).socket_path
    assert path.stat().st_mode & 0o077 == path.parent.stat().st_mode & 0o077 == 0
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    ask = f"""import os, socket
os.setuid(65534)
connection = socket.socket({socket.AF_UNIX:d})
connection.connect("{path}")
connection.sendall(b'{{"command": "status"}}\\n')
print(connection.recv(4096).decode(), end="")"""
    refused = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True)
    assert "PermissionError" in refused.stderr
    for opened in (user.desktop.root, user.desktop.runtime, path.parent, path):
        opened.chmod(0o777)
    ignored = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True)
    assert "PermissionError" not in ignored.stderr
    assert ignored.stdout == ""
