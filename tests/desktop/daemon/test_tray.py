import itertools

from tests.rig.daemon import AS_PROSE
from tests.rig.desktop import wait_until
from tests.rig.panel import Panel
from tests.rig.speech import TEXTS, install_model

ADD_NAME = "Add a name you just said"


def labels(panel, *submenu):
    return [item["label"] for item in panel.menu(*submenu) if "label" in item]


def test_the_menu_switches_model_through_sleep_loading_and_active(user):
    install_model("tiny")
    panel = Panel(user.desktop)
    pid = user.saykey.start(settings="# mine\n").status()["pid"]
    wait_until(lambda: panel.icon_state() == "sleep", "the sleeping icon")
    assert panel.tooltip() == "Ready (base, unloaded until you dictate)"
    assert labels(panel)[:2] == ["Hold Right Ctrl to dictate", "Tap it twice to go hands-free"]
    assert "Free the model's memory" not in labels(panel, "More")
    states = panel.watch_states()
    panel.choose("More", "Model", "tiny")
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
    panel.choose("More", "Free the model's memory")
    user.saykey.wait_for(power="sleep", worker_pid=None)
    panel.choose("Language", "French")
    user.saykey.wait_for(language="fr")
    panel.choose("Pause")
    wait_until(lambda: panel.icon_state() == "paused", "the paused icon")
    assert labels(panel)[:2] == ["Paused", "Start dictating"]
    panel.choose("Resume")
    user.saykey.wait_for(paused=False)
    panel.choose("More", "Edit config.toml")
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
    def offers(*names):
        wait_until(lambda: ADD_NAME in labels(panel) and labels(panel, ADD_NAME) == list(names), names)

    panel = Panel(user.desktop)
    user.saykey.start(settings='# mine\n[text.replacements]\ntoday = "to Okonkwo at R&D_Lab"\n')
    user.dictates("report")
    offers("Okonkwo", "R&D_Lab")
    panel.choose(ADD_NAME, "R&D_Lab")
    offers("Okonkwo")
    assert user.saykey.cli("words", "list").stdout == "R&D_Lab\n"
    assert "# mine\n" in user.saykey.config.read_text()
    assert "was added to your vocabulary" in user.saykey.log and "D_Lab" not in user.saykey.log

    user.saykey.cli("words", "add", "Okonkwo")
    wait_until(lambda: ADD_NAME not in labels(panel), "no names to be offered")


def test_a_dictation_from_the_menu_goes_to_the_users_window_and_waits_while_the_menu_is_open(user):
    panel = Panel(user.desktop)
    user.saykey.start(settings=AS_PROSE)
    panel.choose("Start dictating")
    user.saykey.wait_for(state="recording", hands_free=True)
    user.says("report")
    user.sees("report")
    panel.open_menu()
    # Longer than a key binding's own input is overlooked for.
    user.says(1.2)
    panel.activate("Stop dictating")
    user.waits_for_saykey()
    wait_until(lambda: user.window.text == TEXTS["report"], lambda: f"a full stop in {user.window.text!r}")

    panel.choose("Start dictating")
    user.saykey.wait_for(state="recording")
    user.says("window")
    user.sees("report", "window")
    follower = user.saykey.follow(text=True)
    panel.open_menu()
    user.says("report")
    wait_until(lambda: follower.values("final", "text"), "the phrase to be due")
    panel.activate("Stop dictating")
    user.sees("report", "window", "report")
    user.waits_for_saykey()
    assert [summary for summary, _ in user.notifications.seen if summary != "Saykey is running"] == []


def test_text_waits_while_the_tray_says_that_its_menu_is_open(user):
    panel = Panel(user.desktop)
    follower = user.saykey.start().follow(text=True)
    panel.tell("opened")
    user.holds_key()
    user.says("report")
    wait_until(lambda: follower.values("final", "text"), "the phrase to be due")
    user.says(0.5)
    assert user.window.text == ""
    panel.tell("closed")
    user.releases_key()
    user.sees("report")


def test_the_menu_lists_the_microphones_as_it_opens_and_chooses_one(user):
    def plug_in(sink, name):
        module = ("module-null-sink", f"sink_name={sink}", f"sink_properties=device.description={name}")
        return user.desktop.run("pactl", "load-module", *module).stdout.strip()

    def opens_with(name, is_listed=True):
        panel.open_menu()
        wait_until(lambda: (name in labels(panel, "Microphone")) == is_listed, name)

    def ticked():
        return [item["label"] for item in panel.menu("Microphone") if item.get("toggle-state")]

    panel = Panel(user.desktop)
    user.saykey.start()
    other = plug_in("other", "Desk2")
    plug_in("desk", "Desk")
    opens_with("Monitor of Desk")
    assert ticked() == ["The system's default"] and not user.microphone_is_open()
    panel.activate("Microphone", "Monitor of Desk")
    wait_until(lambda: ticked() == ["Monitor of Desk"], ticked)
    user.dictates("report", sink="desk")
    user.sees("report")
    user.desktop.run("pactl", "unload-module", other)
    opens_with("Monitor of Desk2", is_listed=False)
