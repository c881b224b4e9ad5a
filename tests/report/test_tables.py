import io

import pandas as pd
import pytest

import connote as cn


@pytest.fixture(scope="module")
def fits(toy):
    return [
        cn.regress(f"tax ~ {right}", toy.corpus, toy.alc) for right in ("party", "year | speaker")
    ]


def test_markdown_has_a_column_a_fit(fits):
    rows = [line.strip("|").split(" | ") for line in cn.fit_table(fits).splitlines()]
    cells = {row[0].strip(): [cell.strip() for cell in row[1:]] for row in rows}
    assert float(cells[r"party\[T.R\]"][0]) == pytest.approx(fits[0].tidy().estimate[0], rel=0.01)
    assert cells[r"party\[T.R\]"][1] == cells["year"][0] == ""
    assert cells["Fixed effects"] == ["", "speaker"]
    assert cells["Clusters"] == ["24", "24"]


def test_csv_is_unrounded(fits):
    table = pd.read_csv(io.StringIO(cn.fit_table({"a": fits[0], "b": fits[1]}, "csv")))
    assert table["model"].tolist() == ["a", "b"]
    assert table["estimate"].tolist() == pytest.approx([f.tidy().estimate[0] for f in fits], 1e-12)


@pytest.mark.parametrize(
    ("format", "label", "written"),
    [
        ("latex", r"\input{x} 5% $_&", r"\textbackslash{}input\{x\} 5\% \$\_\&"),
        ("markdown", "<b>a|b</b> $*", r"&lt;b&gt;a\|b&lt;/b&gt; \$\*"),
        ("csv", "=1+1", ",'=1+1,"),
    ],
)
def test_text_stays_text(fits, format, label, written):
    assert written in cn.fit_table(fits, format, labels={"year": label})


def test_a_label_for_no_term_is_refused(fits):
    with pytest.raises(cn.ConnoteError, match=r"the terms are 'party\[T.R\]', 'year'"):
        cn.fit_table(fits, labels={"party": "Republican"})
