"""The same jobs in gensim, quanteda, conText and Stanford's GloVe, on all cores where they can."""

import os
import time
from functools import cache
from pathlib import Path

from benchmarks.harness import run_r
from benchmarks.training_peers import HAS_GENSIM, HAS_STANFORD, count_stanford, train_stanford

R_LIMIT = 60
_WORD2VEC = "gensim.models.Word2Vec(corpus_file='tokens.txt', epochs=1, workers={cores}, sg={sg})"
GENSIM = {
    "Phrases": "list(gensim.models.Phrases(lists, threshold=100).freeze()[lists])",
    "Skip-gram, 1 epoch": _WORD2VEC.format(cores=os.cpu_count(), sg=1),
    "CBOW, 1 epoch": _WORD2VEC.format(cores=os.cpu_count(), sg=0),
    "Write vectors as text": "keyed.save_word2vec_format('out.txt')",
    "Read vectors from text": "gensim.models.KeyedVectors.load_word2vec_format('vectors.txt')",
    "Arithmetic query": "keyed.most_similar(['war', 'navy'], ['army'])",
    "1,000 queries": "keyed; [keyed.most_similar(word) for word in COMMON]",
    "Scale documents": "keyed; [keyed.get_mean_vector(w, pre_normalize=False) for w in lists]",
    "Similarity score": "keyed.evaluate_word_pairs(str(SETS / 'EN-SIMLEX-999.txt'))",
    "Analogy score": "keyed.evaluate_word_analogies(str(SETS / 'questions-words.txt'))",
}
_BY_GROUP = "x <- tokens_context(toks, 'freedom'); given({}, x, groups = docvars(x, 'group'){})"
# In order: later steps use what earlier ones made.
R = {
    "Read and tokenise a CSV": ("quanteda", "tokens(corpus(read.csv('texts.csv')))"),
    "Co-occurrences": ("quanteda", "counts <- fcm(common, 'window', window = 6, tri = FALSE)"),
    "Fit the transform": ("conText, after `fcm`", "compute_transform(counts, V, 'log')"),
    "Induce every word": ("conText, after `fcm`", "given(fem, counts)"),
    "Embed a word": ("conText", "given(dem, dfm(tokens_context(toks, 'freedom')))"),
    "Embed documents": ("conText", "given(dem, dfm(toks))"),
    "Regress": (
        "conText, no jackknife",
        "given(conText, freedom ~ group, toks, jackknife = FALSE)",
    ),
    "Neighbours by group": ("conText", _BY_GROUP.format("get_nns", "")),
    "Contrast": ("conText", _BY_GROUP.format("get_nns_ratio", ", numerator = 'a'")),
    "Passages": ("conText", _BY_GROUP.format("get_ncs", "")),
}
_R_SETUP = f"""
toks <- as.tokens(strsplit(readLines('tokens.txt', encoding = 'UTF-8'), ' '))
docvars(toks, 'group') <- read.csv('texts.csv')$group
V <- as.matrix(read.table('vectors.txt', skip = 1, row.names = 1, quote = '', comment.char = '',
                          na.strings = character(), encoding = 'UTF-8'))
A <- as.matrix(read.table('transform.txt'))
common <- tokens_keep(toks, rownames(V), valuetype = 'fixed', padding = TRUE)
given <- function(f, ...) f(..., pre_trained = V, transform_matrix = A)
seconds <- function(code) {{
  start <- Sys.time()
  setTimeLimit(elapsed = {R_LIMIT}, transient = FALSE)
  on.exit(setTimeLimit())
  elapsed <- function() as.numeric(Sys.time() - start, units = 'secs')
  tryCatch({{ suppressWarnings(capture.output(invisible(code))); elapsed() }},
           error = function(e) if (elapsed() >= {R_LIMIT}) Inf else stop(e))
}}
"""


@cache
def _r_times(folder):
    steps = ", ".join(f"seconds({{ {code} }})" for _, code in R.values())
    times = run_r(["quanteda", "conText"], f"{_R_SETUP}\ntimes <- c({steps})\ncat('\\n', times)")
    return dict(zip(R, times or [None] * len(R), strict=True))


def peer_time(feature, time_code):
    """The peer's name and seconds: None if it is not installed, infinite if it was stopped."""
    if feature in GENSIM:
        return "gensim", time_code(GENSIM[feature])[0] if HAS_GENSIM else None
    if feature in R:
        return R[feature][0], _r_times(Path.cwd())[feature]
    if feature.startswith("GloVe"):
        return "Stanford", _stanford() if HAS_STANFORD else None
    return "", ""


def _stanford():
    file, start = Path("tokens.txt").resolve(), time.perf_counter()
    count_stanford(file)
    counting = time.perf_counter() - start
    return counting + train_stanford(file, 100, 3, os.cpu_count())[1]
