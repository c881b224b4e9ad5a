"""Each kernel against a plain NumPy statement of its update."""

import numpy as np
import pytest
from scipy.special import expit, log_expit

from connote.runtime.lanes import LINE, aligned_zeros, padded
from connote.train.glove_kernel import BIAS, BIAS_SQUARES, fit_counts
from connote.train.word2vec_kernels import BATCH, GOLDEN, SHARED, train_pairs, train_windows

WORDS, RATE, DRAW = 9, 0.05, 4_000_000_000  # so few words that rows often coincide
SHAPES = [(1, 5), (7, 1), (16, 3), (100, 5), (300, 12)]


def weights(random, dim, spread=1.0):
    matrix = aligned_zeros(WORDS, padded(dim))
    matrix[:, :dim] = random.normal(0, spread / dim**0.25, (WORDS, dim))
    return matrix


def noise_batches(noise):
    step = 0
    while True:
        yield [noise[(DRAW + (step + i) * GOLDEN) % 2**32 * len(noise) >> 32] for i in range(BATCH)]
        step += BATCH


def gradients(contexts, centres, negatives, outputs, done, negative):
    """The loss, and the step of each context's score with each output word."""
    loss, steps = 0.0, np.zeros((len(centres), WORDS))
    for pair, (context, centre) in enumerate(zip(contexts, centres, strict=True)):
        labelled = [(word, -1) for word in negatives[: negative - done] if word != centre]
        for word, sign in labelled + [(centre, 1)] * (done == 0):
            margin = sign * np.clip(context @ outputs[word], -30, 30)
            loss -= log_expit(margin)
            steps[pair, word] += RATE * sign * expit(-margin)
    return loss, steps


def plain_skipgram(inputs, outputs, pairs, noise, negative):
    total, batches = 0.0, noise_batches(noise)
    for first in range(0, len(pairs), 2 * SHARED):
        groups = [pairs[first + skip : first + skip + SHARED].T for skip in (0, SHARED)]
        for done in range(0, negative, BATCH):
            scored = [
                gradients(inputs[contexts], centres, next(batches), outputs, done, negative)
                for contexts, centres in groups
            ]
            for (contexts, _), (loss, steps) in zip(groups, scored, strict=True):
                moves = steps @ outputs
                outputs += steps.T @ inputs[contexts]
                np.add.at(inputs, contexts, moves)
                total += loss
    return total


def plain_cbow(inputs, outputs, windows, noise, negative):
    examples = []
    for at in sorted(range(len(windows)), key=lambda at: at % -(-len(windows) // SHARED)):
        centre, back, on = windows[at]
        around = np.delete(windows[at - back : at + on + 1, 0], back)
        if (around >= 0).any():
            examples.append((centre, around[around >= 0]))
    total, batches = 0.0, noise_batches(noise)
    for first in range(0, len(examples), SHARED):
        centres, contexts = zip(*examples[first : first + SHARED], strict=True)
        means, moves = np.array([inputs[words].mean(0) for words in contexts]), 0
        for done in range(0, negative, BATCH):
            loss, steps = gradients(means, centres, next(batches), outputs, done, negative)
            moves, total = moves + steps @ outputs, total + loss
            outputs += steps.T @ means
        for words, move in zip(contexts, moves, strict=True):
            np.add.at(inputs, words, move)
    return total, len(examples)


def assert_close(ours, plain):
    for mine, theirs in zip(ours, plain, strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=2e-4, atol=5e-5)


@pytest.mark.parametrize("spread", [1, 8])
@pytest.mark.parametrize("n_pairs", [1, 4, 12, 41])
@pytest.mark.parametrize(("dim", "negative"), SHAPES)
def test_skipgram(dim, negative, n_pairs, spread):
    random = np.random.default_rng(n_pairs)
    ours = [weights(random, dim, spread), weights(random, dim)]
    plain = [matrix.astype(float) for matrix in ours]
    pairs = random.integers(WORDS, size=(n_pairs, 2), dtype=np.int32)
    noise = random.integers(WORDS, size=50, dtype=np.int32)

    loss = train_pairs(*ours, pairs, noise, negative, RATE, DRAW)

    assert loss == pytest.approx(plain_skipgram(*plain, pairs, noise, negative), 1e-4, 1e-4)
    assert_close(ours, plain)


@pytest.mark.parametrize("length", [2, 9, 40, 41])
@pytest.mark.parametrize(("dim", "negative"), SHAPES)
def test_cbow(dim, negative, length):
    random = np.random.default_rng(length)
    ours = [weights(random, dim), weights(random, dim)]
    plain = [matrix.astype(float) for matrix in ours]
    words, at = random.integers(-1, WORDS, size=length), np.arange(length)
    reach = random.integers(length < 9, 5, size=length) * (words >= 0)
    columns = [words, np.minimum(reach, at), np.minimum(reach, at[::-1])]
    windows = np.column_stack(columns).astype(np.int32)
    noise = random.integers(WORDS, size=50, dtype=np.int32)
    means, steps = (aligned_zeros(SHARED, padded(dim)) for _ in range(2))
    scratch = (means, steps, np.zeros((SHARED, 2), np.int32))

    result = train_windows(*ours, windows, noise, negative, RATE, DRAW, scratch)

    assert result == pytest.approx(plain_cbow(*plain, windows, noise, negative), 1e-4)
    assert_close(ours, plain)


@pytest.mark.parametrize("dim", [1, 16, 100, 300])
def test_glove(dim):
    random, width, x_max, power = np.random.default_rng(dim), padded(dim), 10.0, 0.75
    ours = [aligned_zeros(WORDS, 2 * width + LINE) for _ in range(2)]
    for matrix in ours:
        matrix[:, :width], matrix[:, BIAS] = weights(random, dim), random.normal(size=WORDS)
        matrix[:, width : 2 * width] = random.uniform(1, 3, (WORDS, width))
        matrix[:, BIAS_SQUARES] = random.uniform(1, 3, WORDS)
    plain = [matrix.astype(float) for matrix in ours]
    cells = random.integers(WORDS, size=(60, 2), dtype=np.uint32)
    counts = random.lognormal(1, 2, 60).astype(np.float32)

    loss = fit_counts(*ours, cells, counts, x_max, power, RATE)

    expected = 0.0
    for (i, j), count in zip(cells, counts, strict=True):
        word, context = plain[0][i], plain[1][j]
        error = word[:dim] @ context[:dim] + word[BIAS] + context[BIAS] - np.log(count)
        weighted = min(count / x_max, 1) ** power * error
        expected += weighted * error / 2
        for row, other in ((word, context[:dim].copy()), (context, word[:dim].copy())):
            step = RATE * weighted * other
            row[:dim] -= step / np.sqrt(row[width : width + dim])
            row[width : width + dim] += step**2
            row[BIAS] -= weighted / np.sqrt(row[BIAS_SQUARES])
            row[BIAS_SQUARES] += weighted**2
    assert loss == pytest.approx(expected, 1e-4)
    assert_close(ours, plain)
