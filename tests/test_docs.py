"""Every example in the README and the manual runs, and prints and draws what its page shows."""

import re
import shutil

import pytest

from tests.manual import (
    PAGES,
    ROOT,
    compiled,
    examples,
    figures,
    first_line_not_printed,
    reads_data,
    run_page,
)

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(examples(page))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_examples_run(page, tmp_path, request, speeches, sotu_corpus, sotu_alc):
    data = request.getfixturevalue("data") if reads_data(page) else None
    if page == ROOT / "docs" / "transformers.md":  # a folder of the model's name spares a download
        shutil.copytree(request.getfixturevalue("tiny_model"), tmp_path / "FacebookAI/roberta-base")
    for example, printed in run_page(page, tmp_path, speeches, sotu_corpus, sotu_alc, data):
        missing = first_line_not_printed(example.shown_output, printed)
        assert missing is None, f"The example at line {example.line} printed:\n{printed}"
    assert [name for name in figures(page) if not (tmp_path / name).is_file()] == []
    if shutil.which("pdflatex"):
        for source in re.findall(r"^```latex\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S):
            assert "Overfull" not in compiled(source, tmp_path)


def test_the_worked_paper_is_short_and_uses_only_connote():
    code = "".join(example.code for example in examples(ROOT / "docs/paper.md"))
    assert 20 < len(code.splitlines()) < 60
    assert re.findall(r"^(?:import|from) (\w+)", code, re.M) == ["connote"]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_all_output_on_the_first_pages_is_compared(page):
    compared = [example for example in examples(ROOT / page) if example.shown_output]
    assert len(compared) == (ROOT / page).read_text("utf-8").count("```text") > 0


@pytest.mark.parametrize(
    ("shown", "missing"),
    [
        ("term estimate\nb 3.02\n", None),
        ("a  -0.0150\n\n", None),
        ("b 3.10", "b 3.10"),
        ("a 0.0166", "a 0.0166"),
        ("c 2.99", "c 2.99"),
        ("1,112 uses", "1,112 uses"),
        ("65% of it", None),
        ("60% of it", "60% of it"),
        ("b 2.99\na -0.0166", "a -0.0166"),
    ],
)
def test_only_spacing_and_small_changes_in_decimals_are_excused(shown, missing):
    printed = "1,111 uses\nterm  estimate\na  -0.0166\nb     2.99\n70% of it\n"
    assert first_line_not_printed(shown, printed) == missing
