import pytest
from playwright.sync_api import expect

import simlearn as sl

pytestmark = pytest.mark.browser

OVERFLOW = "element => element.scrollHeight - element.clientHeight"


def shows(page, name, **settings):
    expect(page.get_by_test_id("stAlert")).to_have_text(sl.run_lesson(name, **settings).summary)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_a_link_opens_its_lesson_on_a_cold_server(page, serve):
    address = serve()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{address}/lessons?lesson=good&tau=0.5&gamma=nonsense&item=7&seed=3")
    shows(page, "good", tau=0.5, item=7, seed=3)
    expect(page.get_by_role("spinbutton", name="Item")).to_have_value("7")

    outermost = int(sl.run_lesson("good", seed=3).items["x"].idxmin())
    point = page.locator(".scatterlayer .trace").nth(1).locator(".point").nth(outermost)
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(f"item {outermost}:")
    point.click(force=True)
    expect(page).to_have_url(f"{address}/lessons?lesson=good&tau=0.5&gamma=0.1&item={outermost}&seed=3")
    shows(page, "good", tau=0.5, item=outermost, seed=3)
    assert page.get_by_test_id("stMain").evaluate(OVERFLOW) == 0

    page.keyboard.press("PageDown")
    shows(page, "psd")
    page.go_back()
    shows(page, "good", tau=0.5, item=outermost, seed=3)
