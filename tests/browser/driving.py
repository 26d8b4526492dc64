"""Using the app in a browser as a visitor would."""

import re

from playwright.sync_api import expect


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def says(page, text):
    expect(page.get_by_test_id("stAlert").filter(has_text=text).first).to_be_visible()
    settle(page)
    assert page.get_by_test_id("stException").count() == 0


def go(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()


def reload(page):
    """Once the address names the tab's dataset, which it does a moment after a new page is drawn."""
    expect(page).to_have_url(re.compile("data="))
    page.reload()


def upload(page, label, path):
    """By its label: the uploaders can appear in either order, so the first on the page may be the wrong one."""
    page.get_by_role("region", name=label).locator("input[type=file]").set_input_files(path)


def pick(page, menu, option):
    page.get_by_role("combobox", name=menu, exact=True).first.click()
    page.get_by_role("option", name=option, exact=True).click()


def press(page, button):
    page.get_by_role("button", name=button).first.click()


def heading(page):
    """The line under the page's question, which names the data."""
    return page.locator(".st-key-heading [data-testid=stCaptionContainer]")


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path().read_bytes()
