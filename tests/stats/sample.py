"""The small unbalanced sample that r/make.R wrote: 130 uses by 14 speakers, 2 to 31 each."""

from pathlib import Path

import numpy as np
import pandas as pd

import connote as cn

FOLDER = Path(__file__).parent / "r"
OUTCOMES = ["y1", "y2", "y3"]
SAMPLE = pd.read_csv(FOLDER / "uses.csv")
VECTORS = cn.Vectors(["near", "far", "opposite"], [[1, 2, 1], [2, -1, 1], [-2, -1, 0]])


def as_uses(table, outcomes=OUTCOMES):
    """A table's outcome columns as uses, clustered by speaker."""
    vectors = VECTORS if len(outcomes) == VECTORS.dim else None
    matrix = table[outcomes].to_numpy(np.float64)
    return cn.Uses.from_array(matrix, table, vectors=vectors, cluster="speaker")


def without_each_speaker(table):
    return [table[table["speaker"] != speaker] for speaker in np.unique(table["speaker"])]


def random_table(seed, n_speakers, uses_each=1):
    """Speakers on alternate sides who do not differ, each with a random effect."""
    random = np.random.default_rng(seed)
    speaker = np.repeat(np.arange(n_speakers), uses_each)
    table = pd.DataFrame({"speaker": speaker, "side": np.where(speaker % 2, "right", "left")})
    effects = random.normal(size=(n_speakers, len(OUTCOMES)))[speaker]
    table[OUTCOMES] = effects + random.normal(size=effects.shape)
    return table
