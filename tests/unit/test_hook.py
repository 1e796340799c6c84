import shlex

import psutil
import pytest

from saykey.dictation.hook import run_hook
from saykey.errors import SaykeyError
from tests.rig.desktop import wait_until


def shell(script):
    return shlex.join(["sh", "-c", script])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_a_program_left_in_the_background_is_neither_waited_for_nor_ended():
    text, pid = (await run_hook(shell("tr a-z A-Z; sleep 600 & echo; echo $!"), "café", 60)).split()
    assert (text, is_running(int(pid))) == ("CAFé", True)
    psutil.Process(int(pid)).kill()


async def test_the_text_is_only_text_and_no_control_character_comes_back():
    assert await run_hook(shell(r"tr a-z A-Z; printf '\033'"), "Echo $(hello).", 60) == "ECHO $(HELLO)."


async def test_a_hook_that_hangs_is_ended_with_its_children(tmp_path):
    with pytest.raises(SaykeyError, match="more than 2 s"):
        await run_hook(shell(f"sleep 600 & echo $! > {tmp_path}/pid; wait"), "", 2)
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())), "the end of its child")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (shell(r"printf 'caf\351'"), "not UTF-8"),
        (shell("sleep 2 & echo text; exit 3"), "exited with 3"),
        (shell("true"), "printed nothing"),
        (shell("yes"), "more than 32768 bytes"),
        ("no-such-command", "could not be started"),
        ("~nobody-at-all/tidy", "could not be started"),
        ("tidy 'unclosed", r"could not be started \(No closing quotation"),
    ],
)
async def test_a_failure_names_its_cause(command, cause):
    with pytest.raises(SaykeyError, match=cause):
        await run_hook(command, "text", 60)
