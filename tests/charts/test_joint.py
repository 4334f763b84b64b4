from itertools import product
from math import comb, log

import numpy as np
import pytest
from scipy.special import logsumexp

from spacy_gi.charts import dependency, joint, spans
from spacy_gi.charts.dependency import Grammar
from spacy_gi.charts.layout import Layout

from ..brute_force import binary_trees
from .test_dependency import random_problem, weighted_trees


def derivations(n):
    """Each binary tree, with each choice of the child that supplies a phrase's head."""
    for tree in binary_trees(0, n - 1):
        phrases = [(a, b) for a, b in reversed(tree) if a < b]
        for from_left in product([True, False], repeat=len(phrases)):
            heads, head_of = list(range(n)), {(word, word): word for word in range(n)}
            for (a, b), left in zip(phrases, from_left):
                k = max(d for c, d in tree if c == a and d < b)
                head, dependent = (head_of[a, k], head_of[k + 1, b])[:: 1 if left else -1]
                head_of[a, b], heads[dependent] = head, head
            yield tree, tuple(heads)


@pytest.mark.parametrize("spread", [1.0, 100.0])  # the second is outside the range of a float
def test_against_every_derivation(spread):
    grammar, arcs = random_problem([4, 1, 5, 2, *[3] * 9], seed=0, spread=spread)
    layout, rng = arcs.layout, np.random.default_rng(1)
    size = layout.cells[-1]
    features, weights = rng.integers(0, 6, (size, 2), np.int32), rng.lognormal(size=6)
    phrases = spans.Sentences(layout, features, rng.lognormal(sigma=spread, size=size))
    span_logs = np.log(phrases.bias) + np.log(weights)[features].sum(axis=1)

    log_z, counts, by_span = [], [np.zeros(table.shape) for table in grammar], np.zeros(size)
    by_arc = np.zeros(size)
    for sentence, n in enumerate(np.diff(layout.starts)):
        trees, square = weighted_trees(grammar, arcs, sentence), layout.cells[sentence]
        found = [([square + a * n + b for a, b in tree], heads) for tree, heads in derivations(n)]
        logs = np.array([span_logs[cells].sum() + trees[heads][0] for cells, heads in found])
        log_z.append(logsumexp(logs))
        for (cells, heads), share in zip(found, np.exp(logs - log_z[-1])):
            by_span[cells] += share
            by_arc[square + np.array(heads) * n + np.arange(n)] += share
            for table, index in trees[heads][1]:
                counts[table][index] += share

    result = joint.expect(grammar, weights, joint.Sentences(arcs, phrases), posteriors=True)
    by_feature = np.bincount(features.ravel(), by_span.repeat(2))
    for table, expected in zip(
        [result.log_z, *result.arc_counts, *result[2:]],
        [log_z, *counts, by_feature, by_arc, by_span],
    ):
        np.testing.assert_allclose(table, expected, atol=1e-9)


@pytest.mark.parametrize("n", [1, 2, 7, 30])
def test_equal_weights_count_the_derivations(n):
    layout, symbols, ones = Layout.of(np.array([n])), np.zeros(n, np.int32), np.ones(n * n)
    grammar = Grammar(np.ones(1), np.ones((1, 2, 1, 2)), np.ones((1, 2, 2)))
    sentences = joint.Sentences(
        dependency.Sentences(layout, symbols, symbols, ones),
        spans.Sentences(layout, np.zeros((n * n, 2), np.int32), ones),
    )
    expected = 2 ** (n - 1) * comb(2 * n - 2, n - 1) // n
    assert joint.expect(grammar, np.ones(1), sentences).log_z[0] == pytest.approx(log(expected))
