"""The manual's site, built and opened in headless Chromium."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.browser import open_page, serving
from tests.manual import ROOT


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("zensical")
    folder = tmp_path_factory.mktemp("site")
    shutil.copy(ROOT / "mkdocs.yml", folder)
    for name in ("docs", "src"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=folder, check=True)
    return folder / "site"


def test_a_search_finds_a_method_that_the_contents_list(site):
    with serving(site) as address, open_page(address) as visit:
        page = visit.page
        page.click(".md-search__button")
        page.get_by_role("combobox").fill("Meanings.contrast")
        page.locator("a[href$='#connote.Meanings.contrast']").click()
        page.wait_for_url("**/api/**")
        assert page.locator(".md-sidebar--secondary a[href$='Meanings.contrast']").is_visible()
        assert visit.outside_requests == []


def test_signatures_fit_the_page_and_results_are_described_in_one_piece(site):
    with open_page(site / "api" / "index.html") as visit:
        page = visit.page
        signatures = page.locator(".doc-signature code")
        too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"
        assert signatures.count() > 100
        assert signatures.evaluate_all(too_wide) == []
        returns = page.locator("p:has-text('Returns:') + ul")
        assert set(returns.evaluate_all("lists => lists.map(e => e.children.length)")) == {1}
        assert returns.locator("b, pre").all_inner_texts() == []


def test_no_formula_shows_as_raw_text(site):
    raw = re.compile(r"[_^][{(]|\b[A-Za-z]_[a-z]{1,2}\b|\\[a-z(\[]|\$\S+\$")
    for file in site.rglob("index.html"):
        article = re.search("<article.*</article>", file.read_text("utf-8"), re.DOTALL)[0]
        prose = re.sub(r"<(code|h\d).*?</\1>|<[^>]*>", "", article, flags=re.DOTALL)
        assert raw.findall(prose) == [], file.parent.name


def test_every_page_is_in_the_contents():
    listed = re.findall(r"[\w/-]+\.md$", (ROOT / "mkdocs.yml").read_text("utf-8"), re.MULTILINE)
    pages = (page.relative_to(ROOT / "docs").as_posix() for page in (ROOT / "docs").rglob("*.md"))
    assert sorted(listed) == sorted(pages)
