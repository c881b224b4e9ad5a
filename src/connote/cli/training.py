"""Training the vectors that a command needs and was not given."""

import sys
from typing import TYPE_CHECKING

import connote
from connote.errors import ConnoteError

if TYPE_CHECKING:
    from connote import Corpus, Vectors


def check_enough_text(corpus: "Corpus") -> None:
    """Stop where vectors would be noise."""
    from connote.encode.recovery import is_too_short, split_half, text_verdict, warn_if_thin

    agreement = split_half(corpus)
    if is_too_short(corpus, agreement):
        raise ConnoteError(
            f"{text_verdict(agreement, corpus.n_tokens)} Vectors trained on it would be noise. "
            "Give --vectors: pretrained ones, or ones that `connote train` made from more text of "
            "this kind."
        )
    warn_if_thin(agreement, corpus.n_tokens)


def default_vectors(corpus: "Corpus", seed: int, threads: int | None) -> "Vectors":
    """Say what is trained, since the user did not ask."""
    check_enough_text(corpus)
    vectors = connote.train_word2vec(corpus, seed=seed, threads=threads)
    print(f"No --vectors were given, so connote trained {described(vectors)}.", file=sys.stderr)
    return vectors


def described(vectors: "Vectors") -> str:
    info = vectors.info
    return (
        f"{info['algorithm']} vectors of {vectors.dim} dimensions for {len(vectors):,} words, in "
        f"{len(info['loss'])} epochs over {info['corpus']['tokens']:,} tokens, with seed "
        f"{info['settings']['seed']}"
    )
