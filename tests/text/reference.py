"""A corpus's contents as plain lists, to compare with plain statements of what they should be."""

from itertools import pairwise

import connote as cn


def corpus_of(*texts, **options):
    return cn.Corpus.from_frame({"text": list(texts)}, **options)


def stretches(corpus, sentences=False):
    words = [corpus.words[word] if word >= 0 else None for word in corpus.ids]
    return [words[start:stop] for start, stop in pairwise(corpus.boundaries(sentences))]


def words_of(text, **options):
    return stretches(corpus_of(text, **options))[0]
