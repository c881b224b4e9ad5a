"""Commands that end in a table for a paper."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Argument, Option

import connote
from connote.cli.options import (
    Background,
    ConfLevel,
    CorpusOptions,
    InferenceOptions,
    ModelOptions,
    Reps,
    Seed,
    given,
    is_false,
    split,
    text_option,
)
from connote.cli.output import Output, printable, table_text
from connote.errors import ConnoteError


@dataclass
class Contents:
    keep: Annotated[
        list[str] | None, text_option("The terms to show; the others are controls.", "TERMS")
    ] = None
    label: Annotated[
        list[str] | None,
        text_option('Rename a term or variable: "post=After 2001". Can be repeated.', "OLD=NEW"),
    ] = None
    pairwise: Annotated[
        str | None, text_option("Test all pairs of this term's groups, adjusted.", "TERM")
    ] = None

    def arguments(self) -> dict[str, Any]:
        if wrong := [text for text in self.label or [] if "=" not in text]:
            raise ConnoteError(f"--label {wrong[0]!r} must be a term, '=' and its new name.")
        labels = {old.strip(): new for old, _, new in (t.partition("=") for t in self.label or [])}
        return {"labels": labels, "keep": self.keep and split(self.keep), "pairwise": self.pairwise}


def regress_scores(
    formula: Annotated[str, Argument(help='Such as "estimate ~ region * post | iso3".')],
    table: Annotated[str, Argument(help="A table of scores, such as `connote scale` writes.")],
    contents: Contents,
    out: Output,
    cluster: Annotated[
        str | None, text_option("What groups rows: speaker; two columns; or false.", "COLUMN")
    ] = None,
    time: Annotated[
        str | None, text_option("The column of years or dates; or false.", "COLUMN")
    ] = None,
    weights: Annotated[
        Literal["use", "unit", "cluster"], Option(help="What counts equally; use is each row.")
    ] = "use",
    vcov: Annotated[Literal["CR2", "CR1"], Option(help="CR1 is Stata's correction.")] = "CR2",
    reps: Reps = 999,
    conf_level: ConfLevel = 0.95,
    seed: Seed = 0,
    encoding: Annotated[str | None, text_option("If the file leaves it open.", "NAME")] = None,
    separator: Annotated[str | None, text_option("If the file leaves it open.", "MARK")] = None,
    decimal: Annotated[str | None, text_option("If the file leaves it open.", "MARK")] = None,
    dayfirst: Annotated[
        bool | None, Option("--dayfirst/--monthfirst", help="How to read 01/02/2020.")
    ] = None,
    sheet: Annotated[str | None, text_option("The workbook's sheet.", "NAME")] = None,
    missing: Annotated[
        list[str] | None, text_option("A cell that means missing. Can be repeated.", "TEXT")
    ] = None,
) -> None:
    """Regress a score, such as emotionality, on covariates.

    An output named .tex, .docx or .md gets a table for a paper.

    \b
    connote regress-scores "estimate ~ party + year" scores.csv --cluster speaker
    connote regress-scores "estimate ~ region * post | iso3" scores.csv --cluster iso3 -o table.tex
    """
    shown = contents.arguments()
    if (contents.keep or contents.label) and not out.paper_file:
        raise ConnoteError("--keep and --label are for an output named .tex, .docx or .md.")
    marks = given(encoding=encoding, separator=separator, decimal=decimal, dayfirst=dayfirst)
    scores = connote.read_table(table, **marks, **given(sheet=sheet, missing=missing))
    with warnings.catch_warnings(record=True) as caught:
        fit = connote.regress_scores(
            formula,
            scores,
            cluster=False if is_false(cluster) else split(cluster) if cluster else None,
            time=False if is_false(time) else time,
            weights=weights,
            vcov=vcov,
            reps=reps,
            conf_level=conf_level,
            seed=seed,
        )
    if out.paper_file:
        connote.write_fit_table(fit, out.paper_file, **shown)
    elif contents.pairwise:
        pairs = fit.pairwise(contents.pairwise)
        out.show(pairs, f"{fit}\n\n{table_text(pairs)}")
    else:
        out.show(fit.tidy(), str(fit))
    out.repeat_warnings(caught, fit.notes)


def table(
    formulas: Annotated[list[str], Argument(help='One or more, such as "immigration ~ party".')],
    contents: Contents,
    settings: InferenceOptions,
    source: CorpusOptions,
    model: ModelOptions,
    format: Annotated[
        Literal["markdown", "latex", "csv"] | None, Option(help="To print; by default Markdown.")
    ] = None,
    output: Annotated[
        str | None, text_option("Write it to a .tex, .docx, .md or .csv.", "FILE", "--output", "-o")
    ] = None,
    background: Background = None,
    percentiles: Annotated[bool, Option(help="Rank among words of like frequency.")] = True,
) -> None:
    """Set regressions side by side, as a journal takes them.

    \b
    connote table "tax ~ party" "tax ~ party + year" speeches.csv --cluster speaker -o table.tex
    connote table "tax ~ party" speeches.csv --cluster speaker --pairwise party -o pairs.docx
    """
    from connote.methods.regression import check_question
    from connote.model.fit import Fit
    from connote.model.target import split_formula
    from connote.report.tables import check_table_path

    # All that can be refused is refused before the vectors are trained.
    inference, shown = settings.checked(model.seed), contents.arguments()
    if output and format:
        raise ConnoteError("The output's name sets its format. Leave out --format.")
    if output:
        check_table_path(output)
    questions, corpus = [split_formula(formula) for formula in formulas], source.read()
    for pattern, right in questions:
        check_question(corpus, pattern, right)
    other_text, alc = source.read_background(background), model.alc(corpus, source.threads)
    fits = [
        Fit(alc.embed(corpus, left, background=other_text), right, None, inference)
        for left, right in questions
    ]
    if output:
        connote.write_fit_table(fits, output, percentiles=percentiles, **shown)
    else:
        text = connote.fit_table(fits, format or "markdown", percentiles=percentiles, **shown)
        print(printable(text), end="")
