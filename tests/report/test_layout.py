"""What holds for every plot: legible, literal, saveable, and free of side effects."""

import io
from types import SimpleNamespace
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb

import connote as cn
from connote.report.plot import direction, style
from tests.report.looking import MARKUP, drawn_texts, faults, words_in
from tests.toy import make_toy

LONG_GROUPS = [
    MARKUP,
    "_underscore $5 or $6",
    "BÜNDNIS 90/DIE GRÜNEN",
    "Parlamentarische Staatssekretärin beim Bundesminister für Ernährung und Landwirtschaft",
    *(f"Landesgruppe Mecklenburg-Vorpommern {number}" for number in range(8)),
]


def long_word(word):
    number = int(word[1:])
    return ["fachkräfteeinwanderung", "$größe^_$", "übergangsregelung"][number % 3] + str(number)


def make_case(groups, rename):
    toy = make_toy(n_speakers=48, n_documents=576, n_filler=200)
    names = {word: rename(word) for word in toy.vectors.words[:60]}
    meta = toy.corpus.meta.assign(
        group=np.array(groups)[np.arange(576) % len(groups)], year=2000 + np.arange(576) // 48
    )
    lists = [[names.get(word, word) for word in tokens] for tokens in toy.lists]
    corpus = cn.Corpus.from_tokens(lists, meta, cluster="speaker")
    vectors = cn.Vectors([*names.values(), "tax", "the"], toy.vectors.matrix)
    alc = cn.ALC(vectors, toy.alc.matrix)
    uses, words = alc.embed(corpus, "tax"), list(names.values())
    return SimpleNamespace(
        corpus=corpus,
        vectors=vectors,
        alc=alc,
        uses=uses,
        words=words,
        groups=groups,
        by=uses.by("group"),
        trend=cn.trend(uses, "year"),
        axis=cn.axis(vectors, pairs=list(zip(words[:3], words[3:6], strict=True))),
        scale=cn.scale_documents(corpus, vectors, positive=words[:3], negative=words[3:6]),
    )


def robustness(case):
    samples = {group: case.corpus.meta["group"] != group for group in case.groups[1:4]}
    options = {"samples": samples, "vectors": [], "yardstick": False, "reps": 9}
    return cn.robustness(["tax", "the"], "party", case.corpus, case.alc, **options)


def turing_table(case):
    table = pd.DataFrame({"cue": [*case.words[:5], "(all)"], "estimate": np.linspace(0.4, 1.3, 6)})
    return table.assign(candidate=case.groups[0], baseline=case.groups[-1])


def trained(case):
    return {name: cn.Vectors(["a"], [[1.0]], info={"loss": [3, 2, 1.5]}) for name in case.groups}


def grid(case):
    levels = [case.groups[:3], [1, 6], [50, 100, 300]]
    table = pd.MultiIndex.from_product(levels, names=["algorithm", "window", "dim"]).to_frame(False)
    size = np.linspace(0.5, 0.9, len(table))
    sizes = {"relative": size, "relative_low": size - 0.1, "relative_high": size + 0.1}
    return table.assign(measure="stability", term="x[T.a]", estimate=size, std_error=0.01, **sizes)


PLOTS = {
    "coefficients": lambda c: [c.uses.regress("group", reps=9)],
    "coefficients many": lambda c: [
        cn.regress_many(["tax", c.words[0]], "group", c.corpus, c.alc, yardstick="the", reps=9)
    ],
    "yardstick": lambda c: [fit := c.uses.regress("group", reps=9), fit._names[:2]],
    "neighbors": lambda c: [c.by.neighbors(4)],
    "contrast": lambda c: [c.by.contrast(c.groups[0], c.groups[1], n=5)],
    "similarity dots": lambda c: [c.by.similarity(c.words[:2])],
    "similarity lines": lambda c: [c.uses.by("year", "group").similarity(c.words[:1])],
    "series": lambda c: [c.trend.similarity(c.words[:2]), True],
    "event": lambda c: [
        c.trend,
        c.trend.periods["period"].median(),
        c.trend.similarity(c.words[:2]),
    ],
    "ranks": lambda c: [c.trend.ranks(3)],
    "network": lambda c: [cn.trend(c.uses, "year", period=6).network()],
    "uses": lambda c: [c.uses, "group"],
    "axis": lambda c: [c.axis, c.words[:12]],
    "axis plane": lambda c: [c.axis, c.words[:40], cn.axis(c.vectors, pairs=[c.words[6:8]])],
    "word_map": lambda c: [cn.word_pca(c.vectors)],
    "scree": lambda c: [cn.word_pca(c.vectors, n=8)],
    "dendrogram": lambda c: [cn.word_tree(c.vectors, c.words[:20]), 3],
    "scan": lambda c: [cn.scan("party", c.corpus, c.alc, words=c.words, min_count=1)],
    "scale groups": lambda c: [c.scale, "group"],
    "scale years": lambda c: [c.scale, "year"],
    "scale": lambda c: [c.scale],
    "loss": lambda c: [trained(c)],
    "turing": lambda c: [turing_table(c)],
    "model_grid": lambda c: [grid(c)],
    "sensitivity": lambda c: [grid(c)],
    "specifications": lambda c: [robustness(c)],
}


def draw(name, case, **options):
    return getattr(cn.plot, name.split()[0])(*PLOTS[name](case), **options)


@pytest.fixture(scope="module")
def plain():
    return make_case(["D", "R"], str)


@pytest.fixture(scope="module")
def hard():
    return make_case(LONG_GROUPS, long_word)


def test_every_plot_is_listed_here():
    assert {name.split()[0] for name in PLOTS} == set(cn.plot.__all__) - {"save"}


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning", "error:constrained_layout")
@pytest.mark.parametrize("name", PLOTS)
def test_twelve_groups_with_long_labels_and_markup_are_legible(name, hard):
    assert faults(draw(name, hard)) == []


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_keeps_to_the_axes_that_it_is_given(name, plain):
    figure, (ax, other) = pyplot.subplots(1, 2, figsize=(11, 6), layout="constrained")
    settings = dict(mpl.rcParams)
    assert draw(name, plain, ax=ax) is ax
    assert dict(mpl.rcParams) == settings
    assert pyplot.get_fignums() == [figure.number]
    assert tuple(figure.get_size_inches()) == (11, 6)
    assert not other.has_data()
    assert faults(ax) == []


def test_markup_and_dollars_are_drawn_as_typed(hard):
    ax = cn.plot.uses(hard.uses.subset(hard.uses.meta["group"].isin(LONG_GROUPS[:2])), "group")
    assert "_underscore $5 or $6 (mean)" in words_in(ax)
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.BytesIO(), format="svg")
    text = " ".join("".join(ElementTree.fromstring(svg.getvalue()).itertext()).split())
    assert MARKUP in text
    assert "$5 or $6" in text


def test_the_users_own_mathematics_is_left_alone(plain):
    ax = pyplot.subplot()
    title = ax.set_title("$x^2$")
    assert draw("contrast", plain, ax=ax).title is title
    assert title.get_parse_math()


def test_names_are_placed_again_when_the_figure_shrinks(plain):
    ax = draw("word_map", plain)
    assert set(plain.words) <= set(words_in(ax))
    ax.figure.set_size_inches(2.8, 2.5)
    shown = words_in(ax)
    assert f"No room for {len(set(plain.vectors.words) - set(shown))} names" in shown
    assert faults(ax) == []


def test_japanese_uses_an_installed_font(tmp_path, recwarn):
    if style._font_with("経") is None:
        pytest.skip("no installed font has Japanese characters")
    ax = cn.plot.neighbors(pd.DataFrame({"word": ["経済", "へいわ"], "estimate": [0.8, 0.7]}))
    for name in ("a.png", "a.svg", "a.pdf"):
        cn.plot.save(ax, tmp_path / name)
    assert [str(warning.message) for warning in recwarn] == []  # matplotlib warns of each box


@pytest.mark.parametrize("word", ["לוווו", "لسسسس"], ids=["Hebrew", "Arabic"])
@pytest.mark.parametrize("place", ["row", "heading"])
def test_right_to_left_words_start_on_the_right(word, place):
    """Only the first letter of these words is tall."""
    row, heading = (word, "a") if place == "row" else ("a", word)
    ax = cn.plot.neighbors(pd.DataFrame({"group": [heading], "word": row, "estimate": 0.5}))
    ax.figure.set_dpi(400)
    box = dict(drawn_texts(ax))[word].padded(4)
    ax.figure.canvas.draw()
    (left, bottom), (right, top) = box.get_points().astype(int)
    ink = np.asarray(ax.figure.canvas.buffer_rgba())[::-1][bottom:top, left:right, 0] < 128
    rows, columns = ink.nonzero()
    assert columns[rows == rows.max()].min() > columns.mean()
    if word[0] == "ل":  # joined, so no gap lies between its letters
        assert len(set(columns)) == np.ptp(columns) + 1


def test_reordered_labels_keep_their_brackets_and_numbers(monkeypatch):
    monkeypatch.setattr(direction, "_LAYS_OUT_SCRIPTS", False)
    assert direction.as_drawn("\u2067\u05d0\u05d1 (2019)\u2069") == "(2019) \u05d1\u05d0"


def test_a_script_without_a_font_is_reported():
    with pytest.warns(cn.ConnoteWarning, match="No installed font"):
        style.families("\U0010fffd")


def test_overlaid_series_differ_in_shape_and_the_first_two_in_grey():
    styles = [style.line_style(series) for series in range(style.MAX_OVERLAID)]
    assert len({each["marker"] for each in styles}) == len(styles)
    assert len({each["linestyle"] for each in styles}) == len(styles)
    first, second = (np.dot(to_rgb(each["color"]), [0.3, 0.59, 0.11]) for each in styles[:2])
    assert abs(first - second) > 0.25


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.PDF", b"%PDF")]
)
def test_saving_gives_the_same_file_each_time(plain, tmp_path, name, start):
    contents = []
    for _ in range(2):
        cn.plot.save(draw("contrast", plain), tmp_path / name, dpi=60)
        contents.append((tmp_path / name).read_bytes())
    assert contents[0].startswith(start)
    assert contents[0] == contents[1]
    assert b"/Type3" not in contents[0]


def test_a_failed_save_leaves_the_earlier_file(plain, tmp_path):
    file, ax = tmp_path / "figure.svg", draw("scree", plain)
    file.write_text("earlier")
    ax.set_title(r"$\nosuchcommand$")
    with pytest.raises(ValueError, match="nosuchcommand"):
        cn.plot.save(ax, file)
    with pytest.raises(cn.ConnoteError, match=r"\.png, \.svg or \.pdf"):
        cn.plot.save(ax, tmp_path / "speeches.csv")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("name", sorted(set(cn.plot.__all__) - {"axis", "event", "save"}))
@pytest.mark.parametrize("wrong", ["text", None, pd.DataFrame({"other": [1]})])
def test_the_wrong_result_is_refused_without_leaving_a_figure(name, wrong):
    with pytest.raises(cn.ConnoteError):
        getattr(cn.plot, name)(wrong)
    assert pyplot.get_fignums() == []


def test_too_many_panels_or_rows_are_refused():
    table = pd.DataFrame({"group": np.arange(5_000), "word": "a", "estimate": 0.5})
    with pytest.raises(cn.ConnoteError, match="5,000 panels"):
        cn.plot.neighbors(table)
    with pytest.raises(cn.ConnoteError, match="5,000 rows"):
        cn.plot.neighbors(table.assign(word=table["group"].astype(str), group="a"))
