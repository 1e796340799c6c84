import re
import signal
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from saykey.control.commands import performance_of
from saykey.resources.hardware import detect_hardware
from saykey.transcription.timing import PhraseTiming, TimingMonitor
from tests.rig.browser import STOP, Web
from tests.rig.desktop import wait_until
from tests.rig.page import TABS, VIEWS, box, button, choice, enter, row, tab, visit
from tests.rig.speech import RATE, install_model, pcm, said, sound, words


@pytest.fixture
def page(browser, user):
    with tab(browser, user.web.address) as page:
        yield page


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
    # So that the phrase stays open even on a busy machine.
    page.get_by_role("slider").fill("10")
    button(page, "Start dictating").click()
    expect(page.locator("#interim")).to_contain_text("Please")
    colour = "element => getComputedStyle(element).color"
    assert page.locator("#interim").evaluate(colour) != page.locator("#finals").evaluate(colour)
    web.process.kill()
    expect(page.locator("#dictate-problem")).to_contain_text("connection to Saykey was lost")
    expect(page.get_by_role("log")).to_contain_text("Please")
    expect(page.locator("#power")).to_have_text("Not connected")


def test_clearing_while_recording_can_be_undone_after_the_next_phrase(page):
    button(page, "Start dictating").click()
    expect(page.get_by_role("log")).to_contain_text("report")
    button(page, "Clear").click()
    expect(page.get_by_role("log")).to_contain_text("open")
    button(page, "Stop").click()
    button(page, "Undo clear").click()
    expect(button(page, "Start dictating")).to_be_visible()
    assert words(page.get_by_role("log").text_content()) == said("report", "window")


def test_a_hung_daemon_is_said_to_be_so_and_can_be_given_up_on(page, user):
    page.get_by_role("slider").fill("10")
    button(page, "Start dictating").click()
    expect(page.locator("#interim")).to_contain_text("Please")
    user.saykey.process.send_signal(signal.SIGSTOP)
    try:
        button(page, "Stop").click()
        expect(page.locator("#power")).to_have_text("Not answering")
        button(page, "Stop waiting").click()
        expect(page.locator("#dictate-problem")).to_contain_text("last words may be missing")
        expect(page.get_by_role("log")).to_contain_text("Please")
        visit(page, "General")
        page.get_by_role("switch", name="Sounds").click()
        expect(row(page, "Sounds")).to_contain_text("Not saved. Saykey is not answering")
    finally:
        user.saykey.process.send_signal(signal.SIGCONT)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(row(page, "Sounds")).not_to_contain_text("Not saved")
    expect(page.locator("#dictate-problem")).to_contain_text("last words may be missing")
    expect(page.get_by_role("switch", name="Sounds")).to_be_checked()
    assert user.saykey.ask("settings")["saved"]["feedback.sounds"]


def test_a_request_that_a_hung_daemon_has_already_is_not_said_to_have_failed(page, user):
    visit(page, "General")
    user.saykey.process.send_signal(signal.SIGSTOP)
    try:
        page.get_by_role("switch", name="Overlay").click()
        expect(row(page, "Overlay")).to_contain_text("Saykey is not answering. It may still do this")
        expect(row(page, "Overlay")).not_to_contain_text("Not saved")
    finally:
        user.saykey.process.send_signal(signal.SIGCONT)
    expect(page.get_by_role("switch", name="Overlay")).not_to_be_checked()
    expect(row(page, "Overlay")).not_to_contain_text("not answering")


def test_a_refusal_while_paused_names_no_command_and_goes_with_the_pause(page, user):
    user.saykey.ask("pause")
    button(page, "Start dictating").click()
    expect(page.locator("#dictate-problem")).to_have_text("Saykey is paused.")
    button(page, "Resume").click()
    expect(page.locator("#dictate-problem")).to_be_empty()
    expect(page.locator("#trouble")).to_be_hidden()


def test_the_options_follow_the_settings_but_not_another_tab_while_recording(page, user):
    user.saykey.cli("config", "set", "commit.silence_s", "5")
    expect(page.get_by_role("slider")).to_have_value("5")
    other = page.context.new_page()
    other.goto(user.web.address)
    button(page, "Start dictating").click()
    expect(button(page, "Stop")).to_be_visible()
    choice(other, "Language").select_option(label="French")
    user.saykey.configure('model = "base"\n')
    expect(other.get_by_role("slider")).to_have_value("0.8")
    visit(page, "History")
    visit(page, "Dictate")
    expect(choice(page, "Language")).to_have_value("")
    expect(page.get_by_role("slider")).to_have_value("5")
    button(page, "Stop").click()
    expect(choice(page, "Language")).to_have_value("fr")


def test_a_refused_microphone_is_explained(page):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    button(page, "Start dictating").click()
    expect(page.locator("#dictate-problem")).to_contain_text("not allowed to use the microphone")
    expect(button(page, "Start dictating")).to_be_enabled()
    page.context.grant_permissions(["microphone"])
    expect(page.locator("#dictate-problem")).to_be_empty()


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
        const { Resampler } = await import(new URL("dictate/resampler.js", document.scripts[0].src));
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
    visit(page, "Words")
    box(page, "Heard").fill("today")
    enter(page, "Written", markup)
    expect(page.get_by_role("list", name="Replacements")).to_contain_text(markup)
    visit(page, "General")
    button(page, "Press to set").click()
    page.keyboard.press("F9")
    user.saykey.wait_for(hotkey="f9")
    assert user.saykey.config.read_text().startswith('model = "base"  # mine\n')

    # The meter has the microphone open meanwhile.
    user.hotkey = ["f9"]
    user.holds_key()
    player = user.starts_saying("report")
    expect(row(page, "Level")).to_contain_text("Saykey hears you")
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
    page.wait_for_function("meter => meter.value > 0.4", arg=page.get_by_role("meter").element_handle())
    user.desktop.stop(player)
    assert user.microphone_is_open()
    visit(page, "Dictate")
    wait_until(lambda: not user.microphone_is_open(), "a closed microphone")


def test_performance_shows_the_power_in_every_tab_and_the_waits(page, user):
    other = page.context.new_page()
    other.goto(user.web.address)
    page.bring_to_front()
    user.web.exchange({}, pcm(sound("thanks")), STOP)
    visit(page, "Performance")
    expect(page.locator("#profile-reason")).to_contain_text("named in the settings")
    expect(page.locator("#plot rect")).to_have_count(len(user.web.ask("performance")["waits"]))
    visit(other, "Performance")
    expect(other.locator("#power-now")).to_have_text("Awake")
    button(page, "Sleep now").click()
    for each in (page, other):
        expect(each.locator("#power-now")).to_have_text("Asleep")
    expect(page.locator("#power")).to_have_text("Ready")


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
    def check(view):
        assert page.locator("main :is(button, input, select):visible").count()
        nameless = (
            r"- (button|textbox|searchbox|combobox|switch|checkbox|slider|link|meter|progressbar)\b(?! \")"
        )
        assert not re.findall(nameless, page.locator("body").aria_snapshot()), view
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view

    page.set_viewport_size({"width": 340, "height": 700})
    for view in (*TABS, *VIEWS):
        visit(page, view)
        for opener in page.get_by_role("button", name=re.compile("^Add a ")).all():
            opener.click()
        check(view)
    page.goto(f"{page.url.partition('#')[0]}#welcome")
    for step in range(5):
        expect(button(page, "Next").or_(button(page, "Finish"))).to_be_visible()
        check(step)
        page.locator("#next").click()


def test_a_check_up_puts_what_is_amiss_first(page):
    visit(page, "Performance")
    button(page, "Run a check-up").click()
    findings = page.get_by_role("list", name="Findings").get_by_role("listitem")
    expect(findings.filter(has_text="Speak during the check")).to_contain_text("Warning")
    expect(findings.last).to_contain_text("Fine")
    assert "`" not in page.locator("main").inner_text()


def test_a_channel_is_chosen_and_one_that_is_lacking_is_pointed_out(page, user):
    user.saykey.configure('model = "base"\n')
    visit(page, "Advanced")
    page.get_by_role("combobox", name="Channel").select_option("Channel 3")
    expect(page.get_by_text("The microphone has no channel 3")).to_be_visible()
    assert "channel = 3" in user.saykey.config.read_text()
    page.get_by_role("combobox", name="Channel").select_option("Automatic")
    expect(page.get_by_text("The microphone has no channel 3")).to_be_hidden()
