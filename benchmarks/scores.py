"""Do regressions of scores reject 5% of placebos when five of thirty speakers have the label?

python -m benchmarks.scores
"""

import warnings

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import print_table
from benchmarks.samples import addresses, percent

DRAWS = 2_000
EMOTION = ["love*", "fear*", "hope*", "anger", "joy"]
REASON = ["because", "therefore", "evidence", "reason*"]


def real(table):
    """Thirty of the presidents, numbered in a random order."""
    codes, names = pd.factorize(table["president_full"])

    def draw(random):
        speakers = random.permutation(len(names))[codes]
        return pd.DataFrame({"speaker": speakers, "score": table["estimate"]})[speakers < 30]

    return draw


def synthetic(random):
    """Half of the variance lies between speakers, whose numbers of rows are log-normal."""
    speakers = np.repeat(np.arange(30), np.ceil(random.lognormal(2.3, 1, 30)).astype(int))
    scores = random.normal(size=30)[speakers] + random.normal(size=len(speakers))
    return pd.DataFrame({"speaker": speakers, "score": scores})


def placebos():
    corpus, alc = addresses()
    scale = cn.scale_documents(corpus, alc.vectors, positive=EMOTION, negative=REASON)
    tone = alc.embed(corpus, "war").sentiment(["good", "great"], ["bad", "evil"])
    sources = {
        "Emotionality of addresses": real(scale.tidy()),
        'Sentiment of uses of "war"': real(tone),
        "Synthetic, very unequal speakers": synthetic,
    }
    for name, draw in sources.items():
        random, rows = np.random.default_rng(0), []
        for seed in range(DRAWS):
            table = draw(random).assign(label=lambda each: each["speaker"] < 5)
            fit = cn.regress_scores("score ~ label", table, cluster="speaker", seed=seed)
            rows.append(fit.tidy())
        found = pd.concat(rows)
        yield {
            "Score": name,
            "p ≤ 0.05, %": percent(found["p_value"] <= 0.05),
            "Interval excludes 0, %": percent(found["conf_low"] * found["conf_high"] > 0),
        }


if __name__ == "__main__":
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    print_table(placebos())
