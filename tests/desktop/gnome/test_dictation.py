"""The real daemon and real speech on GNOME Shell, which has no tray and no GlobalShortcuts portal."""

import asyncio

import pytest
import soundfile

from saykey.desktop.linux.backends import check_desktop, offer_shortcut
from saykey.desktop.linux.gnome_shortcut import MEDIA_KEYS, OURS, remove_shortcut
from saykey.settings.schema import Settings
from tests.desktop.contract.stages import move_into
from tests.desktop.contract.test_fields import opened
from tests.rig.desktop import wait_until
from tests.rig.fitting import check_fitting
from tests.rig.speech import CORPUS
from tests.rig.wayland_user import WaylandUser

# "L'église, à cause des premières communions était pleine de monde."
FRENCH = CORPUS / "audio/fr/cv-fr-18068872.flac"
OWN = OURS.replace("saykey", "custom0")


@pytest.fixture(autouse=True)
def on_gnome(gnome, monkeypatch):
    move_into(gnome.desktop, monkeypatch)


def checks():
    return {check.name: check for check in asyncio.run(check_desktop(Settings(), daemon_is_running=False))}


def test_the_doctor_names_the_tray_extension_and_opens_no_dialog(gnome):
    found = checks()
    assert [found[name].result for name in ("tray", "typist", "clipboard")] == ["warning", "ok", "warning"]
    assert "xwayland" in found["clipboard"].fix
    assert "AppIndicator" in found["tray"].fix
    assert "saykey record toggle" in found["hotkey"].fix
    assert gnome.focused() == ""


def test_the_shortcut_is_added_once_beside_the_users_own_and_can_be_removed(gnome):
    def gsettings(*arguments):
        return gnome.desktop.run("gsettings", *arguments).stdout.strip()

    gsettings("set", MEDIA_KEYS, "custom-keybindings", str([OWN]))
    gsettings("set", f"{MEDIA_KEYS}.custom-keybinding:{OWN}", "binding", "F9")
    offer = offer_shortcut()
    assert "F8" in offer.description
    offer.apply()
    gsettings("set", f"{MEDIA_KEYS}.custom-keybinding:{OURS}", "binding", "<Super>d")
    offer_shortcut().apply()
    assert gsettings("get", MEDIA_KEYS, "custom-keybindings") == str([OWN, OURS])
    assert "<Super>d" in checks()["hotkey"].detail
    remove_shortcut()
    assert gsettings("get", MEDIA_KEYS, "custom-keybindings") == str([OWN])
    gsettings("reset", MEDIA_KEYS, "custom-keybindings")


def test_the_shortcut_dictates_into_a_terminal_and_a_gtk_application(gnome):
    def dictates(speech, consents=False):
        gnome.tap("f9")
        user.saykey.wait_for(state="recording")
        if consents:
            gnome.answer_consent(allow=True)
        user.says(speech)
        gnome.tap("f9")
        user.waits_for_saykey()

    user = WaylandUser(gnome)
    offer = offer_shortcut()
    offer.apply()
    gnome.start_media_keys()
    user.saykey.start(settings='language = ["en", "fr"]')
    for kind in ("terminal", "gtk"):
        window = gnome.open(kind)
        dictates("report", consents=kind == "terminal")
        user.sees("report", window=window)
        if FRENCH.exists():
            dictates(soundfile.read(FRENCH, dtype="float32")[0])
            # A terminal gets neither the first capital nor the full stop.
            heard = user.saykey.cli("last").stdout.strip(" .\n")[1:]
            assert "è" in heard
            wait_until(lambda: heard in window.text, lambda: f"{heard!r} in {window.text!r}")  # noqa: B023
    with opened(gnome.desktop, "gtk3", gnome) as editor:
        check_fitting(user, editor, dictates, lambda: None)
    remove_shortcut()
    user.close()
