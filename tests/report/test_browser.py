"""Reports in real headless Chromium."""

import os
import shutil

import pytest

from reports.findings import BROWSER_FLAGS
from simlab.report.page import render
from tests.report.runs import MARKUP, SCENARIOS, page_of, pictures, played, run

pytestmark = pytest.mark.slow


def without_a_browser(reason):
    if os.environ.get("SIMLAB_REQUIRE_BROWSER"):
        pytest.fail(f"SIMLAB_REQUIRE_BROWSER is set, but {reason}")
    pytest.skip(reason)


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        without_a_browser("playwright is not installed")
    with sync_playwright() as playwright:
        names = "chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path
        path = next(filter(None, map(shutil.which, names)), None)
        if path is None:
            without_a_browser("there is no Chromium on PATH")
        browser = playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)
        yield browser
        browser.close()


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("name", ["duel", "markup", "rules", "months", "tournament"])
def test_a_report_loads_cleanly_and_fits_the_screen(browser, tmp_path, name, width):
    file = tmp_path / "report.html"
    file.write_text(page_of(name), encoding="utf-8")
    page = browser.new_page(viewport={"width": width, "height": 800})
    problems, requests = [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())

    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert page.locator("h1").inner_text() == page.title()
    assert page.locator("strong").first.inner_text() == run(name).findings[0]
    backing = page.locator("#findings table, #findings img").first.bounding_box()
    assert backing["y"] + backing["height"] < 660  # what a phone's browser leaves of its screen
    sizes = page.locator("figure img").evaluate_all(
        "all => all.map(i => [i.naturalWidth, i.width, i.height, i.checkVisibility()])"
    )
    assert len(sizes) == len(run(name).figures)
    for drawn, shown, height, visible in sizes:
        assert visible
        assert height > 50
        assert shown >= 0.9 * drawn > 0
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    scrolling = "all => all.filter(e => e.clientWidth && e.scrollWidth > e.clientWidth + 1).length"
    assert page.locator("body *").evaluate_all(scrolling) == 0
    if name == "markup":
        assert page.title() == run(name)._plan.name
        assert MARKUP in page.locator("#findings").inner_text()
    page.close()


def test_the_crib_card_prints_on_a_page_of_its_own(browser):
    results = played(
        SCENARIOS["fashion"] | {"field": "robust", "sweep": {"hero": ["crib", "casual"]}}
    )
    page = browser.new_page(viewport={"width": 700, "height": 900})  # within A4's and letter's
    page.emulate_media(media="print")
    page.set_content(render(results._plan, results.tables, {}))
    card, following = page.locator("#crib"), page.locator("#crib + section")
    assert card.bounding_box()["height"] < 900
    for section in card, following:
        assert section.evaluate("e => getComputedStyle(e).breakBefore") == "page"
    page.close()


@pytest.mark.parametrize("name", ["duel", "markup", "numeric", "months", "tournament"])
def test_no_text_runs_off_its_picture(browser, name):
    page = browser.new_page()
    page.set_content("".join(f"<div>{svg}</div>" for svg in pictures(page_of(name))))
    outside = page.locator("svg text").evaluate_all("""all => all.filter(text => {
        const box = text.getBoundingClientRect()
        const frame = text.closest('svg').getBoundingClientRect()
        return box.left < frame.left - 1 || box.right > frame.right + 1
            || box.top < frame.top - 1 || box.bottom > frame.bottom + 1
    }).map(text => text.textContent)""")
    assert page.locator("svg text").count() > 20
    assert outside == []
    page.close()
