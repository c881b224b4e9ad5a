"""Each kernel against a plain NumPy statement of its update."""

import numpy as np
import pytest
from scipy.special import expit, log_expit

from connote.runtime.lanes import LINE, aligned_zeros, padded
from connote.train.glove_kernel import BIAS, BIAS_SQUARES, fit_counts
from connote.train.word2vec_kernels import GOLDEN, RUN, merge_changes, train_pairs, train_windows
from connote.train.word2vec_update import BATCH, LARGEST_SCORE, SHARED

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
    """The loss, and the step of each context's score with its centre and with each negative."""
    loss, steps = 0.0, np.zeros((len(centres), 1 + BATCH))
    for pair, (context, centre) in enumerate(zip(contexts, centres, strict=True)):
        drawn = enumerate(negatives[: negative - done], 1)
        labelled = [(slot, word, -1) for slot, word in drawn if word != centre]
        for slot, word, sign in labelled + [(0, centre, 1)] * (done == 0):
            margin = sign * np.clip(context @ outputs[word], -LARGEST_SCORE, LARGEST_SCORE)
            loss -= log_expit(margin)
            steps[pair, slot] = RATE * sign * expit(-margin)
    return loss, steps


def turns(examples):
    """The groups that share negatives: one example from each of `SHARED` parts."""
    part = -(-len(examples) // SHARED)
    return [examples[turn::part] for turn in range(part)]


def plain_skipgram(inputs, outputs, pairs, noise, negative):
    total, batches = 0.0, noise_batches(noise)
    for group in turns(pairs):
        contexts, centres = group.T
        for done in range(0, negative, BATCH):
            negatives = next(batches)
            loss, steps = gradients(inputs[contexts], centres, negatives, outputs, done, negative)
            plain_step(inputs, contexts, inputs, outputs, centres, negatives, steps)
            total += loss
    return total


def plain_step(inputs, contexts, changed, outputs, centres, negatives, steps):
    """The negatives move first. Then each pair does, against the negatives as they were."""
    before = []
    for negative, move in zip(negatives, steps[:, 1:].T @ inputs[contexts], strict=True):
        before.append(outputs[negative].copy())
        outputs[negative] += move
    for context, centre, own in zip(contexts, centres, steps, strict=True):
        move = own[0] * outputs[centre] + own[1:] @ before
        outputs[centre] += own[0] * inputs[context]
        changed[context] += move


def plain_cbow(inputs, outputs, windows, run, noise, negative):
    examples = []
    for at, (centre, back, on) in enumerate(windows):
        around = np.delete(windows[at - back : at + on + 1, 0], back)
        if (around >= 0).any():
            examples.append((centre, around[around >= 0]))
    total, batches, groups = 0.0, noise_batches(noise), turns(examples)
    for first in range(0, len(groups), run):
        seen = inputs.copy()
        for group in groups[first : first + run]:
            centres, contexts = zip(*group, strict=True)
            means = np.array([seen[words].mean(0) for words in contexts])
            moves, rows = np.zeros_like(means), np.arange(len(means))
            for done in range(0, negative, BATCH):
                negatives = next(batches)
                loss, steps = gradients(means, centres, negatives, outputs, done, negative)
                plain_step(means, rows, moves, outputs, centres, negatives, steps)
                total += loss
            for words, move in zip(contexts, moves, strict=True):
                np.add.at(inputs, words, move)
    return total, len(examples)


def assert_close(ours, plain):
    for mine, theirs in zip(ours, plain, strict=True):
        np.testing.assert_allclose(mine, theirs, rtol=2e-4, atol=5e-5)


@pytest.mark.parametrize("spread", [1, 8])
@pytest.mark.parametrize("n_pairs", [1, 4, 9, 16, 41])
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


@pytest.mark.parametrize("run", [1, RUN])
@pytest.mark.parametrize("length", [2, 9, 41, 200])
@pytest.mark.parametrize(("dim", "negative"), SHAPES)
def test_cbow(dim, negative, length, run):
    random = np.random.default_rng(length)
    ours = [weights(random, dim), weights(random, dim)]
    plain = [matrix.astype(float) for matrix in ours]
    words, at = random.integers(-1, WORDS, size=length), np.arange(length)
    reach = random.integers(length < 9, 5, size=length) * (words >= 0)
    columns = [words, np.minimum(reach, at), np.minimum(reach, at[::-1])]
    windows = np.column_stack(columns).astype(np.int32)
    noise = random.integers(WORDS, size=50, dtype=np.int32)

    result = train_windows(*ours, windows, run, noise, negative, RATE, DRAW)

    assert result == pytest.approx(plain_cbow(*plain, windows, run, noise, negative), 1e-4)
    assert_close(ours, plain)


def test_merging_adds_the_weighted_changes_of_the_first_rows():
    random = np.random.default_rng(0)
    base, first, second = ours = [weights(random, 20) for _ in range(3)]
    shares, plain = np.float32([0.5, 0.75, 1]), [matrix.copy() for matrix in ours]
    for matrix in plain:
        matrix[:3] = base[:3] + shares[:, None] * (first + second - 2 * base)[:3]

    merge_changes(*ours, shares)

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
