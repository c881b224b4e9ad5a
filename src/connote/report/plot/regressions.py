"""Plots of regressions: a fit's coefficients, its place among reference words, and a scan."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from connote.errors import ConnoteError, check_count, check_type, listing, warn
from connote.methods.yardstick import beside_yardstick
from connote.model.fit import Fit
from connote.model.printing import UNUSUAL, percentile_text
from connote.model.score_fit import ScoreFit
from connote.report.plot.canvas import WIDTH, canvas, label_axes, panels
from connote.report.plot.charts import dot_chart
from connote.report.plot.inputs import check_size, table_of
from connote.report.plot.point_names import MAX_NAMED, name_points
from connote.report.plot.style import (
    COLORS,
    GREY,
    HOLLOW,
    INK,
    RULE,
    Look,
    fitted,
    font_size,
    point_style,
)
from connote.report.verdicts import LEVEL, unusual_words
from connote.report.wording import (
    check_term_labels,
    compared_levels,
    outcome_name,
    slope_names,
    term_names,
)

_SIZE_TITLE = "Squared distance in meaning, less noise"
_SHARE_TITLE = "Squared distance ÷ the word's squared length"
MAX_SEPARATE = 6
_MAX_RANKED_PANELS = 12


def coefficients(
    result: Fit | ScoreFit | pd.DataFrame,
    *,
    yardstick: bool | Iterable[str] = True,
    labels: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each coefficient's total and own difference, with their intervals and the percentile.

    Among up to six terms, a slope that would be too small to see gives each term its own scale.
    An interval so wide that it would squeeze the rest is cut, and ends in an arrowhead.

    Args:
        result: A fit, or the table from `regress_many`. A fit's terms are put into words; a
            table's are shown as it has them. A fit of scores shows its signed estimates.
        yardstick: True shows percentiles, and False leaves them out. For a fit, a list of
            comparison words adds their regressions, in the documents that hold the target.
        labels: New names for terms, such as `{"party[T.R]": "Republican"}`.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.coefficients(cn.regress("energy ~ party + period", corpus, alc))
    """
    if isinstance(result, Fit):
        return draw_coefficients(beside_yardstick(result, yardstick), result, labels, ax)
    if isinstance(result, ScoreFit):
        return draw_coefficients(result.tidy(), result, labels, ax)
    if not isinstance(yardstick, bool):
        raise ConnoteError(
            "A table has no corpus to find comparison words in. Give yardstick= to regress_many, "
            "or plot the fit itself."
        )
    table = table_of(result, ["term", "estimate"], "regress or regress_many")
    if not yardstick:
        table = table.drop(columns="percentile", errors="ignore")
        table = table[table["role"] == "target"] if "role" in table else table
    return draw_coefficients(table, None, labels, ax)


def draw_coefficients(
    table: pd.DataFrame,
    fit: Fit | ScoreFit | None,
    labels: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The table's rows. The fit, if there is one, knows each factor's base level."""
    terms = list(table["term"].unique())
    check_term_labels(labels or {}, terms)
    names, heading = _names_and_heading(terms, fit)
    names.update(labels or {})
    # The levels of factors share a unit, and so a scale. A bare table does not say which they are.
    one_unit = fit is not None and not set(terms) & set(slope_names(fit))
    own_scales = len(terms) <= (2 if one_unit else MAX_SEPARATE) and needs_own_scales(table)

    if "df" in table and "own" not in table:  # only a fit of scores gives such a table
        rows = table["term"].map(names)
        panel = rows if own_scales else heading
        title = "Difference in " + (outcome_name(fit) if fit else "score")
        return dot_chart(
            ax,
            table,
            rows="" if own_scales else rows,
            panel=panel,
            title=title,
            null=0,
            own_scales=own_scales,
        )

    defaults = {"target": "target", "role": "target", "own": np.nan, "percentile": np.nan}
    table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
    styles = _size_styles(table)
    dots = _totals_and_owns(table, *styles)
    term, word = dots["term"].map(names), dots["target"].astype(str)
    word = word.where(dots["role"] == "target", word + " (comparison)")
    if own_scales or (word.nunique() > 1 and len(terms) <= max(MAX_SEPARATE, word.nunique())):
        layout = {"rows": word, "panel": term, "own_scales": own_scales}
    elif word.nunique() > 1:
        layout = {"rows": term, "panel": word + (heading and f": {heading}")}
    else:
        layout = {"rows": term, "panel": heading}
    title = _SIZE_TITLE + _why_no_own(table)
    tags = dots["percentile"].map(_ordinal)
    return dot_chart(
        ax, dots, title=title, series=dots["series"], styles=styles, null=0, tags=tags, **layout
    )


def _size_styles(table: pd.DataFrame) -> dict[str, Look]:
    if table["own"].isna().all():
        return {"Total": point_style(0)}
    own = "The word's own" + ", with its percentile" * bool(table["percentile"].count())
    return {
        "Total": {**point_style(1), **HOLLOW, "color": GREY, "markersize": 4},
        own: point_style(0),
    }


def _totals_and_owns(table: pd.DataFrame, total: str, own: str | None = None) -> pd.DataFrame:
    """A row for each total, and beneath it one for its own part, if it has one."""
    totals = table.reset_index(drop=True).assign(series=total)
    if own is None:
        return totals
    owns = totals.dropna(subset="own").assign(series=own)
    sizes = owns.reindex(columns=["own", "own_low", "own_high"]).to_numpy(float)
    owns[["estimate", "conf_low", "conf_high"]] = sizes
    dots = pd.concat([totals.assign(percentile=np.nan), owns]).sort_index(kind="stable")
    return dots.reset_index(drop=True)


def _why_no_own(table: pd.DataFrame) -> str:
    """A further line for a title."""
    notes = table.reindex(columns=["note"])["note"].dropna()
    if table["own"].notna().any() or not (reasons := [note for note in notes if note]):
        return ""
    return f"\nNo own difference: {reasons[0].partition('. ')[0]}."


def _ordinal(percentile: float) -> str:
    text = percentile_text(percentile)
    ending = {"1": "st", "2": "nd", "3": "rd"}.get(text[-1:], "th")
    return text and text + ("th" if text[-2:-1] == "1" else ending)


def _names_and_heading(terms: list[str], fit: Fit | ScoreFit | None) -> tuple[dict[str, str], str]:
    """If the terms are all levels of one factor, the heading names its base, once for all."""
    if fit is None:
        return {term: term for term in terms}, ""
    compared = {term: sides for term, sides in compared_levels(fit).items() if term in terms}
    bases = {(sides.column, sides.base) for sides in compared.values()}
    if len(terms) > 2 and len(compared) == len(terms) and len(bases) == 1:
        column, base = bases.pop()
        levels = {term: sides.level for term, sides in compared.items()}
        return levels, f"{column}, compared with {base}"
    return term_names(fit), ""


def needs_own_scales(table: pd.DataFrame) -> bool:
    """A slope per year can be a thousandth of a gap between groups, and would look like 0."""
    reach = (
        table.filter(["estimate", "conf_low", "conf_high"])
        .abs()
        .max(axis=1)
        .groupby(table["term"])
        .max()
    )
    return bool(reach.max() > 10 * reach.min())


def yardstick(
    fit: Fit, terms: str | Iterable[str] | None = None, n: int = 4, *, ax: Axes | None = None
) -> Axes:
    """The target's own difference among those of its reference words, a panel a coefficient.

    Each grey dot is a word of like frequency, and the dashed line is their 95th percentile. Height
    only spreads the dots: commoner words lie higher.

    Args:
        fit: From `regress`.
        terms: The coefficients to draw, as `tidy` names them; by default all, up to 12.
        n: Name this many of the reference words that differ most, from 0 to 500.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.yardstick(cn.regress("energy ~ period", corpus, alc))
    """
    check_type("fit", fit, Fit, "Make one with regress.")
    check_count("n", n, minimum=0, maximum=MAX_NAMED)
    names = term_names(fit)
    wanted = list(names if terms is None else [terms] if isinstance(terms, str) else terms)
    if not wanted or set(wanted) - set(names):
        raise ConnoteError(f"terms is {wanted!r}, but the fit has {listing(names)}.")
    check_size(len(wanted), _MAX_RANKED_PANELS, "terms")
    ranks = fit.yardstick().set_index("term").loc[list(dict.fromkeys(wanted))]
    if ranks["percentile"].isna().all():
        raise ConnoteError(
            f"There is no percentile to draw: {ranks['note'].iloc[0]}. plot.coefficients shows "
            "the total."
        )
    words = fit.reference_words()
    headings = [
        f"{names[term]}: {_ordinal(rank)} percentile" if pd.notna(rank) else names[term]
        for term, rank in ranks["percentile"].items()
    ]
    key: dict[str, Artist] = {}
    with canvas(ax, (WIDTH, 30 + 100 * len(ranks))) as ax:
        drawn = panels(ax, headings, 1, margin=10, own_scales=True)
        for panel, row in zip(drawn, ranks.itertuples(), strict=True):
            panel.set(yticks=[], ylim=(-0.15, 1.15))
            panel.spines["left"].set_visible(False)
            if pd.isna(row.percentile):
                panel.set_xticks([])
                panel.text(0.02, 0.5, fitted(row.note, WIDTH, 2), color=GREY, size=font_size())
            else:
                key = _draw_among(panel, fit.target, row.size, words[words["term"] == row.Index], n)
        label_axes(ax, f"Own difference: {_SHARE_TITLE.lower()}", key=key)
    return ax


def _draw_among(
    ax: Axes, target: str, size: float, words: pd.DataFrame, n: int
) -> dict[str, Artist]:
    """`words` come largest first. Gives the key."""
    heights = words["n_uses"].rank(method="first", pct=True)
    [others] = ax.plot(words["size"], heights, "o", color="#a8a8a8", ms=2.8, mew=0)
    [own] = ax.plot(size, 0.5, **point_style(0), ms=7, mec="white", ls="none", zorder=3)
    rule = ax.axvline(np.percentile(words["size"], UNUSUAL), **RULE)
    ax.set_xmargin(0.12)
    points = np.vstack([(size, 0.5), np.column_stack([words["size"], heights])])
    name_points(ax, points, [target, *words["word"][:n]])
    return {target: own, "Words of like frequency": others, f"{UNUSUAL}th percentile": rule}


def scan(table: pd.DataFrame, n: int = 15, *, ax: Axes | None = None) -> Axes:
    """Every scanned word's own difference against its frequency.

    Filled dots are unusual: they differ at a false discovery rate of 5%, and their own difference
    is not zero and reaches the 95th percentile. A table with no own differences shows the totals.

    Args:
        table: From `connote.scan`.
        n: Name this many of its first words, from 0 to 500.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.scan(cn.scan("period", corpus, alc, n_words=500))
    """
    check_count("n", n, minimum=0, maximum=MAX_NAMED)
    table = table_of(table, ["word", "estimate", "q_value", "n_uses"], "scan")
    table = table.assign(own=table.get("own", np.nan)).dropna(subset="estimate")
    if table["own"].notna().any():
        if len(lost := table["word"][table["own"].isna()]):
            warn(f"Left out {listing(lost, 5)}, for want of an own difference; `note` says why.")
        table = table.dropna(subset="own")
        found, names = unusual_words(table), ("Not unusual", "Unusual")
        size, titles = "own", ("Uses", f"Own {_SHARE_TITLE.lower()}")
    else:
        found, names = table["q_value"] <= LEVEL, (f"q > {LEVEL}", f"q ≤ {LEVEL}")
        size, titles = "estimate", ("Uses" + _why_no_own(table), _SHARE_TITLE)
    key = {}
    kinds: list[tuple[pd.Series, str, Look]] = [
        (~found, names[0], {"color": "#a8a8a8", **HOLLOW}),
        (found, names[1], {}),
    ]
    with canvas(ax, (WIDTH + 40, 330)) as ax:
        for chosen, name, look in kinds:
            style: Look = {"color": COLORS[0], "markersize": 2.8, "markeredgewidth": 0.5, **look}
            [dots] = ax.plot(table["n_uses"][chosen], table[size][chosen], "o", **style)
            key[f"{name} ({chosen.sum():,} of {len(table):,} words)"] = dots
        for chosen, _, look in kinds:
            named = table[:n][chosen[:n]]
            ax.plot(named["n_uses"], named[size], "o", ms=3.6, **{**look, "color": INK})
        ax.axhline(0, **RULE)
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        if table["n_uses"].max() >= 10 * table["n_uses"].min():
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            ax.set_xscale("linear")
        ax.margins(0.1)
        name_points(ax, table[["n_uses", size]], table["word"][:n])
        label_axes(ax, *titles, key)
    return ax
