from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from spacy_gi.charts.decoders import spans_of_greatest_sum
from spacy_gi.charts.layout import Layout
from spacy_gi.charts.spans import Sentences, expect

from ..brute_force import binary_trees

LENGTHS = st.lists(st.integers(1, 6), min_size=1, max_size=20)
SEEDS = st.integers(0, 2**32 - 1)


@given(LENGTHS, SEEDS, st.sampled_from([1.0, 10.0, 150.0]), st.sampled_from([0.0, 0.1]))
def test_expectations_match_enumeration(lengths, seed, spread, forbidden):
    rng = np.random.default_rng(seed)
    layout = Layout.of(np.array(lengths))
    cells = layout.cells[-1]
    weights = np.exp(spread * rng.uniform(-1, 1, 7))
    features = rng.integers(0, 7, (cells, 2), np.int32)
    bias = np.exp(spread * rng.uniform(-1, 1, cells)) * (rng.random(cells) >= forbidden)
    result = expect(weights, Sentences(layout, features, bias), posteriors=True)

    span_weights, posteriors = bias * weights[features].prod(axis=1), np.zeros(cells)
    for s, n in enumerate(lengths):
        trees = [[layout.cells[s] + i * n + j for i, j in tree] for tree in binary_trees(0, n - 1)]
        trees = [tree for tree in trees if span_weights[tree].all()]
        logs = [np.log(span_weights[tree]).sum() for tree in trees]
        log_z = logsumexp(logs) if trees else -np.inf
        for tree, weight in zip(trees, logs):
            posteriors[tree] += np.exp(weight - log_z)
        assert result.log_z[s] == pytest.approx(log_z, rel=1e-9, abs=1e-9)
    np.testing.assert_allclose(result.posteriors, posteriors, atol=1e-9)
    counts = np.bincount(features.ravel(), posteriors.repeat(2), 7)
    np.testing.assert_allclose(result.counts, counts, atol=1e-8)


@given(LENGTHS, SEEDS)
def test_best_tree_matches_enumeration(lengths, seed):
    layout = Layout.of(np.array(lengths))
    scores = np.random.default_rng(seed).normal(size=layout.cells[-1])
    wanted = []
    for s, n in enumerate(lengths):
        square = scores[layout.cells[s] : layout.cells[s + 1]].reshape(n, n)
        trees = binary_trees(0, n - 1)
        best = trees[np.argmax([sum(square[span] for span in tree) for tree in trees])]
        wanted += [[layout.starts[s] + i, layout.starts[s] + j] for i, j in best if i < j]
    assert spans_of_greatest_sum(scores, layout).tolist() == wanted


@pytest.mark.parametrize(("n", "weight"), [(1, 1.0), (150, 1.0), (80, 1e-6), (80, 1e6)])
def test_equal_weights_count_the_trees(n, weight):
    layout = Layout.of(np.array([n]))
    sentences = Sentences(layout, np.zeros((n * n, 2), np.int32), np.full(n * n, weight))
    result = expect(np.ones(1), sentences, posteriors=True)
    catalan = comb(2 * n - 2, n - 1) // n
    assert result.log_z[0] == pytest.approx(log(catalan) + (2 * n - 1) * log(weight))
    assert result.posteriors.sum() == pytest.approx(2 * n - 1)
