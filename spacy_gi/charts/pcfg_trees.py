"""Single labelled trees of a PCFG: the best one, or a sample from the posterior."""

from typing import NamedTuple

import numpy as np

from .kernel import kernel, unsigned
from .lanes import BEST, LANES, SINGLE, Arithmetic
from .layout import SPARE, Layout
from .pcfg import LEAST_WEIGHT, Grammar, prepare
from .pcfg_inside import WORDS_ONLY, Scales, Sentences, Tables, Values, gather, inside, weigh_roots

NO_TREE = -1


class Trees(NamedTuple):
    # [sentences] the log-weight of the best tree, or for samples, of all trees together
    log_weights: np.ndarray
    # [trees per sentence, 2 * words - sentences, 3] (first word, last word, symbol), parents first
    # and left before right; NO_TREE throughout a sentence that has none
    nodes: np.ndarray


def best_trees(grammar: Grammar, sentences: Sentences, depth: int = 0) -> Trees:
    return _trees(BEST, grammar, sentences, depth, np.empty((0, 0, 0)))


def sample_trees(grammar: Grammar, sentences: Sentences, depth: int, uniform: np.ndarray) -> Trees:
    """Draw trees with random numbers from [0, 1), of shape [trees per sentence, nodes, 2]."""
    return _trees(SINGLE, grammar, sentences, depth, uniform)


def count_nodes(layout: Layout) -> int:
    """In one binary tree for each sentence, words included."""
    return 2 * layout.starts[-1] - (len(layout.starts) - 1)


def count_rules(nodes: np.ndarray, terminals: np.ndarray, like: Grammar) -> Grammar:
    """How often one tree per sentence, as `nodes` [nodes, 3], uses each rule."""
    first, last, symbol = nodes[nodes[:, 0] != NO_TREE].T
    parents, words = np.flatnonzero(first < last), np.flatnonzero(first == last)
    lefts = parents + 1
    rights = lefts + 2 * (last[lefts] - first[lefts]) + 1
    roots = np.diff(np.maximum.accumulate(last), prepend=-1) > 0
    tags = symbol[words] - (len(like.root) - like.emissions.shape[1])
    events = (
        (symbol[roots],),
        (symbol[parents], symbol[lefts], symbol[rights]),
        (terminals[first[words]], tags),
    )
    counts = Grammar(*(np.zeros(table.shape) for table in like))
    for table, indices in zip(counts, events):
        np.add.at(table, indices, 1.0)
    return counts


def _trees(
    arithmetic: Arithmetic,
    grammar: Grammar,
    sentences: Sentences,
    depth: int,
    uniform: np.ndarray,
) -> Trees:
    (tables, taken), n = prepare(grammar, depth, sentences), sentences.layout.longest | 1
    found = Trees(taken, np.full((len(uniform) or 1, count_nodes(sentences.layout), 3), NO_TREE))
    rules = np.ascontiguousarray(grammar.rules.clip(LEAST_WEIGHT).transpose(0, 2, 1), np.float32)
    values, scales = Values.empty(tables, n), Scales.empty(tables, n)
    starts = sentences.layout.starts
    for group in sentences.layout.groups:
        length = gather(group, tables, sentences, values.words, scales.bias)
        inside(arithmetic, length, tables, values, scales)
        _descend(group, starts, tables, rules, values, scales, uniform, found)
    return found


@kernel
def _choose(weights: np.ndarray, size: int, uniform: float) -> tuple[int, float]:
    """Draw one of the first `size` weights in proportion, and give their sum. If `uniform` is
    negative, take the greatest and give that."""
    choice, total = 0, 0.0
    if uniform < 0.0:
        for option in range(size):
            if weights[option] > total:
                choice, total = option, weights[option]
        return choice, total
    for option in range(size):
        total += weights[option]
    remaining = uniform * total
    for option in range(size):
        if weights[option] > 0.0:
            choice, remaining = option, remaining - weights[option]
            if remaining < 0.0:
                break
    return choice, total


@kernel
def _descend(
    group: np.ndarray,
    starts: np.ndarray,
    tables: Tables,
    rules: np.ndarray,
    values: Values,
    scales: Scales,
    uniform: np.ndarray,
    found: Trees,
) -> None:
    """Choose each tree from the top: a node's split and left symbol, then its right symbol.

    `rules` is [parent, right, left]. Without `uniform` numbers [trees, nodes, 2], the best wins.
    """
    n, best = starts[group[0] + 1] - starts[group[0]], len(uniform) == 0
    words, cells, scale, top = values.words, values.cells, scales.scale, scales.top
    (parents, symbols, _), tags, nodes = rules.shape, words.shape[1], found.nodes
    first_tag, stride = symbols - tags, max(parents, tags)
    weights, states = np.empty(n * stride + len(tables.root)), np.empty(2 * n, np.int64)
    by_left = np.empty(stride, np.float32)

    def children(state: int, first: int, last: int, lane: int) -> tuple[int, np.ndarray]:
        """The first symbol that a span can have, and the span's numbers."""
        if first == last:
            return first_tag, words[first, :, lane]
        return 0, cells[state, first, last, :, lane]

    for lane in range(LANES):
        sentence = group[lane]
        if sentence == SPARE:
            continue
        start, root = starts[sentence], 2 * starts[sentence] - sentence
        for tree in range(len(nodes)):
            low, high = weigh_roots(n, lane, tables.root, values, weights)
            # The last node is a word, which has no use for its own random numbers.
            draw = -1.0 if best else uniform[tree, root + 2 * n - 2, 0]
            symbol, z = _choose(weights[low:], high - low, draw)
            if tree == 0:
                found.log_weights[sentence] += np.log(z) + np.log(2.0) * scale[0, 0, n - 1, lane]
            if z == 0.0:
                break
            _place(nodes, tree, root, start, start + n - 1, symbol + (first_tag if n == 1 else 0))
            states[0] = 0
            for node in range(2 * n - 1):
                at, state = root + node, states[node]
                first, last = nodes[tree, at, 0] - start, nodes[tree, at, 1] - start
                if first == last:
                    continue
                parent = nodes[tree, at, 2]
                left, right = tables.states[state, 0], tables.states[state, 1]
                splits = 1 if left == WORDS_ONLY else last - first
                for k in range(first, first + splits):
                    low, lefts = children(left, first, k, lane)
                    high, rights = children(right, k + 1, last, lane)
                    by_left[:] = 0.0
                    for c in range(len(rights)):
                        for b in range(unsigned(len(lefts))):
                            term = rules[parent, high + c, unsigned(low) + b] * rights[c]
                            by_left[b] = max(by_left[b], term) if best else by_left[b] + term
                    size = scale[right, k + 1, last, lane] - top[state, first, last, lane]
                    share = np.exp2(size + (scale[left, first, k, lane] if k > first else 0.0))
                    for b in range(stride):
                        weight = share * lefts[b] * by_left[b] if b < len(lefts) else 0.0
                        weights[(k - first) * stride + b] = weight
                choice, _ = _choose(
                    weights, splits * stride, -1.0 if best else uniform[tree, at, 0]
                )
                k = first + choice // stride
                b = choice % stride + (first_tag if k == first else 0)
                high, rights = children(right, k + 1, last, lane)
                for c in range(len(rights)):
                    weights[c] = rules[parent, high + c, b] * rights[c]
                c, _ = _choose(weights, len(rights), -1.0 if best else uniform[tree, at, 1])
                after = 2 * (k - first + 1)
                _place(nodes, tree, at + 1, start + first, start + k, b)
                _place(nodes, tree, at + after, start + k + 1, start + last, high + c)
                states[node + 1], states[node + after] = left, right


@kernel
def _place(nodes: np.ndarray, tree: int, at: int, first: int, last: int, symbol: int) -> None:
    nodes[tree, at, 0], nodes[tree, at, 1], nodes[tree, at, 2] = first, last, symbol
