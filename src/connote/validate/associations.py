"""People's word associations, as ranked lists."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, listing, suggestion, warn
from connote.files.columns import plain_name
from connote.files.tables import as_frame
from connote.validate.word_tables import as_shown, is_path, text_table
from connote.words.lookup import strings

Lists = dict[str, list[str]]
"""Each cue's words, best first."""

_WORD_COLUMN = re.compile(r"(?:word|response|answer|associat(?:e|ion))s?_?\d*|r_?\d+").fullmatch
_BETWEEN_WORDS = re.compile(r"[;\n，、]|(?<!\d),|,(?!\d{3})")
_COUNT_COLUMNS = ("mentions", "count")
_NO_ANSWER = ("", "na", "n/a", "#n/a")


def tally_associations(
    responses: Any, n: int | None = 10, *, source: str | None = None
) -> pd.DataFrame:
    """Rank each cue's associates by how many people gave them: `cue, rank, word, mentions`.

    Case and stray punctuation are ignored, the cue is not its own associate, and a person's repeats
    count once. Ties go to the word that people thought of earlier, then to the one listed first, so
    a list that is already ranked keeps its order.

    Args:
        responses: A file or frame with a column `cue` and either `word` (one word, or several
            between commas) or `word1`, `word2`, ...; optionally `rater`, `mentions` or `rank`. Or a
            dict that gives each cue its words, or a list of words for each person.
        n: How many words to keep for a cue; None keeps all.
        source: Which lists to take, from a table that names several in a column `source`, or
            has a column for each.

    Example:
        >>> cn.tally_associations({"taxes": [["money", "income"], ["income", "forms"]]})
    """
    if n is not None:
        check_count("n", n)
    name = str(responses) if is_path(responses) else "The table of associations"
    table = _of_source(_as_table(responses), source, name)
    ranked = _in_given_order(table, name) if "rank" in table else _by_mentions(table, name)
    ranked = ranked[ranked["word"] != ranked["cue"]].drop_duplicates(["cue", "word"])
    if ranked.empty:
        raise ConnoteError(f"{name} holds no associations. Give each cue's words beside it.")
    first_seen = {cue: at for at, cue in enumerate(dict.fromkeys(table["cue"].map(_bare)))}
    ranked = ranked.sort_values("cue", key=lambda cues: cues.map(first_seen), kind="stable")
    ranked = ranked.assign(rank=ranked.groupby("cue").cumcount() + 1)
    kept = ranked if n is None else ranked[ranked["rank"] <= n]
    types = {"cue": str, "rank": int, "word": str, "mentions": "Int64"}
    return kept[list(types)].astype(types).reset_index(drop=True)


def ranked_lists(responses: Any, source: str | None = None) -> Lists:
    ranked = tally_associations(responses, None, source=source)
    return ranked.groupby("cue", sort=False)["word"].agg(list).to_dict()


def _as_table(responses: Any) -> pd.DataFrame:
    if isinstance(responses, Mapping):
        is_columns = "cue" in responses and any(_WORD_COLUMN(str(name)) for name in responses)
        columns = ["source", "cue", "word"]
        responses = responses if is_columns else pd.DataFrame(_rows_of(responses), columns=columns)
    elif list(getattr(responses, "columns", ()))[:3] == ["query", "rank", "word"]:
        responses = as_frame(responses).rename(columns={"query": "cue"})  # from Vectors.neighbors
    return text_table(responses, "cue", what="a table of associations")


def _rows_of(lists: Mapping[Any, Any], source: str = "") -> list[tuple[str, str, str]]:
    """From `{cue: words}` or `{source: {cue: words}}`. A list among the words is one person's."""
    rows = []
    for key, value in lists.items():
        name = f"The entry for {key!r}"
        if isinstance(value, Mapping):
            rows += _rows_of(value, str(key))
        elif isinstance(value, list) and all(isinstance(own, list | tuple) for own in value):
            rows += [(source, str(key), ";".join(strings(own, name))) for own in value]
        else:
            rows += [(source, str(key), word) for word in strings(value, name)]
    return rows


def _of_source(table: pd.DataFrame, source: str | None, name: str) -> pd.DataFrame:
    sources = [label for label in dict.fromkeys(table.get("source", [])) if label]
    if source is None and len(sources) > 1:
        raise ConnoteError(
            f"{name} holds lists from {listing(sources)}. Choose one: source={sources[0]!r} in "
            f"tally_associations, or FILE:{sources[0]} for a file."
        )
    if source is None:
        return table
    if not sources and plain_name(source) in table:
        return pd.DataFrame({"cue": table["cue"], "word": table[plain_name(source)]})
    if source not in sources:
        raise ConnoteError(
            f"{name} has no column or `source` named {source!r}. It has "
            f"{listing(sources) or 'no sources'}.{suggestion(str(source), sources)}"
        )
    return table[table["source"] == source]


def _word_columns(table: pd.DataFrame, name: str) -> list[str]:
    if not (columns := [column for column in table if _WORD_COLUMN(column)]):
        raise ConnoteError(
            f"{name} has no column of words among {listing(table.columns, 20)}. Name it `word`, or "
            "name several `word1`, `word2` and so on, or pick one as in FILE:human."
        )
    return sorted(columns, key=lambda column: int(re.sub(r"\D", "", column) or 0))


def _filled(table: pd.DataFrame, columns: list[str], name: str) -> pd.DataFrame:
    """The rows that hold words, each with its cue."""
    table = table[(table[columns] != "").any(axis=1)]
    if len(lost := table[table["cue"] == ""]):
        raise ConnoteError(
            f"{name} has {len(lost):,} rows with no cue, the first with "
            f"{listing(filter(None, lost[columns].iloc[0]), 3)}. Write the cue in every row."
        )
    return table.assign(cue=table["cue"].map(_bare))


def _numbers(table: pd.DataFrame, column: str, name: str) -> pd.Series:
    digits = [re.sub(r"[.,]0$", "", as_shown(cell)) for cell in table[column]]
    values = pd.to_numeric(pd.Series(digits, table.index), errors="coerce")
    if len(bad := table[column][~((values >= 0) & (values % 1 == 0))]):
        raise ConnoteError(
            f"{name} has {listing(bad.unique(), 3)} in the column {column!r}, which needs a whole "
            "number in every row."
        )
    return values.astype(int)


def _in_given_order(table: pd.DataFrame, name: str) -> pd.DataFrame:
    column = _word_columns(table, name)[0]
    table = _filled(table, [column], name)
    if "rater" in table and table["rater"].nunique() > 1:  # then each person ranked their own words
        order = np.argsort(_numbers(table, "rank", name).to_numpy(), kind="stable")
        return _by_mentions(table.iloc[order], name)
    counted = "mentions" in table and (table["mentions"] != "").all()
    table = table.assign(
        word=table[column].map(as_shown),
        rank=_numbers(table, "rank", name),
        mentions=_numbers(table, "mentions", name) if counted else pd.NA,
    )
    if len(clash := table[table.duplicated(["cue", "word"])]) > len(table) / 10:
        raise ConnoteError(
            f"{name} ranks words such as {listing(clash['word'].unique(), 3)} several times for "
            "one cue. If these are different people's lists, add a column `rater`."
        )
    return table[table["word"] != ""].sort_values("rank", kind="stable")


def _by_mentions(table: pd.DataFrame, name: str) -> pd.DataFrame:
    columns = _word_columns(table, name)
    table = _filled(table, columns, name)
    counted = [column for column in _COUNT_COLUMNS if any(table.get(column, ()))]
    counts = _numbers(table, counted[0], name) if counted else 1
    rows = table.index.astype(str).to_series(index=table.index)
    person = table["rater"].mask(table["rater"] == "", "\n" + rows) if "rater" in table else rows
    cells = [";".join(row) for row in table[columns].to_numpy().tolist()]
    words = [_BETWEEN_WORDS.split(cell) for cell in cells]
    given = pd.DataFrame({"cue": table["cue"], "person": person, "mentions": counts, "word": words})
    given = given.explode("word", ignore_index=True)
    given["word"] = given["word"].map({word: _bare(word) for word in given["word"].unique()})
    given = given[~given["word"].isin(_NO_ANSWER)].drop_duplicates(["cue", "person", "word"])
    _check_separated(given["word"], name)
    given["position"] = given.groupby(["cue", "person"]).cumcount()
    by_word = given.groupby(["cue", "word"], as_index=False, sort=False)
    tally = by_word.agg({"mentions": "sum", "position": "mean"})
    return tally.sort_values(["mentions", "position"], ascending=[False, True], kind="stable")


def _bare(word: str) -> str:
    """Without quotes around it or a full stop after it. "u.s." keeps its dots."""
    unquoted = re.sub(r'^["“„](.*)["”“]$', r"\1", as_shown(word))
    return re.sub(r"^([^.]*)[.!?]+$", r"\1", unquoted).strip()


def _check_separated(words: pd.Series, name: str) -> None:
    if len(long := [word for word in words.unique() if word.count(" ") > 3]):
        warn(
            f"{name} has answers of five or more words, such as {listing(long, 2)}. Each counts as "
            "one phrase; if they are lists, put commas between the words."
        )
