"""Every example in the README and the manual runs, and draws the figures that its page shows."""

import pytest

from tests.manual import PAGES, ROOT, examples, figures, reads_data, run_page

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_examples_run(page, tmp_path, request, speeches, sotu_corpus, sotu_alc):
    data = request.getfixturevalue("data") if reads_data(page) else None
    run_page(page, tmp_path, speeches, sotu_corpus, sotu_alc, data)
    assert [name for name in figures(page) if not (tmp_path / name).is_file()] == []
