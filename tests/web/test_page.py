import re
import time
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from saykey.control.commands import performance_of
from saykey.dictation.history_file import HistoryFile, HistoryItem
from saykey.resources.hardware import detect_hardware
from saykey.transcription.timing import PhraseTiming, TimingMonitor
from tests.rig.browser import STOP, Web, chromium, heard, rest_of
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop, wait_until
from tests.rig.hub import add_broken_parakeet, hub_with_real, serving
from tests.rig.speech import RATE, install_model, pcm, said, sound, words

VIEWS = ("Dictate", "Settings", "Performance", "History")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser"), sound(1, "report", 1.5, "window", 60)) as browser:
        yield browser


@pytest.fixture
def page(browser, user):
    context = browser.new_context(permissions=["microphone", "clipboard-read", "clipboard-write"])
    page, faults, addresses = context.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(user.web.address)
    yield page
    context.close()
    assert not faults
    assert all("://127.0.0.1:" in address for address in addresses)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def visit(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", name=view, level=1)).to_be_focused()
    if view == "Settings":
        expect(page.get_by_role("textbox", name="Hotkey")).not_to_have_value("")


def enter(page, name, text):
    page.get_by_role("textbox", name=name).fill(text)
    page.keyboard.press("Enter")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_speech_becomes_final_text_that_can_be_copied_saved_and_cleared(page):
    button(page, "Start dictating").focus()
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Language")).to_be_disabled()
    expect(page.get_by_role("log")).to_contain_text("open")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Language")).to_be_enabled()
    text = page.get_by_role("region", name="Transcript").text_content()
    assert words(text) == said("report", "window")

    button(page, "Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert clipboard(page) == text
    with page.expect_download() as download:
        button(page, "Save").click()
    assert download.value.path().read_text() == f"{text}\n"
    button(page, "Clear").click()
    expect(page.get_by_role("log")).to_be_empty()
    button(page, "Undo clear").click()
    expect(page.get_by_role("log")).to_have_text(text)


def test_provisional_text_is_grey_and_outlives_a_lost_connection(page, user):
    web = Web(user.saykey)
    page.goto(web.address)
    # Past the slider's end, so that the phrase stays open even on a busy machine.
    page.get_by_role("slider").evaluate("slider => { slider.max = 10; slider.value = 10; }")
    button(page, "Start dictating").click()
    expect(page.locator("#interim")).to_contain_text("Please")
    colour = "element => getComputedStyle(element).color"
    assert page.locator("#interim").evaluate(colour) != page.locator("#finals").evaluate(colour)
    web.process.kill()
    expect(page.locator("#dictate-problem")).to_contain_text("connection to Saykey was lost")
    expect(page.get_by_role("log")).to_contain_text("Please")
    expect(page.locator("#power")).to_have_text("Not connected")


def test_a_refused_microphone_is_explained(page):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    button(page, "Start dictating").click()
    expect(page.locator("#dictate-problem")).to_contain_text("not allowed to use the microphone")
    expect(button(page, "Start dictating")).to_be_enabled()


def test_the_options_are_remembered_and_sent(page):
    install_model("tiny")
    page.reload()
    page.get_by_role("combobox", name="Model").select_option("tiny")
    page.get_by_role("combobox", name="Language").select_option(label="French")
    page.get_by_role("slider").fill("1.5")
    page.reload()
    with page.expect_websocket(lambda socket: "/ws?" in socket.url) as opened:
        sent = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
        button(page, "Start dictating").click()
    opened.value.wait_for_event("framesent")
    assert sent[0] == '{"model":"tiny","language":"fr","silence":1.5}'


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_the_resampler_keeps_speech_and_lets_nothing_fold_back(page, rate):
    script = """async ([rate, hertz]) => {
        const { Resampler } = await import(new URL("resampler.js", document.scripts[0].src));
        const resampler = new Resampler(rate), output = [];
        const tone = new Float32Array(rate).map((_, n) => Math.sin(2 * Math.PI * hertz * n / rate) / 2);
        for (let at = 0; at < rate; at += 127) {
            output.push(...new Int16Array(resampler.convert(tone.subarray(at, at + 127))));
        }
        return [...output, ...new Int16Array(resampler.flush())];
    }"""
    for hertz, amplitude in ((440, 0.5), (6500, 0.5), (8200, 0), (15_000, 0)):
        output = np.array(page.evaluate(script, [rate, hertz])) / 32768
        assert len(output) == RATE
        ideal = amplitude * np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE)
        assert np.abs(output - ideal)[100:-100].max() < 0.5 * 10 ** (-70 / 20), hertz


def test_the_daemon_follows_what_is_set_and_the_history_shows_text_as_text(page, user):
    markup = "<img src=x><b>now</b>"
    user.saykey.configure('model = "base"  # mine\n')
    visit(page, "Settings")
    button(page, "Press to set").click()
    page.keyboard.press("Control+Alt+Space")
    user.saykey.wait_for(hotkey="ctrl+alt+space")
    page.get_by_role("textbox", name="heard").fill("today")
    enter(page, "written", markup)
    expect(page.get_by_role("list", name="replacements")).to_contain_text(markup)
    button(page, "Press to set").click()
    page.keyboard.press("F9")
    user.saykey.wait_for(hotkey="f9")
    assert user.saykey.config.read_text().startswith('model = "base"  # mine\n')

    # The meter has the microphone open meanwhile.
    user.hotkey = ["f9"]
    user.holds_key()
    player = user.starts_saying("report")
    page.wait_for_function("() => document.getElementById('level').value > 0.4")
    player.wait(60)
    user.releases_key()
    wait_until(lambda: f"please send the report {markup}" in user.window.text, lambda: user.window.text)

    visit(page, "History")
    items = page.get_by_role("list", name="Dictations")
    expect(items).to_contain_text(markup)
    expect(items.locator("img, b")).to_have_count(0)
    items.get_by_role("button", name="Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied")
    assert markup in clipboard(page)
    page.get_by_role("searchbox").fill("kitchen")
    expect(items).to_be_empty()
    page.get_by_role("searchbox").fill("REPORT")
    expect(items).to_contain_text(markup)
    button(page, "Clear history").click()
    button(page, "Delete all").click()
    expect(items).to_be_empty()
    assert user.saykey.ask("history")["items"] == []


def test_the_microphone_is_open_only_while_its_meter_is_seen(page, user):
    wait_until(lambda: not user.microphone_is_open(), "a closed microphone")
    visit(page, "Settings")
    page.get_by_role("combobox", name="Microphone").select_option(label="Monitor of Null Output")
    expect(page.locator("#toast")).to_have_text("Saved")
    player = user.starts_saying("garden")
    page.wait_for_function("() => document.getElementById('level').value > 0.4")
    user.desktop.stop(player)
    assert user.microphone_is_open()
    visit(page, "Dictate")
    wait_until(lambda: not user.microphone_is_open(), "a closed microphone")


def test_a_bad_value_and_an_edit_made_meanwhile_are_explained_beside_the_setting(page, user):
    visit(page, "Settings")
    silence = page.get_by_role("textbox", name="Silence before commit")
    enter(page, "Silence before commit", "99")
    expect(silence).to_have_accessible_description(re.compile("from 0.2 to 10"))
    user.saykey.cli("config", "set", "commit.silence_s", "1.1")
    enter(page, "Silence before commit", "0,5")
    expect(silence).to_have_accessible_description(re.compile("changed elsewhere"))
    expect(silence).to_have_value("1.1")
    enter(page, "Silence before commit", "0,5")
    expect(silence).to_have_value("0.5")
    assert "silence_s = 0.5" in user.saykey.config.read_text()


def test_performance_shows_the_power_in_every_tab_and_the_waits(page, user):
    other = page.context.new_page()
    other.goto(user.web.address)
    page.bring_to_front()
    user.web.exchange({}, pcm(sound("thanks")), STOP)
    visit(page, "Performance")
    expect(page.locator("#profile-reason")).to_contain_text("named in the settings")
    expect(page.locator("#plot rect")).to_have_count(len(user.web.ask("performance")["waits"]))
    expect(other.locator("#power")).to_have_text("Ready")
    button(page, "Sleep now").click()
    for tab in (page, other):
        expect(tab.locator("#power")).to_have_text("Asleep")


def test_a_slow_wait_is_marked_and_explained(page):
    monitor = TimingMonitor()
    for seconds in (0.4, 0.5, 0.3, 0.4, 0.5, 4, 0.4):
        monitor.record(PhraseTiming("base", 2, 3, seconds, 0.3, 0.6, was_loading=True))
    models = SimpleNamespace(resources=SimpleNamespace(hardware=detect_hardware()), current=None)
    page.route("**/api/performance?*", lambda route: route.fulfill(json=performance_of(models, monitor)))
    visit(page, "Performance")
    expect(page.get_by_role("img", name="median 0.40 s, 1 slow")).to_be_visible()
    expect(page.locator("#plot rect")).to_have_class(["", "", "", "", "", "slow", ""])
    expect(page.get_by_role("list", name="Slow phrases")).to_contain_text("4.0 s: the model was loading")


def test_every_control_has_a_name_and_no_view_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    for view in VIEWS[::-1]:
        visit(page, view)
        controls = page.locator(":is(button, input, select, a, meter, progress):visible").all()
        assert len(controls) > len(VIEWS)
        nameless = r"- (button|textbox|searchbox|combobox|switch|slider|link|meter|progressbar)\b(?! \")"
        assert not re.findall(nameless, page.locator("body").aria_snapshot())
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view


@pytest.fixture
def hub():
    with serving(hub_with_real("tiny")) as hub:
        yield hub


def test_a_model_is_downloaded_with_progress_and_then_benchmarked(browser, hub):
    with Desktop() as desktop, browser.new_context() as context:
        saykey, page = Saykey(desktop), context.new_page()
        saykey.env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        saykey.configure(f'model = "{install_model("base")}"\n')
        web = Web(saykey)
        page.goto(web.address)
        visit(page, "Settings")
        button(page, "Download base").click()
        expect(page.get_by_text("HTTP 403")).to_be_visible()
        hub.may_send.clear()
        button(page, "Download tiny").click()
        expect(page.get_by_role("progressbar", name="Download of tiny")).to_be_visible()
        with web.connect() as waiting:
            for message in ('{"model": "tiny"}', pcm(sound("report")), STOP):
                waiting.send(message)
            hub.may_send.set()
            assert heard(rest_of(waiting)) == said("report")
        expect(page.get_by_role("listitem").filter(has_text="Installed")).to_contain_text("tiny")

        visit(page, "Performance")
        button(page, "Run benchmark").click()
        expect(page.get_by_role("row").last).to_contain_text(re.compile(r"tiny.*\d s"))
        expect(page.locator("#bench-advice")).to_contain_text('"auto" takes tiny')


def test_a_download_that_the_daemon_starts_by_itself_shows_its_progress(browser, hub):
    with Desktop() as desktop, browser.new_context() as context:
        saykey, page = Saykey(desktop), context.new_page()
        saykey.env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        saykey.configure(f'model = "{install_model("base")}"\n')
        page.goto(Web(saykey).address)
        visit(page, "Settings")
        hub.held_at = 20_000_000
        hub.may_send.clear()
        page.get_by_role("combobox", name="Model").select_option("tiny")
        row = page.get_by_role("listitem").filter(has=page.get_by_text("tiny", exact=True))
        expect(row).to_contain_text(re.compile(r"downloading [1-9]\d %"))
        expect(row.get_by_role("progressbar")).to_be_visible()
        hub.may_send.set()
        expect(row).to_contain_text("Installed")


def test_choosing_a_language_to_translate_into_fetches_its_translator_which_is_then_benchmarked(browser, hub):
    opus = "Helsinki-NLP/opus-mt-en-fr"
    with Desktop() as desktop, browser.new_context() as context:
        saykey, page = Saykey(desktop), context.new_page()
        saykey.env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        saykey.with_own_store("tiny")
        page.goto(Web(saykey.start("--no-desktop", model="tiny", settings='language = "en"')).address)
        visit(page, "Settings")
        row = page.get_by_role("listitem").filter(has=page.get_by_text("translator", exact=True))
        expect(row).to_contain_text("off")
        page.get_by_role("combobox", name="Translate into").select_option("French")
        expect(row).to_contain_text(re.compile("English to French.*HTTP 403"))
        # Any model that translates will do under that name.
        files = install_model("google-t5/t5-small").glob("*")
        hub.repos[opus] = {file.name: file.read_bytes() for file in files if "manifest" not in file.name}
        button(page, f"Download {opus}").click()
        expect(row).to_contain_text("Installed")
        expect(page.get_by_role("combobox", name="Model", exact=True)).not_to_contain_text("opus")
        visit(page, "Performance")
        button(page, "Run benchmark").click()
        expect(page.locator("#bench-advice")).to_contain_text(
            re.compile(rf"translator {opus} takes [\d.]+ s")
        )


def test_the_download_of_the_better_model_can_be_skipped(browser, hub):
    with Desktop() as desktop, browser.new_context() as context:
        saykey, page = Saykey(desktop), context.new_page()
        saykey.env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        (saykey.with_own_store("base").parent / "offer").write_text("accepted")
        add_broken_parakeet(hub)
        hub.held_at = 20_000_000
        hub.may_send.clear()
        page.goto(Web(saykey.start("--no-desktop", model=None)).address)
        visit(page, "Settings")
        expect(page.get_by_role("progressbar", name="Download of parakeet")).to_be_visible()
        button(page, "Skip parakeet").click()
        expect(button(page, "Download parakeet")).to_be_visible()
        saykey.wait_for(model="base", download=None, offer=None)


def test_the_trays_address_for_words_opens_at_the_vocabulary(page, user):
    page.goto("about:blank")
    page.goto(f"{user.web.address}#words")
    box = page.get_by_placeholder("A word or name")
    expect(box).to_be_focused()
    expect(box).to_be_in_viewport()


def test_the_history_shows_what_was_said_where_it_differs(browser):
    with Desktop() as desktop, browser.new_context() as context:
        saykey = Saykey(desktop)
        stored = HistoryFile(30, saykey.with_own_store("tiny").parent / "history.sqlite")
        for texts in (
            ("Old.", ""),
            ("Same.", "Same."),
            ("0.5 mg", "<b>point</b> five"),
            ("", "Scratch that."),
        ):
            stored.add(HistoryItem(time.time(), "Gedit", *texts))
        saykey.start("--no-desktop", model="tiny", settings="history.save = true", settled=False)
        page = context.new_page()
        page.goto(f"{Web(saykey).address}#history")
        items = page.get_by_role("list", name="Dictations")
        expect(items.get_by_role("listitem")).to_contain_text(
            ["Nothing was typed.", "0.5 mg", "Same.", "Old."]
        )
        expect(items.locator(".said")).to_have_text(["Said: Scratch that.", "Said: <b>point</b> five"])
        page.get_by_role("searchbox").fill("five")
        expect(items.get_by_role("listitem")).to_have_count(1)


def test_a_mouse_button_is_taken_as_the_hotkey_and_does_not_leave_the_page(page, headless):
    page.goto(headless.address)
    visit(page, "Settings")
    browser_input, address = page.context.new_cdp_session(page), page.url
    for name, modifiers, hotkey in [("back", 0, "mouse_back"), ("middle", 2, "ctrl+mouse_middle")]:
        button(page, "Press to set").click()
        for kind in ("mousePressed", "mouseReleased"):
            click = {"type": kind, "x": 5, "y": 300, "button": name, "modifiers": modifiers, "clickCount": 1}
            browser_input.send("Input.dispatchMouseEvent", click)
        headless.saykey.wait_for(hotkey=hotkey)
    assert page.url == address


def test_a_channel_is_chosen_and_one_that_is_lacking_is_pointed_out(page, user):
    user.saykey.configure('model = "base"\n')
    visit(page, "Settings")
    page.get_by_role("combobox", name="Channel").select_option("Channel 3")
    expect(page.get_by_text("The microphone has no channel 3")).to_be_visible()
    page.get_by_role("switch", name="Pause media").check()
    wait_until(lambda: "channel = 3\npause_media = true" in user.saykey.config.read_text(), "the saving")
    page.get_by_role("combobox", name="Channel").select_option("Automatic")
    expect(page.get_by_text("The microphone has no channel 3")).to_be_hidden()
