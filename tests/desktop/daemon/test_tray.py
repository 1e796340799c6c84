import itertools

from tests.rig.desktop import wait_until
from tests.rig.panel import Panel
from tests.rig.speech import TEXTS, install_model


def test_the_menu_switches_model_through_sleep_loading_and_active(user):
    install_model("tiny")
    panel = Panel(user.desktop)
    pid = user.saykey.start(settings="# mine\n").status()["pid"]
    wait_until(lambda: panel.icon_state() == "sleep", "the sleeping icon")
    states = panel.watch_states()
    panel.choose("Model", "tiny")
    wait_until(lambda: states[-1] == "active", "the active icon", 60)
    assert [state for state, _ in itertools.groupby(states)] == ["sleep", "loading", "active"]
    user.saykey.wait_for(model="tiny", pid=pid)
    assert user.saykey.config.read_text() == 'model = "tiny"\n# mine\n'


def test_a_switch_of_model_is_held_over_until_the_dictation_ends(user):
    install_model("tiny")
    user.saykey.start()
    user.holds_key()
    user.saykey.cli("models", "use", "tiny")
    user.says("report")
    user.sees("report")
    assert user.saykey.status()["model"] == "base"
    user.releases_key()
    user.saykey.wait_for(model="tiny", power="active")


def test_the_other_items_do_what_they_say(user):
    opened = user.desktop.root / "opened"
    opener = user.desktop.root / "xdg-open"
    opener.write_text(f'#!/bin/sh\nprintf %s "$1" >{opened}\n')
    opener.chmod(0o755)
    user.saykey.env["PATH"] = f"{user.desktop.root}:{user.desktop.env['PATH']}"
    panel = Panel(user.desktop)
    user.saykey.start()
    user.dictates("report")
    user.sees("report")

    panel.choose("Copy last")
    paste = ("xclip", "-o", "-selection", "clipboard")
    wait_until(lambda: user.desktop.run(*paste, check=False).stdout == TEXTS["report"], "the copy")
    panel.choose("Sleep now")
    user.saykey.wait_for(power="sleep", worker_pid=None)
    panel.choose("Language", "French")
    user.saykey.wait_for(language="fr")
    panel.choose("Pause")
    wait_until(lambda: panel.icon_state() == "paused", "the paused icon")
    panel.choose("Resume")
    user.saykey.wait_for(paused=False)
    panel.choose("Edit config.toml")
    wait_until(lambda: opened.exists() and opened.read_text() == str(user.saykey.config), "the editor")
    panel.choose("Quit")
    assert user.saykey.process.wait(30) == 0


def test_the_icon_comes_back_when_the_panel_or_the_bus_restarts_in_mid_dictation(user):
    panel = Panel(user.desktop)
    user.saykey.start()
    user.holds_key()
    user.says("report")
    panel.restart()
    wait_until(lambda: panel.icon_state() == "recording", "the icon on the new panel")
    user.desktop.stop(user.bus)
    user.desktop.start_bus()
    panel.restart()
    wait_until(lambda: panel.icon_state() == "recording", "the icon on the new bus")
    user.window.focus()
    user.says("window")
    user.releases_key()
    user.sees("report", "window")


def test_the_menu_teaches_the_names_of_the_last_dictation(user):
    def offers(*labels):
        def shown():
            return tuple(item["label"] for item in panel.menu("Words")[:-2])

        wait_until(lambda: shown() == labels, shown)

    panel = Panel(user.desktop)
    user.saykey.start(settings='# mine\n[text.replacements]\ntoday = "to Okonkwo at R&D_Lab"\n')
    user.dictates("report")
    offers("Add “Okonkwo”", "Add “R&D_Lab”")
    panel.choose("Words", "Add “R&D_Lab”")
    offers("Add “Okonkwo”")
    assert user.saykey.cli("words", "list").stdout == "R&D_Lab\n"
    assert "# mine\n" in user.saykey.config.read_text()
    assert "was added to your vocabulary" in user.saykey.log and "D_Lab" not in user.saykey.log

    user.saykey.cli("words", "add", "Okonkwo")
    offers("No new names in the last dictation")
