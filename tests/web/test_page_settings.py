"""The Settings, History and What can I say views, on a daemon with no desktop."""

import re
import time
import tomllib

import pytest
from playwright.sync_api import expect

from saykey.control.editor import EDITABLE
from saykey.dictation.history_file import HistoryFile, HistoryItem
from tests.rig.browser import Web
from tests.rig.daemon import Saykey
from tests.rig.desktop import Desktop, wait_until
from tests.rig.page import box, button, choice, enter, row, tab, visit

BASE = 'model = "tiny"\n'
BROKEN = f"{BASE}language = \n"


@pytest.fixture(scope="module")
def web():
    with Desktop() as desktop:
        saykey = Saykey(desktop)
        saykey.history = HistoryFile(30, saykey.with_own_store("tiny").parent / "history.sqlite")
        yield Web(saykey.start("--no-desktop", model="tiny"))
        assert "Traceback" not in saykey.log


@pytest.fixture
def saykey(web):
    web.saykey.configure(BASE)
    web.saykey.history.clear()
    return web.saykey


@pytest.fixture
def page(browser, web, saykey):
    def is_in_force():
        view = saykey.ask("settings", in_force=True)
        return view["values"] == view["saved"] and not saykey.status()["error"]

    wait_until(is_in_force, "the plain settings")
    with tab(browser, web.address) as page:
        yield page


def saved(saykey, *keys):
    data = tomllib.loads(saykey.config.read_text())
    for key in keys:
        data = data.get(key, {})
    return data


def wait_for_saved(saykey, keys, value):
    wait_until(lambda: saved(saykey, *keys.split(".")) == value, saykey.config.read_text)


def entries(page, name):
    return page.get_by_role("list", name=name, exact=True).locator(".shown bdi")


def test_every_setting_that_a_client_may_change_has_a_control(page):
    keys = page.locator("#groups [data-key]").evaluate_all("rows => rows.map(row => row.dataset.key)")
    assert sorted(keys) == sorted(EDITABLE)


def test_a_bad_number_is_undone_and_explained_and_the_unit_stays(page, saykey):
    visit(page, "Advanced")
    silence = box(page, "Silence before commit")
    enter(page, "Silence before commit", "5 min")
    expect(silence).to_have_accessible_description(re.compile('^s .*"5 min" must be a number from 0.2 to 10'))
    expect(silence).to_have_value("0.8")
    enter(page, "Silence before commit", "0,5")
    expect(silence).to_have_value("0.5")
    expect(silence).to_have_accessible_description("s A pause this long ends a phrase.")
    assert saved(saykey, "commit") == {"silence_s": 0.5}


def test_an_edit_of_the_file_appears_at_once_except_in_a_box_that_is_being_typed_in(page, saykey):
    visit(page, "Advanced")
    threads, silence = box(page, "Threads"), box(page, "Silence before commit")
    threads.press("7")
    threads.press("Backspace")
    silence.fill("0.5")
    saykey.configure(f"{BASE}limits.threads = 1\ncommit.silence_s = 1.1\n")
    expect(threads).to_have_value("1")
    expect(silence).to_have_value("0.5")
    silence.press("Enter")
    expect(silence).to_have_accessible_description(re.compile("“0.5” was not saved.*changed elsewhere"))
    expect(silence).to_have_value("1.1")
    enter(page, "Silence before commit", "0.5")
    wait_for_saved(saykey, "commit.silence_s", 0.5)


def test_while_the_file_is_broken_a_switch_flips_back_and_the_settings_in_force_are_shown(page, saykey):
    visit(page, "General")
    saykey.configure(BROKEN)
    expect(page.locator("#trouble")).to_contain_text("line 2")
    page.reload()
    expect(box(page, "Hotkey")).to_have_value("Right Ctrl")
    page.get_by_role("switch", name="Sounds").click()
    expect(row(page, "Sounds")).to_contain_text(re.compile("Not saved.*line 2"))
    expect(page.get_by_role("switch", name="Sounds")).to_be_checked()
    assert saykey.config.read_text() == BROKEN
    saykey.configure(BASE)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(row(page, "Sounds")).not_to_contain_text("Not saved")


def test_while_the_daemon_is_down_nothing_pretends_to_work_and_nothing_typed_is_lost(page, saykey):
    saykey.history.add(HistoryItem(time.time(), "", "Kept."))
    visit(page, "General")
    saykey.cli("quit")
    saykey.process.wait(60)
    try:
        expect(page.locator("#trouble")).to_contain_text("Saykey is not running")
        page.get_by_role("switch", name="Overlay").click()
        expect(row(page, "Overlay")).to_contain_text("Not saved")
        expect(page.get_by_role("switch", name="Overlay")).to_be_checked()
        visit(page, "Words")
        enter(page, "A word or name", "Siobhán")
        expect(row(page, "Vocabulary")).to_contain_text("Not saved")
        visit(page, "History")
        button(page, "Clear history").click()
        button(page, "Delete all").click()
        expect(page.locator("#history-problem")).to_contain_text("not cleared. Saykey is not running")
        assert "`" not in page.locator("main").text_content()
        other = page.context.new_page()
        other.goto(page.url.replace("#history", "#settings"))
        expect(other.locator("#trouble")).to_be_visible()
        expect(other.get_by_role("switch")).to_have_count(0)
    finally:
        saykey.start("--no-desktop", model=None)
    expect(page.get_by_role("list", name="Dictations")).to_contain_text("Kept.")
    assert not any(page.locator(".failure").all_text_contents())
    expect(box(other, "Hotkey")).to_have_value("Right Ctrl")
    visit(page, "Words")
    button(page, "Add to the vocabulary").click()
    wait_for_saved(saykey, "text.vocabulary", ["Siobhán"])


def test_a_key_that_typing_needs_is_refused_and_escape_undoes_a_typed_name(page, saykey):
    visit(page, "General")
    for name, label in (("space", "Space"), ("a", "A"), ("shift+left", "Shift+Left"), ("ctrl+v", "Ctrl+V")):
        enter(page, "Hotkey", name)
        expect(row(page, "Hotkey")).to_contain_text(f"{label} is needed for typing")
    button(page, "Press to set").click()
    page.keyboard.press("Space")
    expect(row(page, "Hotkey")).to_contain_text("Space is needed for typing")
    box(page, "Hotkey").fill("f7")
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(box(page, "Hotkey")).to_have_value("Right Ctrl")
    page.get_by_role("switch", name="Sounds").click()
    wait_for_saved(saykey, "feedback.sounds", False)
    assert not saved(saykey, "hotkey")


def test_a_mouse_button_is_taken_as_the_hotkey_and_does_not_leave_the_page(page, saykey):
    visit(page, "General")
    browser_input, address = page.context.new_cdp_session(page), page.url
    for name, modifiers, hotkey in [("back", 0, "mouse_back"), ("middle", 2, "ctrl+mouse_middle")]:
        button(page, "Press to set").click()
        for kind in ("mousePressed", "mouseReleased"):
            click = {"type": kind, "x": 5, "y": 300, "button": name, "modifiers": modifiers, "clickCount": 1}
            browser_input.send("Input.dispatchMouseEvent", click)
        saykey.wait_for(hotkey=hotkey)
    assert page.url == address


@pytest.mark.parametrize("forced_colors", ["none", "active"])
def test_browsing_a_box_with_the_keyboard_chooses_nothing_until_enter(page, saykey, forced_colors):
    page.emulate_media(forced_colors=forced_colors)
    visit(page, "General")
    choice(page, "Translate into").press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator("select:open")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("select:open")).to_have_count(0)
    expect(choice(page, "Translate into")).to_have_value("none")
    choice(page, "Language").press("ArrowDown")
    expect(page.locator("select:open")).to_have_count(1)
    page.keyboard.type("germ\n")
    wait_for_saved(saykey, "language", "de")
    assert not saved(saykey, "translation")


def test_what_letters_find_in_a_box_is_saved_only_at_enter(page, saykey):
    visit(page, "General")
    expect(choice(page, "Language")).to_contain_text("German")
    sent = []
    page.on("request", lambda request: "/api/set?" in request.url and sent.append(request.post_data_json))
    choice(page, "Translate into").press_sequentially("Hello")
    page.keyboard.press("Tab")
    expect(choice(page, "Translate into")).to_have_value("none")
    choice(page, "Language").press_sequentially("germ\n")
    expect(page.locator("#toast")).to_have_text("Saved")
    assert [each["value"] for each in sent] == ["de"]


def test_escape_closes_an_open_list_first_and_its_form_next(page, saykey):
    saykey.configure(f'{BASE}[[apps]]\nmatch = ["Foo"]\n')
    visit(page, "Apps and hotkeys")
    page.get_by_role("button", name="Edit Foo").click()
    choice(page, "Style").click()
    expect(page.locator("select:open")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("select:open")).to_have_count(0)
    expect(button(page, "Save")).to_be_visible()
    page.keyboard.press("Escape")
    expect(button(page, "Save")).to_have_count(0)


def test_an_edit_of_a_rule_that_changed_meanwhile_is_refused_and_kept(page, saykey):
    rule = f'{BASE}[[apps]]\nmatch = ["Foo, Inc*"]\n'
    saykey.configure(rule)
    visit(page, "Apps and hotkeys")
    page.get_by_role("button", name="Edit Foo").click()
    choice(page, "Style").select_option("plain")
    choice(page, "Style").press("Escape")
    saykey.configure(f'{rule}language = "de"\n')
    expect(entries(page, "Application rules")).to_contain_text(["German"])
    button(page, "Save").click()
    expect(row(page, "Application rules")).to_contain_text("changed elsewhere")
    saykey.configure(BASE)
    expect(entries(page, "Application rules")).to_have_count(0)
    button(page, "Save").click()
    wait_for_saved(saykey, "apps", [{"match": ["Foo, Inc*"], "style": "plain"}])


def test_words_typed_quickly_are_all_kept_and_a_double_click_removes_one(page, web, saykey):
    page.goto("about:blank")
    page.goto(f"{web.address}#words")
    expect(box(page, "A word or name")).to_be_focused()
    names = ["Ada", "Grace", "Edsger", "Barbara", "Donald"]
    page.keyboard.type("".join(f"{name}\n" for name in names))
    expect(entries(page, "Vocabulary")).to_have_text(names)
    button(page, "Remove Grace").dblclick()
    button(page, "Remove Edsger").click()
    wait_for_saved(saykey, "text.vocabulary", ["Ada", "Barbara", "Donald"])
    for name in ("Grace", "Edsger"):
        button(page, f"Undo removing {name}").click()
    wait_for_saved(saykey, "text.vocabulary", names)
    expect(entries(page, "Vocabulary")).to_have_text(names)


def test_a_refused_word_comes_back_though_the_next_is_being_typed(page, saykey):
    visit(page, "Words")
    held = []
    page.route("**/api/set_entry?*", lambda route: held.append(route), times=1)
    box(page, "A word or name").press_sequentially("?!\nNext")
    while not held:
        page.evaluate("0")
    held[0].continue_()
    expect(row(page, "Vocabulary")).to_contain_text("needs a letter")
    assert [each.input_value() for each in box(page, "A word or name").all()] == ["?!", "Next"]


def test_a_replacement_is_never_saved_half_typed_and_one_in_another_case_replaces_it(page, saykey):
    visit(page, "Words")
    box(page, "Heard").press_sequentially("statement\nfirst\n")
    wait_for_saved(saykey, "text.replacements", {"statement": "first"})
    box(page, "Heard").press_sequentially("Statement\n\n")
    expect(row(page, "Replacements")).to_contain_text("Type what to write")
    for key in ("a", "Shift+Enter", "b", "Enter"):
        page.keyboard.press(key)
    expect(entries(page, "Replacements")).to_have_text(["Statement → a ↵ b"])
    assert saved(saykey, "text", "replacements") == {"Statement": "a\nb"}
    box(page, "Heard").press_sequentially("STATEMENT\nthird\n")
    expect(page.get_by_text("took the place of").last).to_contain_text("third")
    button(page, "Undo").click()
    expect(page.get_by_text("took the place of")).to_have_count(1)
    assert saved(saykey, "text", "replacements") == {"Statement": "a\nb"}
    button(page, "Undo").click()
    wait_for_saved(saykey, "text.replacements", {"statement": "first"})


def test_an_entry_that_is_being_edited_outlives_a_change_to_the_file(page, saykey):
    saykey.configure(f'{BASE}[text.replacements]\none = "1"\ntwo = "2"\n')
    visit(page, "Words")
    button(page, "Edit one → 1").click()
    form = page.get_by_role("form", name="Edit: Replacements")
    form.get_by_role("checkbox").check()
    saykey.cli("config", "set", "text.replacements.three", "3")
    expect(entries(page, "Replacements")).to_have_text(["two → 2", "three → 3"])
    button(form, "Save").click()
    expect(entries(page, "Replacements")).to_have_text(["one → (nothing)", "two → 2", "three → 3"])
    assert saved(saykey, "text", "replacements") == {"one": "", "two": "2", "three": "3"}


def test_removing_or_changing_a_hotkey_that_the_page_would_refuse_can_be_undone(page, saykey):
    saykey.configure(f'{BASE}[[hotkey.extra]]\nkey = "ctrl+s"\n')
    visit(page, "Apps and hotkeys")
    page.get_by_role("button", name="Remove Ctrl+S").click()
    wait_for_saved(saykey, "hotkey.extra", {})
    page.get_by_role("button", name="Undo removing").click()
    page.get_by_role("button", name="Edit Ctrl+S").click()
    enter(page, "Key", "F8")
    wait_for_saved(saykey, "hotkey.extra", [{"key": "f8"}])
    button(page, "Undo").click()
    wait_for_saved(saykey, "hotkey.extra", [{"key": "ctrl+s"}])


def test_a_long_list_can_be_filtered_and_added_to(page, saykey):
    lines = "".join(f'"heard {number}" = "{"written " * 5}"\n' for number in range(1500))
    saykey.configure(f"{BASE}[text.replacements]\n{lines}")
    visit(page, "Words")
    expect(row(page, "Replacements")).to_contain_text("the last 200 of 1,500")
    page.get_by_role("searchbox").fill("heard 777")
    expect(entries(page, "Replacements")).to_have_count(1)
    box(page, "Heard").press_sequentially("new\nNew\n")
    expect(entries(page, "Replacements").last).to_have_text("new → New")


def test_rules_and_extra_hotkeys_are_added_edited_ordered_and_tried(page, saykey):
    saykey.configure(f'{BASE}[[apps]]\nmatch = "*"  # all\nstyle = "prose"\n')
    visit(page, "Apps and hotkeys")
    button(page, "Add a rule").click()
    choice(page, "Style").select_option("plain")
    choice(page, "“Press enter”").select_option("false")
    enter(page, "Applications", "code, zed")
    page.get_by_role("button", name="Move up code, zed").click()
    plain = {"match": ["code", "zed"], "style": "plain", "press_enter": False}
    wait_for_saved(saykey, "apps", [plain, {"match": "*", "style": "prose"}])

    button(page, "Add a hotkey").click()
    form = page.get_by_role("form", name="New: Extra hotkeys")
    choice(form, "Language").select_option(label="French")
    enter(page, "Key", "right ctrl")
    expect(form).to_contain_text("is the same as hotkey.key")
    button(form, "Press to set").click()
    page.keyboard.press("F8")
    button(form, "Save").click()
    button(page, "Edit F8 — Language: French").click()
    choice(page, "Language").select_option(label="German")
    button(page, "Save").click()
    wait_for_saved(saykey, "hotkey.extra", [{"key": "f8", "language": "de"}])

    visit(page, "Words")
    box(page, "Try a sentence").fill("Send five milligrams of pie test.\nPress enter.")
    result = page.get_by_role("status", name="What would be typed")
    expect(result).to_have_text("Send 5 mg of pie test.")
    box(page, "Heard").press_sequentially("pie test\n<b>pytest</b>\n")
    box(page, "Application").fill("Zed")
    expect(result).to_have_text("send 5 mg of <b>pytest</b>")
    expect(row(page, "Try a sentence")).to_contain_text("Enter is not pressed")


def test_a_setting_that_cannot_have_its_effect_says_so_for_as_long_as_that_lasts(page, saykey):
    names = [f"Xq{number}zhv" for number in range(94)]
    saykey.configure(f'{BASE}engine.device = "cuda"\nlimits.ram_mb = 200\ntext.vocabulary = {names}\n')
    visit(page, "Advanced")
    expect(row(page, "Processor")).to_contain_text("no NVIDIA GPU")
    expect(row(page, "Memory")).to_contain_text("No model fits")
    visit(page, "Words")
    expect(row(page, "Vocabulary")).to_contain_text(re.compile(r"tiny has no room for the last \d\d words"))
    saykey.configure(BASE)
    expect(page.locator("#groups").get_by_text(re.compile("no room|no NVIDIA|No model fits"))).to_have_count(
        0
    )


def test_the_history_is_searched_loosely_and_says_what_is_on_disk(page, saykey):
    for texts in (("Il s’est tu à l’église.", ""), ("0.5 mg", "<b>point</b> five"), ("", "Scratch that.")):
        saykey.history.add(HistoryItem(time.time(), "Gedit", *texts))
    visit(page, "History")
    items = page.get_by_role("list", name="Dictations")
    expect(items.get_by_role("listitem")).to_contain_text(["Nothing was typed.", "0.5 mg", "église"])
    expect(items.locator(".said")).to_have_text(["Said: Scratch that.", "Said: <b>point</b> five"])
    expect(page.locator("#history-kept")).to_contain_text(re.compile("Saving is off.*3 dictations are still"))
    page.get_by_role("searchbox").fill("S'EST eglise")
    expect(items.get_by_role("listitem")).to_contain_text(["église"])
    expect(items.get_by_role("listitem")).to_have_count(1)
    button(page, "Clear history").click()
    button(page, "Delete all").click()
    expect(page.locator("#history-kept")).to_contain_text("Nothing is saved on this disk")


def test_a_shorter_history_deletes_nothing_unasked(page, saykey):
    saykey.history.add(HistoryItem(time.time() - 10 * 86_400, "", "Old."))
    visit(page, "General")
    enter(page, "Keep history for", "３")
    button(page, "Keep it").click()
    expect(box(page, "Keep history for")).to_have_value("30")
    enter(page, "Keep history for", "20")
    wait_for_saved(saykey, "history.keep_days", 20)
    assert saykey.ask("history")["on_disk"] == 1
    enter(page, "Keep history for", "3")
    button(page, "Delete them").click()
    wait_until(lambda: not saykey.ask("history")["on_disk"], "the deletion")


def test_what_can_be_said_follows_the_language_and_the_users_own_commands(page, saykey):
    visit(page, "What can I say")
    commands = page.get_by_role("term")
    expect(commands.filter(has_text="scratch that")).to_be_visible()
    saykey.configure(f'{BASE}language = "it"\n')
    expect(page.get_by_text("no spoken commands in Italian")).to_be_visible()
    saykey.configure(f'{BASE}language = "it"\nspoken.it.new_line = ["a capo"]\n')
    expect(commands).to_have_text(["a capo"])
    choice(page, "Language of the commands").select_option("German")
    expect(commands.filter(has_text="Fragezeichen")).to_have_text("Fragezeichen")
