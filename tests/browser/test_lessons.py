"""Turning the lessons with the keys, and their layout on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import press, settle

pytestmark = pytest.mark.browser

SOON = 15_000
LATE = re.compile(r"static/js/(Button|Html)\.")
"""Streamlit fetches these only when a page first needs them."""


@pytest.fixture(scope="module")
def address(serve, tmp_path_factory):
    return serve(tmp_path_factory.mktemp("lessons"))


def is_at(page, title):
    expect(page.locator("h3")).to_contain_text(title, timeout=SOON)
    settle(page)


def open_lesson(page, address, name):
    page.goto(f"{address}/lessons?lesson={name}")
    expect(page.locator(".js-plotly-plot .point").first).to_be_attached(timeout=SOON)
    settle(page)


def test_page_down_counts_before_the_buttons_are_drawn(page, address):
    held = []
    page.route(LATE, lambda route: held.append(route))
    page.goto(f"{address}/lessons?lesson=good")
    expect(page.locator("h3")).to_contain_text("2. ")
    assert page.get_by_role("button", name="Next").count() == 0
    page.keyboard.press("PageDown")
    page.unroute(LATE)  # which lets the held requests go on
    is_at(page, "3. ")


def test_arrows_turn_the_lesson_unless_a_control_needs_them(page, address):
    open_lesson(page, address, "good")
    page.keyboard.press("ArrowRight")
    is_at(page, "3. ")
    page.keyboard.press("ArrowLeft")
    is_at(page, "2. ")
    page.get_by_role("slider", name="Share of R").press("ArrowLeft")
    expect(page).to_have_url(f"{address}/lessons?lesson=good&tau=0.9&gamma=0.1&item=0&seed=0")
    page.get_by_role("spinbutton", name="Seed").press("ArrowRight")
    page.get_by_role("spinbutton", name="Seed").press("ArrowUp")
    expect(page).to_have_url(f"{address}/lessons?lesson=good&tau=0.9&gamma=0.1&item=0&seed=1")


def test_the_python_closes_when_the_lesson_turns(page, address):
    open_lesson(page, address, "good")
    for title in ("3. ", "4. "):
        page.get_by_text("This in Python").click()
        expect(page.get_by_test_id("stCode")).to_be_visible()
        press(page, "Next")
        is_at(page, title)
        expect(page.get_by_test_id("stCode")).to_be_hidden(timeout=SOON)


def test_on_a_phone_what_to_try_is_beside_the_settings(page, address):
    page.set_viewport_size({"width": 390, "height": 844})
    open_lesson(page, address, "playground")
    settings = page.get_by_text("Settings", exact=True)
    expect(settings).to_be_visible()
    settle(page)
    assert abs(page.get_by_text("Try this.").bounding_box()["y"] - settings.bounding_box()["y"]) < 150
    assert "on the left" not in page.get_by_test_id("stMain").inner_text()
