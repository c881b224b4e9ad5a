"""The command that writes a robustness appendix."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import connote
from connote.cli.options import (
    CorpusOptions,
    InferenceOptions,
    ModelOptions,
    assignment,
    count_option,
    flag,
    is_false,
    split,
    text_option,
)
from connote.cli.output import Output
from connote.errors import ConnoteError


def robustness(
    formula: Annotated[str, Argument(help='The right side, such as "party + gender".')],
    target: Annotated[list[str], text_option("A word, phrase or glob. Can be repeated.", "TARGET")],
    settings: InferenceOptions,
    source: CorpusOptions,
    model: ModelOptions,
    out: Output,
    windows: Annotated[str | None, text_option("Other windows to try: 3,12.", "N,N")] = None,
    other_cluster: Annotated[
        list[str] | None, text_option("Another clustering. Can be repeated.", "COLUMNS")
    ] = None,
    subsample: Annotated[
        list[str] | None, text_option("A sample: party=D,R. Can be repeated.", "COLUMN=VALUES")
    ] = None,
    definition: Annotated[
        list[str] | None, text_option("Another: tax=tax*. Can be repeated.", "TARGET=OTHER")
    ] = None,
    other_vectors: Annotated[
        list[str] | None, text_option("Other word vectors. Can be repeated.", "FILE")
    ] = None,
    retrain: Annotated[int, count_option("Also train this many vectors from other seeds.")] = 0,
    crossed: Annotated[bool, flag("--crossed", "Try every combination of choices.")] = False,
    save_figure: Annotated[str | None, text_option("Draw the specification curve.", "FILE")] = None,
) -> None:
    """Repeat regressions under other reasonable choices.

    It varies the window, weights, clustering, sample, each target's definition and the vectors.
    The output can be a table for a paper (.tex, .md or .docx), CSV or JSON.

    \b
    connote robustness party speeches.csv --target tax --target immigr* --cluster speaker
    connote robustness party speeches.csv --target tax --cluster speaker -o appendix.tex
    """
    from connote.errors import check_count
    from connote.methods.regression import check_question
    from connote.model.levels import typed_conditions
    from connote.model.target import describe, parse_target
    from connote.report.typeset import ENDINGS

    settings.checked(model.seed)
    check_count("--retrain", retrain, minimum=0, maximum=100)
    targets, corpus = list(map(parse_target, target)), source.read()
    for pattern in targets:
        check_question(corpus, pattern, formula)
    tried: dict[str, Any] = {}
    if windows is not None:
        if not all(map(str.isdecimal, split(windows))):
            raise ConnoteError(f"--windows is {windows!r}, but must be whole numbers: 3,12.")
        tried["windows"] = list(map(int, split(windows)))
    if other_cluster:
        tried["clusters"] = [False if is_false(each) else split(each) for each in other_cluster]
    if subsample:
        tried["samples"] = {s: typed_conditions([assignment(s)], corpus.meta) for s in subsample}
    for name, other in map(assignment, definition or []):
        own = tried.setdefault("definitions", {}).setdefault(describe(parse_target(name)), [])
        own.append(parse_target(other))
    others = {Path(file).name: connote.read_vectors(file) for file in other_vectors or []}

    alc = model.alc(corpus, source.threads)
    for seed in range(model.seed + 1, model.seed + 1 + retrain):
        others[f"seed {seed}"] = connote.train_word2vec(corpus, seed=seed, threads=source.threads)
    options = {**tried, **vars(settings), "vectors": others or None, "seed": model.seed}
    result = connote.robustness(targets, formula, corpus, alc, crossed=crossed, **options)
    if out.output and not out.format and Path(out.output).suffix.lower() in ENDINGS:
        connote.write_robustness(result, out.output)
    else:
        out.show(result.tidy(), str(result))
    if save_figure:
        connote.plot.save(connote.plot.specifications(result), save_figure)
