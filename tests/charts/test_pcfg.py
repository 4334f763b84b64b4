from collections import Counter
from math import lgamma, log

import numpy as np
import pytest

from spacy_gi.charts import pcfg
from spacy_gi.charts.layout import Layout
from spacy_gi.charts.pcfg import Grammar, Sentences
from spacy_gi.charts.pcfg_trees import NO_TREE, best_trees, count_nodes, count_rules, sample_trees

from ..brute_force import binary_trees, embedding_depth, labelled_trees

# (symbols, those that head phrases, those that emit words)
UNDIVIDED, MORE_TAGS, MORE_PHRASES = (2, 2, 2), (5, 1, 4), (5, 4, 1)


def random_case(sizes, lengths, seed=0):
    (symbols, parents, tags), rng = sizes, np.random.default_rng(seed)
    shapes = symbols, (parents, symbols, symbols), (3, tags)
    layout = Layout.of(np.array(lengths))
    terminals = rng.integers(3, size=sum(lengths), dtype=np.int32)
    sentences = Sentences(layout, terminals, rng.lognormal(size=layout.cells[-1]))
    return Grammar(*(rng.random(shape) ** 3 for shape in shapes)), sentences


def sampled(grammar, sentences, depth, size=1):
    uniform = np.random.default_rng(0).random((size, count_nodes(sentences.layout), 2))
    return sample_trees(grammar, sentences, depth, uniform)


def enumerated(grammar, sentences, depth):
    (starts, cells, _), terminals, bias = sentences
    for start, end, cell in zip(starts, starts[1:], cells):
        square = bias[cell : cell + (end - start) ** 2].reshape(end - start, -1)
        yield start, labelled_trees(grammar, terminals[start:end], square, depth)


@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("sizes", [UNDIVIDED, MORE_TAGS, MORE_PHRASES])
def test_against_every_labelled_tree(sizes, depth):
    grammar, sentences = random_case(sizes, [4, 1, 5, 2, *[3] * 9])
    sentences.bias[1] = 0.0
    layout, counts = sentences.layout, [np.zeros(table.shape) for table in grammar]
    by_symbol, log_z, best, tops = np.zeros((layout.cells[-1], sizes[0])), [], [], []
    for start, trees in enumerated(grammar, sentences, depth):
        z = sum(weight for weight, _ in trees.values())
        for nodes, (weight, used) in trees.items():
            first, last, symbol = np.array(nodes).T
            by_symbol[layout.cell(start + first, start + last), symbol] += weight / z
            for table, index in used:
                counts[table][index] += weight / z
        top = max(trees, key=lambda nodes: trees[nodes][0])
        log_z.append(log(z))
        tops.append(log(trees[top][0]))
        best += [[start + first, start + last, symbol] for first, last, symbol in top]

    found = pcfg.expect(grammar, sentences, depth)
    np.testing.assert_allclose(found.log_z, log_z, atol=1e-5)
    for table, expected in zip(found.counts, counts):
        np.testing.assert_allclose(table, expected, rtol=1e-4, atol=1e-9)
    _, spans, categories = pcfg.posteriors(grammar, sentences, depth)
    np.testing.assert_allclose(spans, by_symbol.sum(axis=1), rtol=1e-4)
    phrases = layout.distances() > 0
    np.testing.assert_array_equal(categories[phrases], by_symbol.argmax(axis=1)[phrases])
    log_weights, (nodes,) = best_trees(grammar, sentences, depth)
    np.testing.assert_allclose(log_weights, tops, atol=1e-5)
    assert nodes.tolist() == best


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_bound_gives_weight_to_exactly_the_trees_within_it(depth):
    """Each sentence's bias allows one tree."""
    n, trees = 8, binary_trees(0, 7)
    grammar, sentences = random_case(UNDIVIDED, [n] * len(trees))
    bias = np.zeros((len(trees), n, n))
    for square, tree in zip(bias, trees):
        square[tuple(np.array(tree).T)] = 1.0
    sentences = sentences._replace(bias=bias.ravel())
    within = np.array([embedding_depth(tree) <= depth for tree in trees])
    assert within.any() and not within.all()
    expected = np.where(within, pcfg.expect(grammar, sentences).log_z, -np.inf)
    log_z, counts = pcfg.expect(grammar, sentences, depth)
    np.testing.assert_allclose(log_z, expected, rtol=1e-5)
    assert counts.rules.sum() == pytest.approx((n - 1) * within.sum(), rel=1e-4)
    (nodes,) = sampled(grammar, sentences, depth).nodes
    np.testing.assert_array_equal(nodes[:: 2 * n - 1, 0] != NO_TREE, within)


@pytest.mark.parametrize(
    "sizes, n, depth",
    [(UNDIVIDED, 4, 0), (MORE_TAGS, 3, 0), (MORE_PHRASES, 4, 1), ((1,) * 3, 6, 2)],
)
def test_samples_follow_the_posterior(sizes, n, depth):
    (grammar, sentences), size = random_case(sizes, [n], seed=1), 40_000
    ((_, trees),) = enumerated(grammar, sentences, depth)
    z = sum(weight for weight, _ in trees.values())
    drawn = sampled(grammar, sentences, depth, size)
    seen = Counter(tuple(map(tuple, nodes)) for nodes in drawn.nodes.tolist())
    assert set(seen) <= set(trees) and drawn.log_weights[0] == pytest.approx(log(z), abs=1e-5)
    for nodes, (weight, _) in trees.items():
        expected = size * weight / z
        assert abs(seen[nodes] - expected) < 4 * expected**0.5 + 3


def test_the_rules_of_sampled_trees_average_to_the_expected_counts():
    grammar, sentences = random_case(MORE_TAGS, [3, 1, 6, 2])
    drawn = sampled(grammar, sentences, 2, 2000).nodes
    counted = [count_rules(nodes, sentences.terminals, grammar) for nodes in drawn]
    for tables, expected in zip(zip(*counted), pcfg.expect(grammar, sentences, 2).counts):
        np.testing.assert_allclose(np.mean(tables, axis=0), expected, atol=0.08)


@pytest.mark.parametrize("rule, emission", [(1e-12, 1e-200), (1.0, 1.0)])
def test_500_words_stay_in_range(rule, emission):
    """With equal weights, Z is the number of trees times the weight of one."""
    n = 500
    grammar = Grammar(np.ones(2), np.full((2, 2, 2), rule), np.full((1, 2), emission))
    sentences = Sentences(Layout.of(np.array([n])), np.zeros(n, np.int32), np.ones(n * n))
    log_catalan = lgamma(2 * n - 1) - lgamma(n + 1) - lgamma(n)
    expected = log_catalan + (2 * n - 1) * log(2) + (n - 1) * log(rule) + n * log(emission)
    log_z, counts = pcfg.expect(grammar, sentences)
    assert log_z[0] == pytest.approx(expected, abs=1e-2)
    np.testing.assert_allclose([table.sum() for table in counts], [1, n - 1, n], rtol=1e-3)


def test_a_peaked_grammar_on_a_long_sentence():
    """Against the textbook's inside pass in logarithms."""
    n = 60
    grammar, sentences = random_case((3, 3, 3), [n])
    grammar = Grammar(*((table**8).clip(1e-14) for table in grammar))
    root, rules, emissions = map(np.log, grammar)
    bias, chart = np.log(sentences.bias).reshape(n, n), np.zeros((n, n, 3))
    chart[range(n), range(n)] = emissions[sentences.terminals]
    for width in range(1, n):
        for a, b in zip(range(n), range(width, n)):
            pairs = chart[a, a:b, :, None] + chart[a + 1 : b + 1, b, None, :]
            terms = (rules[:, None] + pairs).reshape(3, -1)
            chart[a, b] = bias[a, b] + np.logaddexp.reduce(terms, axis=1)
    log_z, counts = pcfg.expect(grammar, sentences)
    assert log_z[0] == pytest.approx(np.logaddexp.reduce(root + chart[0, -1]), abs=1e-3)
    assert counts.rules.sum() == pytest.approx(n - 1, rel=1e-4)
