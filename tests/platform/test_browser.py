"""The site in headless Chromium, opened from a file as a user would."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import alignarena as aa
from support import run

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
MARKUP = "<img src=x onerror=console.error(1)>"
MARKED = f"marked[motto={MARKUP}]"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


class Marked(aa.GraphMatcher):
    name = "marked"
    citation = MARKUP
    motto: str = ""

    def match(self, problem, context):
        return aa.Alignment.from_mapping(context.rng.permutation(problem.source.n))


@pytest.fixture
def page():
    """On the front page. Nothing may go wrong in it, or be fetched from outside the site."""
    aa.register(Marked)
    pipelines = ["cascade", "regal", "regal+refina", MARKED]
    noise = ["remove:0.02", "remove:0.2"]
    run(out="out", datasets="powerlaw[nodes=100]", noise=noise, trials=4, pipelines=pipelines)
    front, faults = aa.build_site("out", "site").resolve(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("requestfailed", lambda request: faults.append(request.url))
        page.on("request", lambda r: r.url.startswith(front.parent.as_uri()) or faults.append(r))
        page.goto(front.as_uri())
        yield page
    assert faults == []


def sorts_and_filters(page):
    overall = page.locator("section").first
    names = overall.locator("td.name:visible")
    ranked = names.all_text_contents()
    assert ranked[-1] == MARKED
    overall.get_by_role("button", name="Hits@1").click()
    expect(names).to_have_text(ranked[::-1])
    overall.get_by_role("button", name="pipeline").click()
    expect(names).to_have_text(["cascade", MARKED, "regal", "regal+refina"])
    overall.get_by_role("searchbox").fill("REGAL")
    expect(names).to_have_text(["regal", "regal+refina"])


def compares_two_pipelines(page):
    page.get_by_role("link", name="Head to head").click()
    page.get_by_label("First").select_option(MARKED)
    page.get_by_label("Second").select_option("cascade")
    expect(page.locator("#tally")).to_contain_text("first wins 0, the second wins 2")


def charts_drawn(page):
    for image in (images := page.locator("img").all()):
        image.scroll_into_view_if_needed()
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
    return len(images)


def test_the_site_works_on_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 375, "height": 700})
    sorts_and_filters(page)
    compares_two_pipelines(page)
    charts, titles = {}, set()
    for path in (tmp_path / "site").glob("*.html"):
        page.goto(path.as_uri())
        charts[path.stem.partition("-")[0]] = charts_drawn(page)
        titles.add(page.locator("h1").text_content())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert charts == {"index": 1, "noise": 1, "stages": 1, "dataset": 6, "head": 0, "pipeline": 0}
    assert MARKED in titles
