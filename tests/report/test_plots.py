"""Each plot shows the numbers that it was given, under the right names."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.markers import CARETLEFT, CARETRIGHT
from sklearn.decomposition import PCA

import connote as cn
from connote.methods import yardstick
from connote.report.plot.regressions import draw_coefficients
from tests.report.looking import faults, words_in
from tests.toy import make_toy


@pytest.fixture(scope="module")
def uses(toy):
    return toy.alc.embed(toy.corpus, "tax")


def dots(ax):
    """Each row's label, with the x of its dots and the ends of its intervals."""
    labels = [label.get_text() for label in ax.get_yticklabels()]
    found = {label: [] for label in labels}
    for line in (line for line in ax.lines if line.get_linestyle() == "None"):
        for x, y in line.get_xydata():
            found[labels[round(y)]].append(x)
    for bars in ax.collections:
        for (low, y), (high, _) in filter(len, bars.get_segments()):
            found[labels[round(y)]] += [low, high]
    return found


def sizes(row):
    return pytest.approx([row["estimate"], row["conf_low"], row["conf_high"]])


def test_coefficients_show_total_own_and_percentile_beside_comparison_words(long_toy):
    ax = cn.plot.coefficients(
        long_toy.alc.embed(long_toy.corpus, "tax").regress("party"), yardstick=["the"]
    )
    table = cn.regress_many(["tax"], "party", long_toy.corpus, long_toy.alc, yardstick=["the"])
    rows = table[["estimate", "own", "conf_low", "conf_high", "own_low", "own_high"]].to_numpy()
    assert dots(ax) == {"tax": pytest.approx(rows[0]), "the (comparison)": pytest.approx(rows[1])}
    assert {"party: R vs D", "100th"} <= set(words_in(ax))
    assert not {"100th", "the (comparison)"} & set(
        words_in(cn.plot.coefficients(table, yardstick=False))
    )
    with pytest.raises(cn.ConnoteError, match="Give yardstick= to regress_many"):
        cn.plot.coefficients(table, yardstick=["w1"])


def test_an_array_is_drawn_with_its_total_and_the_reason(uses):
    fit = cn.Uses.from_array(uses.matrix, uses.meta, cluster="speaker").regress("party")
    ax = cn.plot.coefficients(fit)
    assert dots(ax) == {"party: R vs D": sizes(fit.tidy().iloc[0])}
    assert "No own difference: these uses come from an array" in ax.get_xlabel().replace("\n", " ")
    for draw in (cn.plot.yardstick, lambda fit: cn.plot.coefficients(fit, yardstick=["the"])):
        with pytest.raises(cn.ConnoteError, match="come from an array"):
            draw(fit)


def test_the_target_is_drawn_among_its_reference_words(long_toy):
    fit = long_toy.alc.embed(long_toy.corpus, "tax").regress("party + score")
    ax, words = cn.plot.yardstick(fit, n=2), fit.reference_words()
    for panel, row in zip(ax.child_axes, fit.yardstick().itertuples(), strict=True):
        others, target, rule = (np.array(line.get_xdata()) for line in panel.lines)
        assert others == pytest.approx(words[words["term"] == row.term]["size"])
        assert 100 * np.mean(others < target) == pytest.approx(row.percentile)
        assert np.mean(others < rule[0]) == pytest.approx(0.95, abs=0.02)
    assert {"party: R vs D: 100th percentile", "tax", words["word"][0]} <= set(words_in(ax))
    assert faults(ax) == []
    assert not cn.plot.yardstick(fit, "score").child_axes
    with pytest.raises(cn.ConnoteError, match="but the fit has"):
        cn.plot.yardstick(fit, "party")


def test_a_scan_shows_own_differences_or_else_totals(long_toy):
    table = cn.scan("party", long_toy.corpus, long_toy.alc)
    ax = cn.plot.scan(table)
    ordinary, unusual = (list(line.get_ydata()) for line in ax.lines[:2])
    assert sorted(ordinary + unusual) == sorted(table["own"])
    assert table.set_index("word")["own"]["tax"] in unusual
    assert len(unusual) <= (table["percentile"] >= 95).sum()
    ax = cn.plot.scan(table.assign(own=np.nan, note="no text"))
    assert max(ax.lines[1].get_ydata()) == table["estimate"].max()
    assert "No own difference: no text" in ax.get_xlabel()


def test_words_are_marked_by_their_adjusted_p_values(uses):
    table = uses.by("party").contrast("R", "D", words=["w1"]).assign(conf_low=0.1, estimate=0.2)
    assert "Nearer to R" in words_in(cn.plot.contrast(table.assign(p_adjusted=0.05)))
    assert "Nearer to R" not in words_in(cn.plot.contrast(table.assign(p_adjusted=0.06)))


def test_the_base_level_is_the_one_that_the_formula_chose(uses):
    fit = uses.regress("C(region, contr.treatment(base='south')) + party")
    rows = dots(cn.plot.coefficients(fit, yardstick=False, labels={"party[T.R]": "Right"}))
    assert list(rows) == ["region: north vs south", "region: west vs south", "Right"]
    with pytest.raises(cn.ConnoteError, match="the terms are"):
        cn.plot.coefficients(fit, labels={"party": "Party"})


def test_a_small_slope_gets_its_own_scale(uses):
    fit = uses.assign(days=lambda meta: 365 * meta["year"]).regress("party + days")
    party, days = cn.plot.coefficients(fit, yardstick=False).child_axes
    assert days.get_xlim()[1] < party.get_xlim()[1] / 1_000


def test_of_two_levels_a_vague_one_does_not_flatten_the_other(uses):
    fit = uses.regress("region")
    table = fit.tidy()[["term"]].assign(estimate=[0.3, 1], conf_low=[0.1, -10], conf_high=[0.8, 37])
    assert draw_coefficients(table, fit).child_axes[0].get_xlim()[1] < 1


def sized(*rows):
    table = pd.DataFrame(rows, columns=["estimate", "conf_low", "conf_high"])
    return table.assign(term=[f"group {number}" for number in range(len(rows))])


USUAL = [(0.8, 0.2, 2), (0.1, -0.05, 0.4), (0.35, 0.1, 0.9), (0.2, -0.1, 0.7), (0.6, 0.2, 1.4)] * 2


@pytest.mark.parametrize("estimate", [1, 25])
def test_a_very_wide_interval_is_cut_and_marked(estimate):
    ax = cn.plot.coefficients(sized(*USUAL, (estimate, -10, 37)))
    low, high = ax.get_xlim()
    assert -0.5 < low < -0.1 < 2 < high < 2.5
    arrows = {line.get_marker(): line.get_xydata().tolist() for line in ax.lines}
    assert (arrows[CARETLEFT], arrows[CARETRIGHT]) == ([[low, 10]], [[high, 10]])
    assert "Interval runs on" in words_in(ax)
    assert ("25.0" in words_in(ax)) == (estimate == 25)
    assert faults(ax) == []


def test_a_large_and_clear_difference_is_not_cut():
    ax = cn.plot.coefficients(sized(*USUAL, (20, 12, 35)))
    assert ax.get_xlim()[1] > 35
    assert "Interval runs on" not in words_in(ax)


def test_the_yardstick_follows_a_subset_and_added_columns(toy, uses):
    def prepared(uses):
        return uses.subset(uses.meta["year"] > 2001).assign(left=lambda meta: meta["party"] == "D")

    table = yardstick.beside_yardstick(prepared(uses).regress("left"), ["the"])
    expected = prepared(toy.alc.embed(toy.corpus, "the")).regress("left").tidy()
    assert table["estimate"].iloc[1] == pytest.approx(expected["estimate"].iloc[0])


def test_the_yardstick_keeps_to_the_documents_that_hold_the_target(toy):
    fit = cn.regress("w40 ~ party", toy.corpus, toy.alc)
    holding = toy.corpus.subset(["w40" in tokens for tokens in toy.lists])
    assert len(holding) < len(toy.corpus)
    expected = cn.regress("the ~ party", holding, toy.alc).tidy()["estimate"][0]
    assert yardstick.beside_yardstick(fit, ["the"])["estimate"][1] == pytest.approx(expected)


def test_a_covariate_of_single_uses_has_no_yardstick(uses):
    with pytest.warns(cn.ConnoteWarning, match="vary within documents"):
        table = yardstick.beside_yardstick(uses.regress("I(position)"), ["the"])
    assert list(table["role"]) == ["target"]


def test_a_very_common_comparison_word_is_sampled(monkeypatch):
    monkeypatch.setattr(yardstick, "MAX_USES", 100)
    toy = make_toy(n_documents=1_200)
    table = yardstick.beside_yardstick(cn.regress("tax ~ party", toy.corpus, toy.alc), ["the"])
    assert table["n_uses"].iloc[1] < 0.5 * toy.corpus.counts[toy.corpus.index["the"]]


def test_neighbors_have_a_panel_for_each_group(uses):
    table = uses.by("party").neighbors(4)
    ax = cn.plot.neighbors(table)
    for panel, (party, own) in zip(ax.child_axes, table.groupby("party"), strict=True):
        assert panel.texts[0].get_text() == party
        assert dots(panel) == {row["word"]: sizes(row) for _, row in own.iterrows()}


@pytest.mark.parametrize(("measure", "sign", "null"), [("difference", "−", 0), ("ratio", "÷", 1)])
def test_a_contrast_names_its_sides_and_its_null(uses, measure, sign, null):
    table = uses.by("party").contrast("R", "D", measure=measure, words=["w1", "w12"])
    ax = cn.plot.contrast(table)
    assert ax.get_xlabel() == f"Cosine with R {sign} cosine with D"
    assert list(ax.lines[-1].get_xdata()) == [null, null]
    assert {word: found[0] for word, found in dots(ax).items()} == dict(
        table[["word", "estimate"]].values
    )


@pytest.mark.parametrize("through_csv", [False, True])
def test_a_large_difference_is_not_drawn_as_a_ratio(uses, tmp_path, through_csv):
    table = uses.by("party").contrast("R", "D", words=["tax"])
    # A debiased cosine past 1 is clipped, so the two cosines need not give the difference.
    table = table.assign(estimate=0.56, conf_low=0.3, conf_high=0.82, cosine_a=1.0, cosine_b=0.7)
    table = table.assign(p_adjusted=0.001)
    if through_csv:
        table.to_csv(tmp_path / "contrast.csv")
        table = pd.read_csv(tmp_path / "contrast.csv")
    ax = cn.plot.contrast(table)
    assert list(ax.lines[-1].get_xdata()) == [0, 0]
    others = {text for text in words_in(ax) if not re.fullmatch(r"[\d.]+", text)}
    assert others == {"tax", "Cosine with R − cosine with D", "Nearer to R"}


def test_joined_contrasts_are_not_named_for_the_first(uses):
    regions = uses.by("region")
    tables = [regions.contrast(a, "west", words=["w1"]) for a in ("north", "south")]
    ax = cn.plot.contrast(pd.concat(tables))
    assert "Cosine with the first group − cosine with west" in words_in(ax)
    with pytest.raises(cn.ConnoteError, match="both differences and ratios"):
        cn.plot.contrast(pd.concat([tables[0], tables[0].assign(measure="ratio")]))


def test_an_axis_named_like_a_pair_is_not_called_a_distance(toy, uses):
    trend = cn.trend(uses, "year", by="party")
    axis = cn.axis(toy.vectors, pairs=[("w1", "w2")], name="war vs peace")
    for plot in (cn.plot.series, cn.plot.similarity):
        assert "Cosine similarity with “war vs peace”" in words_in(plot(trend.project(axis)))
        assert "Distance, R vs D" in words_in(plot(trend.distance("R", "D")))
        assert "Distance from 2000" in words_in(plot(trend.drift()))


def test_similarity_runs_along_the_covariate(uses):
    table = uses.regress("score").predict({"score": [1, -1, 0]}).similarity(["w1"])
    ax = cn.plot.similarity(table)
    assert ax.get_xlabel() == "score"
    assert ax.lines[0].get_xydata() == pytest.approx(
        table.sort_values("score")[["score", "estimate"]].values
    )


def test_similarity_takes_distances_and_shares(uses):
    assert "north – south" in words_in(cn.plot.similarity(uses.by("region").distances()))
    assert "Sense 2" in words_in(cn.plot.similarity(cn.find_senses(uses).shares("party")))


def test_a_group_without_an_estimate_keeps_its_row(uses):
    lone = uses.assign(group=lambda meta: meta["party"].mask(meta["speaker"] == "s00", "lone"))
    with pytest.warns(cn.ConnoteWarning, match="missing"):
        table = lone.by("group").similarity(["w1"])
    assert {"lone", "not estimable"} <= set(words_in(cn.plot.similarity(table)))


@pytest.mark.parametrize("dated", [False, True])
def test_only_a_clear_break_is_drawn(dated):
    noise = np.random.default_rng(0).normal(0, 0.02, 24)
    periods = pd.date_range("2000", periods=24, freq="MS") if dated else np.arange(2000, 2024)
    table = pd.concat(
        pd.DataFrame(
            {"period": periods, "word": word, "estimate": noise + step * (np.arange(24) >= 9)}
        )
        for word, step in [("moves", 0.4), ("stays", 0)]
    )
    moves, stays = cn.plot.series(table, True).child_axes
    assert "not constant" in moves.texts[0].get_text()
    assert f"break at {str(periods[9])[:10]}" in moves.texts[0].get_text()
    assert moves.lines[1].get_xdata()[0] == periods[9]
    assert moves.lines[3].get_ydata()[0] == pytest.approx(0.4, abs=0.02)
    assert "no clear change" in stays.texts[0].get_text()
    assert len(stays.lines) == 1
    with pytest.raises(cn.ConnoteError, match="not this series"):
        cn.plot.series(table, cn.find_break(table.assign(word=table["word"] + "!")))


def test_ranks_are_in_their_words_rows(uses):
    table = cn.trend(uses, "year").ranks(2)
    ax = cn.plot.ranks(table)
    words = [label.get_text() for label in ax.get_yticklabels()]
    expected = table.pivot(index="word", columns="period", values="rank").loc[words]
    assert ax.collections[0].get_array().tolist() == expected.to_numpy().tolist()


def test_a_network_joins_the_words_that_the_table_joins(uses):
    table = cn.trend(uses, "year", period=3).network(6)
    table = table[table["period"] == table["period"][0]]
    ax = cn.plot.network(table)
    names = {tuple(np.round(text.xy, 6)): text.get_text() for text in ax.texts}
    lines = [line for each in ax.collections for line in each.get_segments()]
    drawn = [tuple(names[tuple(np.round(line[end], 6))] for end in (0, -1)) for line in lines]
    assert drawn == list(zip(table["source"], table["target"], strict=True))


def test_uses_lie_on_their_principal_components(uses):
    directions = uses.matrix / np.linalg.norm(uses.matrix, axis=1, keepdims=True)
    expected = PCA(2).fit_transform(directions)
    drawn = cn.plot.uses(uses).lines[0].get_xydata()
    assert np.sort(abs(drawn), axis=0) == pytest.approx(np.sort(abs(expected), axis=0), abs=1e-4)
    assert len(cn.plot.uses(uses, n=50).lines[0].get_xydata()) == 50


def test_the_positive_pole_is_named_on_the_right_and_on_top(toy):
    across, up = (cn.axis(toy.vectors, pairs=[pair]) for pair in [("w1", "w2"), ("w3", "w4")])
    assert [text.get_text() for text in cn.plot.axis(across, ["w5"]).texts] == ["← w2", "w1 →"]
    ax = cn.plot.axis(across, ["w5"], up)
    assert ax.get_ylabel().endswith("← w4 | w3 →")
    expected = [each.project(["w5"])["estimate"][0] for each in (across, up)]
    assert ax.texts[0].xy == pytest.approx(expected)


def test_a_map_of_two_queries_has_them_as_axes(toy):
    table = toy.vectors.similarity(["w1", "w2"], ["w3", "w4"])
    ax = cn.plot.word_map(table)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Cosine with w1", "Cosine with w2")
    assert ax.texts[0].xy == pytest.approx(list(table[table["word"] == "w3"]["estimate"]))


def test_some_words_keep_their_places_on_the_whole_map(toy):
    pca = cn.word_pca(toy.vectors)
    drawn = cn.plot.word_map(pca, words=["w3", "w4"]).lines[0].get_xydata()
    assert drawn == pytest.approx(pca.scores.set_index("word").loc[["w3", "w4"]].to_numpy())
    n_matching = sum(word.startswith("w3") for word in pca.scores["word"])
    assert len(cn.plot.word_map(pca, words="w3*").lines[0].get_xydata()) == n_matching > 1
    with pytest.raises(cn.ConnoteError, match="has no 'absent'"):
        cn.plot.word_map(pca, words=["w3", "absent"])


def test_the_cut_through_a_tree_gives_k_clusters(toy):
    tree = cn.word_tree(toy.vectors)
    cut = cn.plot.dendrogram(tree, 4).lines[0].get_xdata()[0]
    assert (tree.linkage[:, 2] > cut).sum() == 3


def test_loss_needs_a_record_of_training(toy):
    vectors = cn.train_word2vec(toy.corpus, dim=8, epochs=3, min_count=1)
    assert list(cn.plot.loss(vectors).lines[0].get_ydata()) == vectors.info["loss"]
    with pytest.raises(cn.ConnoteError, match="no record of their training"):
        cn.plot.loss(toy.vectors)


def test_turing_puts_the_mean_last_and_the_candidate_on_the_right():
    table = pd.DataFrame({"cue": ["a", "b", "(all)"], "estimate": [0.5, 1.3, 0.9]})
    ax = cn.plot.turing(table.assign(candidate="model", baseline="people"))
    assert list(dots(ax).items()) == [("b", [1.3]), ("a", [0.5]), ("All cues", [0.9])]
    assert "For model →" in words_in(ax)
