"""The welcome, in a browser window on the desktop, with the real hotkey and microphone."""

from playwright.sync_api import expect

from tests.desktop.daemon.conftest import user
from tests.rig.browser import a_browser, chromium
from tests.rig.desktop import wait_until
from tests.rig.page import box, button, choice, enter, row, tab
from tests.rig.speech import said, sound, words

# In place of this folder's `user`, whose daemon is already running.
__all__ = ["user"]


def test_a_newcomer_is_taken_to_a_first_dictation_and_helped_when_it_goes_wrong(user, tmp_path):
    saykey = user.saykey
    environment, opened = a_browser(user.desktop)
    saykey.with_own_store("base")
    saykey.env |= environment
    try:
        assert "welcome" in saykey.cli("setup", "--model", "base", "--no-login").stdout
        [address] = wait_until(opened, "the browser")
        with chromium(tmp_path, sound(1), user.desktop) as browser, tab(browser, address) as page:
            walk_through(page, user)
        assert "welcome" not in saykey.cli("setup", "--no-login").stdout
    finally:
        saykey.cli("quit", check=False)


def walk_through(page, user):
    expect(row(page, "Level")).to_contain_text("unmute the microphone")
    user.says("no")
    expect(row(page, "Level")).to_contain_text("Saykey hears you")
    expect(row(page, "Level")).not_to_contain_text("unmute")

    button(page, "Next").click()
    wait_until(lambda: not user.microphone_is_open(), "a closed microphone")
    enter(page, "Hotkey", "F9")
    user.saykey.wait_for(hotkey="f9", preparing=False)
    user.hotkey = ["f9"]

    button(page, "Next").click()
    choice(page, "Language").select_option(label="English")
    expect(page.get_by_text("Saykey now expects English.")).to_be_visible()

    button(page, "Next").click()
    verdict = page.locator("#practice-verdict")
    expect(page.get_by_text("Hold F9 to dictate")).to_be_visible()
    expect(verdict).to_have_text("Waiting for the hotkey.")
    user.dictates(0.5)
    expect(verdict).to_contain_text("heard no words")
    expect(button(page, "Run a check-up")).to_be_visible()

    user.holds_key()
    expect(verdict).to_have_text("Listening…")
    page.get_by_role("heading", name="Try it").click()
    user.says("thanks")
    user.releases_key()
    expect(verdict).to_contain_text("did not arrive in the box")

    button(page, "Next").focus()
    user.dictates("report")
    expect(verdict).to_contain_text("It works")
    wait_until(lambda: words(box(page, "Practice").input_value()) == said("report"), "the words")

    button(page, "Next").click()
    expect(page.get_by_text("tap the hotkey twice")).to_be_visible()
    expect(verdict).to_have_text("Waiting for the hotkey.")
    expect(page.get_by_role("term").filter(has_text="scratch that")).to_be_visible()
    user.taps_key()
    user.taps_key()
    expect(verdict).to_contain_text("hands-free")
    user.keyboard.tap("escape")
    expect(verdict).to_contain_text("You cancelled it")
    button(page, "Finish").click()
    expect(page.get_by_role("heading", name="What can I say", level=1)).to_be_visible()
