"""The reports with hostile text in every place, and the HTML in a real browser."""

import os
import re
import shutil
from pathlib import Path

import logs
import pytest
from logs import write_labels, write_run
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from mmlu_post import audit, compare, load_run, rank

HOSTILE = "</script><img src=x onerror=alert(1)> | $x$ `c` [bold]*b*[/] <!-- \x1b[31m {{7*7}}"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    docs = [logs.question(0, question=HOSTILE, choices=[HOSTILE, "b", "c", "d"])]
    docs += logs.questions(60)[1:] + logs.questions(60, "anatomy")
    flags = {i: ("expert", "") if i % 3 else ("wrong_groundtruth", "B") for i in range(0, 120, 2)}
    rows = [row | {"potential_reason": HOSTILE} for row in logs.label_rows(docs, flags)]
    labels = write_labels(folder / "labels.csv", rows)
    first = load_run(write_run(folder / "a", docs, logs.picks(docs, range(90))), name=HOSTILE)
    second = load_run(write_run(folder / "b", docs, logs.picks(docs, range(80, 100))))
    audit(first, labels).save(folder / "audit")
    compare(first, second, labels).save(folder / "compare")
    rank([first, second], labels).save(folder / "rank")
    return folder


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        no_hosts = "--host-resolver-rules=MAP * ~NOTFOUND"
        yield playwright.chromium.launch(executable_path=path, args=[no_hosts])


@pytest.fixture
def open_page(browser, reports):
    """Opens a report, and at the end checks that it neither complained nor asked for anything."""
    trouble = []

    def opened(name, **options):
        page, url = browser.new_page(**options), (reports / name / "report.html").as_uri()
        page.on("request", lambda request: request.url == url or trouble.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.goto(url)
        return page

    yield opened
    assert trouble == []


@pytest.mark.parametrize("name", ["audit", "compare", "rank"])
def test_pages_fit_a_phone_follow_dark_mode_and_keep_text_inert(open_page, name):
    page = open_page(name, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert "<img src=x" in page.inner_text("main")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    background = "getComputedStyle(document.body).backgroundColor"
    assert max(map(int, re.findall(r"\d+", page.evaluate(background)))) < 60
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_search_and_filters_by_keyboard(open_page):
    page = open_page("audit")
    cards = page.locator("article")
    assert (cards.count(), page.inner_text("#count")) == (25, "Showing 25 of 45.")
    page.get_by_role("button", name="Show all").press("Enter")
    assert cards.count() == 45
    page.get_by_label("Subject", exact=False).last.select_option("anatomy")
    assert cards.count() == 15
    page.get_by_role("combobox", name="Error type").select_option("wrong key")
    assert cards.count() == 5
    page.reload()
    page.get_by_role("searchbox").focus()
    page.keyboard.type("VIROLOGY 12?")
    text = cards.inner_text()
    assert all(
        part in text for part in ("item 12?", "key", "model's pick", "label's correction", "<img")
    )
    page.keyboard.type("zzz")
    assert (cards.count(), page.inner_text("#count")) == (0, "None of the 45 match.")


def test_flips_filter_by_direction(open_page):
    page = open_page("compare")
    page.get_by_role("combobox", name="Direction").select_option("only the baseline right")
    assert page.locator("article").count() == 10


@pytest.mark.parametrize("name", ["audit", "compare", "rank", "card"])
def test_markdown_shows_hostile_text_as_text(command, reports, name):
    if name == "card":
        text = command("card", reports / "audit", "--no-labels").stdout
    else:
        text = (reports / name / "report.md").read_text(encoding="utf-8")
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert (
        "&lt;img src=x onerror=alert(1)&gt; | $x$ `c` [bold]*b*[/] &lt;!-- \\x1b[31m {{7*7}}"
        in html
    )
    assert not re.search(r"<img|<em>|\x1b|(?<!\\)\$x", html.replace(" $x$ ", ""))


def test_the_terminal_shows_hostile_text_as_text_and_colours_only_if_wanted(command, reports):
    arguments = ("audit", reports / "audit", "--no-labels")
    assert "[bold]*b*[/] <!-- \\x1b[31m" in command(*arguments).said
    env = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert "\x1b[1;33m" in command.process(*arguments, env=env).stdout
    assert "33m" not in command.process(*arguments, env=env | {"NO_COLOR": "1"}).stdout
    assert (
        "\x1b"
        not in command.process(*arguments, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    )
    assert "\x1b" not in command("audit", Path("no\x1b[31mwhere"), status=2).stderr
