"""Whether connote's vectors are as good as the peers', as gensim's own evaluations judge them."""

import json
from functools import partial
from itertools import combinations
from unittest.mock import patch

import numpy as np

import connote as cn
from benchmarks import training_peers as peers
from benchmarks.harness import DATA
from connote.train.word2vec import default_epochs
from connote.train.word2vec_runs import CbowRun

SEEDS = (0, 1, 2)
EPOCHS = {
    "sotu": {"skipgram": 5, "cbow": 5, "glove": 10},
    "un": {"skipgram": 1, "cbow": 2, "glove": 3},
}
_ANALOGY_WORDS, _OVERLAP_WORDS = 10_000, 3_000


def train_ours(text, algorithm, dim, epochs, seed):
    settings = {"dim": dim, "epochs": epochs, "seed": seed, "threads": 1}
    if algorithm == "glove":
        return cn.train_glove(text.corpus, x_max=peers.X_MAX, tolerance=0, **settings)
    return cn.train_word2vec(text.corpus, algorithm=algorithm, **settings)


def train_peer(text, algorithm, dim, epochs, seed):
    if algorithm == "glove":
        return cn.read_vectors(peers.train_stanford(text.file, dim, epochs, seed=seed)[0])
    vectors, _ = peers.train_gensim(text.file, algorithm, dim, epochs, seed=seed)
    return cn.Vectors.from_gensim(vectors)


def judge(vectors, corpus):
    """The scores, and the commonest words' ten neighbours. Every model gets one order of words."""
    order = np.argsort(-corpus.counts, kind="stable")
    words = [corpus.words[i] for i in order if corpus.counts[i] >= 5]
    keyed, folder = vectors.subset(words).to_gensim(), DATA / "eval" / "similarity"
    scores = {
        name: keyed.evaluate_word_pairs(folder / file)[1].statistic
        for name, file in (("WordSim", "EN-WS-353-ALL.txt"), ("SimLex", "EN-SIMLEX-999.txt"))
    }
    questions = folder / "questions-words.txt"
    scores["Analogies"], _ = keyed.evaluate_word_analogies(questions, _ANALOGY_WORDS)
    unit = keyed.get_normed_vectors()
    cosines = unit[:_OVERLAP_WORDS] @ unit.T
    np.fill_diagonal(cosines, -1)
    return {
        "scores": scores,
        "neighbors": [row.argpartition(-10)[-10:].tolist() for row in cosines],
    }


def summary(judged):
    cells = {}
    for name in judged[0]["scores"]:
        values = [one["scores"][name] for one in judged]
        cells[name] = f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}"
    shared = [
        len(set(left) & set(right))
        for a, b in combinations(judged, 2)
        for left, right in zip(a["neighbors"], b["neighbors"], strict=True)
    ]
    return cells | {"Top-10 overlap": f"{np.mean(shared) / 10:.3f}"}


def _judged(train, text, algorithm, dim, epochs, seed, cache):
    file = cache and cache / f"{train.__name__}-{text.name}-{algorithm}-{dim}-{epochs}-{seed}.json"
    if file and file.exists():
        return json.loads(file.read_text())
    result = judge(train(text, algorithm, dim, epochs, seed), text.corpus)
    if file:
        file.write_text(json.dumps(result))
    return result


def quality(text, options):
    """Short fits, which show most how a trainer orders its work."""
    return _compared(text, options, EPOCHS[text.name], SEEDS)


def full_quality(text, options):
    """connote's default epochs. The peers take minutes for each seed."""
    passes = default_epochs(text.corpus.n_tokens)
    return _compared(text, options, {"skipgram": passes, "cbow": passes, "glove": 25}, SEEDS[:2])


def _compared(text, options, epochs, seeds):
    for algorithm in options.algorithm:
        tools = {
            "Stanford" if algorithm == "glove" else "gensim": train_peer,
            "connote": train_ours,
        }
        if algorithm == "glove" and not peers.HAS_STANFORD:
            del tools["Stanford"]
        for dim in options.dim:
            for tool, train in tools.items():
                judged = [
                    _judged(train, text, algorithm, dim, epochs[algorithm], s, options.cache)
                    for s in seeds
                ]
                yield {"Model": f"{text.name}, {algorithm}, {dim}", "Tool": tool} | summary(judged)


def cbow_start(text, options):
    """How CBOW's scores depend on the spread of its starting weights, at gensim's default rate."""
    models = (peers.train_gensim(text.file, "cbow", 100, 5, seed=s, alpha=0.025) for s in SEEDS)
    judged = [judge(cn.Vectors.from_gensim(vectors), text.corpus) for vectors, _ in models]
    yield {"Tool": f"{text.name}, gensim", "Spread": 1} | summary(judged)
    train = partial(cn.train_word2vec, text.corpus, algorithm="cbow", epochs=5, learning_rate=0.025)
    for spread in (0.5, 1, 4):
        with patch.object(CbowRun, "SPREAD", spread):
            judged = [judge(train(seed=seed), text.corpus) for seed in SEEDS]
        yield {"Tool": f"{text.name}, connote", "Spread": spread} | summary(judged)
