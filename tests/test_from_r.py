"""The manual's page on reticulate runs, and R's values mean what they mean in R."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.manual import ROOT

ABSENT = 9
BEFORE = f'if (!requireNamespace("reticulate", quietly = TRUE)) quit(status = {ABSENT})\n'
AFTER = """
stopifnot(
  identical(results$term, c("party[T.Democratic]", "period[T.since 1945]")),
  is.character(words$word), nrow(words) == 10,
  min(recent$meta$year) > 1945,
  all.equal(scores$estimate, unname(coef(lm(estimate ~ party, tone))[2])),
  fit$predict(list(party = "Democratic"))$neighbors(1)$rank == 1
)
odd <- data.frame(
  text = c("a b", "b c", "c d"), who = c("x", NA, "y"), n = c(1L, NA, 3L),
  yes = factor(c(TRUE, NA, FALSE)),
  when = as.POSIXct(as.Date(c("2020-01-01", NA, "2021-01-01"))),
  day = as.Date(c("2020-01-01", "2020-07-01", "2021-01-01"))
)
meta <- cn$Corpus$from_frame(odd)$meta
for (name in c("who", "n", "yes", "when")) stopifnot(identical(which(is.na(meta[[name]])), 2L))
stopifnot(is.character(meta$who), inherits(meta$day, "POSIXct"))
plain <- cn$regress_scores("estimate ~ party", tone, cluster = FALSE)
stopifnot(identical(names(plain$coef())[1], "Intercept"))
refused <- tryCatch(uses$by("party")$neighbors(2.5), error = conditionMessage)
stopifnot(grepl("must be a whole number", refused))
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is absent")
def test_the_page_runs_in_r(speeches, tmp_path):
    page = (ROOT / "docs" / "from-r.md").read_text("utf-8")
    [example] = re.findall(r"^```r\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    speeches[::4].to_csv(tmp_path / "speeches.csv", index=False)
    (tmp_path / "page.R").write_text(BEFORE + example + AFTER, "utf-8")
    environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
    done = subprocess.run(
        ["Rscript", "page.R"], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    if done.returncode == ABSENT:
        pytest.skip("R's package reticulate is absent")
    assert done.returncode == 0, done.stderr
    assert "Embedding regression: security ~ party + period" in done.stdout
    assert "Party: Democratic vs Republican" in (tmp_path / "security.tex").read_text("utf-8")
