"""Nothing public is missing from the API reference or from the benchmark of every feature."""

import inspect
import re

import connote as cn
from benchmarks.features.catalog import FEATURES
from tests.manual import ROOT


def test_the_reference_lists_every_public_name():
    listed = re.findall(r"^::: connote\.(\w+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(cn.__all__)


def test_every_public_function_is_timed():
    functions = {name for name in cn.__all__ if inspect.isfunction(getattr(cn, name))}
    timed = set(re.findall(r"cn\.(\w+)", " ".join(feature.code for feature in FEATURES)))
    # These make the inputs, run inside score_turing, and have a benchmark of their own.
    assert functions - timed == {"state_of_the_union", "score_judgements", "read_transformer"}
