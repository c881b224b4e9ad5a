"""Time one piece of code in a fresh process: `python -m benchmarks.features.worker CODE`.

It runs in the folder of inputs, and writes `times.json` there.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import connote as cn
from benchmarks.harness import DATA

# Model-labelled, and common in both corpora.
GOOD = ["good", "great", "hope", "success", "peace", "strong", "friendly", "safe"]
BAD = ["bad", "poor", "fear", "failure", "war", "weak", "hostile", "dangerous"]
_REPEATED_UNDER = 4.0  # seconds; the first run also pays for imports


def _token_lists(_):
    return [line.split() for line in Path("tokens.txt").read_text("utf-8").splitlines()]


def _fresh(corpus):
    """Without what earlier calls have worked out, so that a repeat does all the work again."""
    corpus._memos.clear()
    return corpus


MAKERS = {
    "fresh": lambda _: _fresh,
    "corpus": lambda _: cn.read_corpus("corpus"),
    "vectors": lambda _: cn.read_vectors("vectors"),
    "other": lambda _: cn.read_vectors("other"),
    "alc": lambda _: cn.read_alc("alc"),
    "uses": lambda inputs: inputs["alc"].embed(inputs["corpus"], "freedom"),
    "fit": lambda inputs: inputs["uses"].regress("group"),
    "COMMON": lambda inputs: list(inputs["vectors"].words[200:1_200]),
    "RATINGS": lambda _: {"word": GOOD + BAD, "valence": [8] * len(GOOD) + [2] * len(BAD)},
    "keyed": lambda inputs: inputs["vectors"].to_gensim(),
    "lists": _token_lists,
    "gensim": lambda _: __import__("gensim"),
}


class Inputs(dict):
    def __missing__(self, name):
        self[name] = MAKERS[name](self)
        return self[name]


def main():
    warnings.simplefilter("ignore")
    code = compile(sys.argv[1], "<feature>", "exec")
    inputs = Inputs(cn=cn, GOOD=GOOD, BAD=BAD, SETS=DATA / "eval" / "similarity")
    names = {**{name: inputs[name] for name in code.co_names if name in MAKERS}, **inputs}
    times = []
    while len(times) < 3 and sum(times) < _REPEATED_UNDER:
        start = time.perf_counter()
        exec(code, dict(names))
        times.append(time.perf_counter() - start)
    Path("times.json").write_text(json.dumps(times))


if __name__ == "__main__":
    main()
