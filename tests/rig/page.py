"""Using the page, in a tab that fails its test on any script error or any request to another host."""

import contextlib

from playwright.sync_api import expect

VIEWS = ("Dictate", "What can I say", "Settings", "History", "Performance")
TABS = ("General", "Words", "Apps and hotkeys", "Models", "Advanced")


@contextlib.contextmanager
def tab(browser, address, **options):
    permissions = ["microphone", "clipboard-read", "clipboard-write"]
    with browser.new_context(permissions=permissions, **options) as context:
        page, faults, addresses = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(address)
        yield page
    assert not faults
    assert all("://127.0.0.1:" in address for address in addresses)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def choice(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def row(page, name):
    """The setting of that name, with its messages."""
    return page.locator(".row:visible").filter(has=page.locator(f'.name:text-is("{name}")'))


def visit(page, name):
    """A view, or a tab of the settings."""
    view = "Settings" if name in TABS else name
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
    expect(page.get_by_role("heading", name=view, level=1)).to_be_visible()
    if name in TABS:
        link = page.get_by_role("navigation", name="Kinds of setting").get_by_role("link", name=name)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
    if view == "Settings":
        expect(page.locator("#groups")).to_be_visible()


def enter(page, name, text):
    box(page, name).fill(text)
    page.keyboard.press("Enter")
