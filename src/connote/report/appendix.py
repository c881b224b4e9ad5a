"""A robustness check as a table for a paper's appendix."""

import pandas as pd

from connote.errors import check_type
from connote.files.atomic import PathLike, as_path
from connote.files.writing import write_table
from connote.model.printing import interval_text, number, p_text
from connote.report.typeset import ENDINGS, Sheet
from connote.report.wording import percent
from connote.validate.robustness import SCALE, Robustness


def write_robustness(result: Robustness, path: PathLike) -> None:
    """Write the table of all that was tried.

    Args:
        result: From `robustness`.
        path: A name that ends in `.tex`, `.md` or `.docx` gives a typeset table; LaTeX needs the
            booktabs package. Others, such as `.csv`, give `result.tidy()`.

    Example:
        >>> result = cn.robustness(["energy"], "period", corpus, alc, yardstick=False)
        >>> cn.write_robustness(result, "appendix.tex")
    """
    check_type("result", result, Robustness, "Make one with robustness(targets, formula, ...).")
    if as_path(path).suffix.lower() in ENDINGS:
        _sheet(result).save(path)
    else:
        write_table(result.tidy(), path)


def _sheet(result: Robustness) -> Sheet:
    table = result.tidy()
    cells = pd.DataFrame({"Specification": " " + table["specification"]})
    cells["Total"], cells["p"] = table["estimate"].map(number), table["p_value"].map(p_text)
    has_own = table["own"].notna().any()
    low, high = ("own_low", "own_high") if has_own else ("conf_low", "conf_high")
    if has_own:
        cells["Own"] = table["own"].map(number)
    cells[f"{percent(result.conf_level)} interval"] = list(
        map(interval_text, table[low], table[high])
    )
    if table["percentile"].notna().any():
        cells["Percentile"] = ["" if pd.isna(p) else str(int(p)) for p in table["percentile"]]
    cells["Uses"] = ["" if pd.isna(count) else f"{count:,}" for count in table["n_uses"]]

    reasons = [note for note in dict.fromkeys(table["note"]) if note]
    marks = {note: f" ({place})" for place, note in enumerate(reasons, 1)}
    cells["Specification"] += [marks.get(note, "") for note in table["note"]]
    body = []
    for (target, label), rows in cells.groupby([table["target"], table["label"]], sort=False):
        body += [[f"{target}; {label}"], *rows.to_numpy().tolist()]
    sentences = [f"Main specification: {result.main}. Each other row changes what it names.", SCALE]
    if has_own:
        sentences.append(
            "Own is the total less the shift that all words share, and the interval is its own. "
            "The percentile is its place among words of like frequency."
        )
    sentences += [
        f"{mark.strip()} {note[0].upper()}{note[1:].rstrip('.')}." for note, mark in marks.items()
    ]
    return Sheet(list(cells.columns), body, note=" ".join(sentences))
