from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from spacy_gi.charts.decoders import best_heads, heads_of_greatest_sum
from spacy_gi.charts.dependency import Grammar, Sentences, expect
from spacy_gi.charts.layout import Layout

from ..brute_force import dependency_trees, subtree

LENGTHS = st.lists(st.integers(1, 5), min_size=1, max_size=20)
SEEDS = st.integers(0, 2**32 - 1)
# At 150, a sentence's weight is far outside the range of a float.
SPREADS = st.sampled_from([1.0, 10.0, 150.0])


def random_problem(lengths, seed, spread, forbidden=0.0):
    rng = np.random.default_rng(seed)
    layout = Layout.of(np.array(lengths))

    def weights(*shape, high=1.0):
        return np.exp(spread * rng.uniform(-1, high, shape))

    grammar = Grammar(weights(4), weights(3, 2, 4, 2), weights(3, 2, 2, high=0))
    heads, dependents = (rng.integers(0, k, sum(lengths), np.int32) for k in (3, 4))
    cells = layout.cells[-1]
    arc_bias = weights(cells) * (rng.random(cells) >= forbidden)
    return grammar, Sentences(layout, heads, dependents, arc_bias, weights(cells, high=0))


def decisions(tree, heads, dependents):
    """The generative story of a tree, as (table, index) pairs."""
    for h, head in enumerate(heads):
        if tree[h] == h:
            yield 0, dependents[h]
        for side, words in enumerate([range(h - 1, -1, -1), range(h + 1, len(tree))]):
            valence = 0
            for a in words:
                if tree[a] == h:
                    yield 1, (head, side, dependents[a], valence)
                    valence = 1
            yield 2, (head, side, valence)


def weighted_trees(grammar, sentences, s):
    """For each tree of sentence `s`: its log-weight and its decisions."""
    words = slice(*sentences.layout.starts[s : s + 2])
    square = slice(*sentences.layout.cells[s : s + 2])
    n = words.stop - words.start
    arcs, edges = (b[square].reshape(n, n) for b in (sentences.arc_bias, sentences.edge_bias))
    trees = {}
    for tree in dependency_trees(n):
        story = list(decisions(tree, sentences.heads[words], sentences.dependents[words]))
        factors = [grammar[table][index] for table, index in story]
        factors += [arcs[h, a] for a, h in enumerate(tree)]
        for h in range(n):
            below = subtree(tree, h)
            factors += [edges[h, edge] for edge in (below[0], below[-1]) if edge != h]
        if all(factors):
            trees[tree] = (np.log(factors).sum(), story)
    return trees


@given(LENGTHS, SEEDS, SPREADS, st.sampled_from([0.0, 0.4]))
def test_expectations_match_enumeration(lengths, seed, spread, forbidden):
    grammar, sentences = random_problem(lengths, seed, spread, forbidden)
    result = expect(grammar, sentences, posteriors=True)
    counts = [np.zeros_like(table) for table in grammar]
    for s, n in enumerate(lengths):
        trees = weighted_trees(grammar, sentences, s)
        log_z = logsumexp([weight for weight, _ in trees.values()]) if trees else -np.inf
        posteriors = np.zeros((n, n))
        for tree, (weight, story) in trees.items():
            posteriors[tree, range(n)] += np.exp(weight - log_z)
            for table, index in story:
                counts[table][index] += np.exp(weight - log_z)
        assert result.log_z[s] == pytest.approx(log_z, rel=1e-9, abs=1e-9)
        found = result.posteriors[slice(*sentences.layout.cells[s : s + 2])]
        np.testing.assert_allclose(found, posteriors.ravel(), atol=1e-9)
    for found, wanted in zip(result.counts, counts):
        np.testing.assert_allclose(found, wanted, atol=1e-8)


@given(LENGTHS, SEEDS, SPREADS)
def test_best_tree_matches_enumeration(lengths, seed, spread):
    grammar, sentences = random_problem(lengths, seed, spread)
    best = np.split(best_heads(grammar, sentences), sentences.layout.starts[1:-1])
    for s, tree in enumerate(best):
        trees = weighted_trees(grammar, sentences, s)
        weight, _ = trees[tuple(tree - sentences.layout.starts[s])]
        assert weight == pytest.approx(max(weight for weight, _ in trees.values()))


@given(st.integers(1, 6), SEEDS)
def test_greatest_sum_matches_enumeration(n, seed):
    scores = np.random.default_rng(seed).normal(size=(n, n))
    wanted = max(dependency_trees(n), key=lambda tree: scores[tree, range(n)].sum())
    assert tuple(heads_of_greatest_sum(scores.ravel(), Layout.of(np.array([n])))) == wanted


@pytest.mark.parametrize(("n", "stop"), [(1, 1.0), (5, 1.0), (120, 1.0), (60, 1e-9)])
def test_equal_weights_count_the_trees(n, stop):
    grammar = Grammar(np.ones(1), np.ones((1, 2, 1, 2)), np.full((1, 2, 2), stop))
    symbols = np.zeros(n, np.int32)
    sentences = Sentences(Layout.of(np.array([n])), symbols, symbols, np.ones(n * n))
    result = expect(grammar, sentences, posteriors=True)
    assert result.log_z[0] == pytest.approx(log(comb(3 * n - 2, n - 1) // n) + 2 * n * log(stop))
    np.testing.assert_allclose(result.posteriors.reshape(n, n).sum(axis=0), 1.0)
