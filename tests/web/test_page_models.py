"""The models on the page, fetched from a hub of the test's own."""

import re

import pytest
from playwright.sync_api import expect

from tests.rig.browser import STOP, Web, heard, rest_of
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop
from tests.rig.hub import add_broken_parakeet, hub_with_real, serving
from tests.rig.page import button, choice, tab, visit
from tests.rig.speech import install_model, pcm, said, sound


@pytest.fixture
def hub():
    with serving(hub_with_real("tiny")) as hub:
        yield hub


@pytest.fixture
def saykey(hub):
    with Desktop() as desktop:
        saykey = Saykey(desktop)
        saykey.env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        yield saykey


def item(page, name):
    return page.locator(".models li").filter(has=page.get_by_text(name, exact=True))


def hold(hub):
    hub.held_at = 20_000_000
    hub.may_send.clear()


def test_a_model_is_described_downloaded_cancelled_benchmarked_and_removed(browser, hub, saykey):
    store = saykey.with_own_store("base")
    web = Web(saykey.start("--no-desktop"))
    with tab(browser, web.address) as page:
        visit(page, "Models")
        expect(item(page, "base")).to_contain_text(re.compile(r"on disk.*\d\ss, measured.*In use"))
        expect(item(page, "tiny")).to_contain_text(
            re.compile(r"80\sMB download.*\d\ss, estimated.*99 languages")
        )
        expect(choice(page, "Model").get_by_role("option")).to_have_text(["Automatic", "base"])
        button(page, "Download small").click()
        expect(item(page, "small")).to_contain_text("HTTP 403")
        assert "`" not in item(page, "small").text_content()

        hold(hub)
        button(page, "Download tiny").dblclick()
        expect(item(page, "tiny")).to_contain_text(re.compile(r"downloading [1-9]\d %"))
        button(page, "Cancel tiny").click()
        button(page, "Download tiny").click()
        expect(page.get_by_role("progressbar", name="Download of tiny")).to_be_visible()
        with web.connect() as waiting:
            for message in ('{"model": "tiny"}', pcm(sound("report")), STOP):
                waiting.send(message)
            hub.may_send.set()
            assert heard(rest_of(waiting)) == said("report")
        expect(item(page, "tiny")).to_contain_text("Installed")

        visit(page, "Performance")
        button(page, "Run benchmark").click()
        expect(page.get_by_role("row").last).to_contain_text(re.compile(r"tiny.*\d s"))
        expect(page.locator("#bench-advice")).to_contain_text('"auto" takes')
        expect(page.locator("#bench-advice").get_by_role("link", name="auto, under Models")).to_be_visible()

        visit(page, "Models")
        button(page, "Use tiny").click()
        button(page, "Remove base").click()
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(button(page, "Download base")).to_be_visible()
        assert [path.name for path in store.glob("[!.]*")] == ["tiny"]
        assert "in use" in web.ask("remove", model="tiny")["error"]
        assert "not installed" in web.ask("remove", model=str(store))["error"]


def test_cancelling_a_model_that_was_chosen_elsewhere_deletes_what_came_and_unchooses_it(
    browser, hub, saykey
):
    store = saykey.with_own_store("base")
    with tab(browser, Web(saykey.start("--no-desktop")).address) as page:
        visit(page, "Models")
        hold(hub)
        saykey.cli("config", "set", "model", "tiny")
        expect(item(page, "tiny")).to_contain_text(re.compile(r"downloading [1-9]\d %"))
        assert saykey.ask("cancel", model="tiny")["ok"]
        assert sum(path.stat().st_size for path in store.glob(".staging/**/*") if path.is_file()) == 0
        expect(choice(page, "Model")).to_have_value("base")
        expect(button(page, "Download tiny")).to_be_visible()
        saykey.wait_for(model="base", download=None, error=None, preparing=False)


def test_choosing_a_language_to_translate_into_fetches_its_translator_which_is_then_benchmarked(
    browser, hub, saykey
):
    opus = "Helsinki-NLP/opus-mt-en-fr"
    saykey.with_own_store("tiny")
    saykey.start("--no-desktop", model="tiny", settings='language = "en"')
    with tab(browser, Web(saykey).address) as page:
        visit(page, "General")
        choice(page, "Translate into").select_option("French")
        expect(choice(page, "Translate into")).to_have_accessible_description(re.compile("HTTP 403"))
        visit(page, "Models")
        expect(item(page, "translator")).to_contain_text(re.compile("English to French.*HTTP 403"))
        # Any model that translates will do under that name.
        files = install_model("google-t5/t5-small").glob("*")
        hub.repos[opus] = {file.name: file.read_bytes() for file in files if "manifest" not in file.name}
        button(page, f"Download {opus}").click()
        expect(item(page, "translator")).to_contain_text("Installed")
        expect(choice(page, "Model")).not_to_contain_text("opus")
        visit(page, "Performance")
        button(page, "Run benchmark").click()
        expect(page.locator("#bench-advice")).to_contain_text(
            re.compile(rf"translator {opus} takes [\d.]+ s")
        )


def test_cancelling_the_better_model_declines_it(browser, hub, saykey):
    (saykey.with_own_store("base").parent / "offer").write_text("accepted")
    add_broken_parakeet(hub)
    hold(hub)
    with tab(browser, Web(saykey.start("--no-desktop", model=None)).address) as page:
        visit(page, "Models")
        button(page, "Cancel parakeet").click()
        expect(button(page, "Download parakeet")).to_be_visible()
        saykey.wait_for(model="base", download=None, offer=None)
