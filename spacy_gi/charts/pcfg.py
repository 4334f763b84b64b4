"""Sums over the trees of a PCFG with binary rules: likelihoods, expected counts and posteriors.

Of a grammar's symbols, the first few may head a phrase and the last few may emit a word. Where the
two ranges coincide the symbols are undivided; where they do not meet, words have preterminals.

A bound on `depth` allows only the trees of at most that `embedding depth`: a phrase is one deeper
than its parent if it is the left child of a right child (Jin et al. 2018). Depth 0 is no bound.
"""

from typing import NamedTuple

import numpy as np

from .kernel import kernel
from .lanes import LANES, SINGLE, empty_lanes
from .layout import SPARE
from .pcfg_inside import (
    WORDS_ONLY,
    Rules,
    Scales,
    Sentences,
    Tables,
    Values,
    gather,
    inside,
    weigh_roots,
)
from .pcfg_outside import clear, outside

# Smaller weights are raised to this. Within a cell, no symbol then falls so far behind the others
# that what float32 drops could matter to it.
LEAST_WEIGHT = 1e-15


class Grammar(NamedTuple):
    """Weights of at most 1, or their expected counts."""

    root: np.ndarray  # [symbol]
    rules: np.ndarray  # [parent, left symbol, right symbol]; the parents are the first symbols
    emissions: np.ndarray  # [terminal, tag]; the tags are the last symbols


class Expectation(NamedTuple):
    log_z: np.ndarray  # [sentences] log of the summed weight of all trees
    counts: Grammar  # summed over sentences


class Posteriors(NamedTuple):
    log_z: np.ndarray  # [sentences]
    spans: np.ndarray  # square [first, last]
    categories: np.ndarray  # square int32: each phrase's likeliest symbol


class _Results(NamedTuple):
    """Either the counts and the rules' gradient or the square arrays are empty."""

    log_z: np.ndarray
    root_counts: np.ndarray  # as `Tables.root`
    emission_counts: np.ndarray
    d_rules: Rules
    spans: np.ndarray
    categories: np.ndarray


def prepare(grammar: Grammar, depth: int, sentences: Sentences) -> tuple[Tables, np.ndarray]:
    """The kernels' tables, and what their scaling takes from each sentence's log Z."""
    phrase, word = _ranges(grammar)
    both = np.r_[phrase, word]
    greatest = grammar.emissions.max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    weights = (
        grammar.root[both],
        grammar.rules[:, phrase, phrase],
        grammar.rules[:, word][:, :, both].transpose(1, 0, 2),
        grammar.rules[:, phrase, word].transpose(2, 0, 1),
        grammar.emissions / greatest,
    )
    root, *rules, emissions = (
        np.ascontiguousarray(table.clip(LEAST_WEIGHT), np.float32) for table in weights
    )
    # State 2 * d is a left child at depth d + 1, and state 2 * d + 1 a right child there.
    states = np.array([(state + state % 2, state | 1) for state in range(2 * depth)] or [(0, 0)])
    states[states == len(states)] = WORDS_ONLY
    taken = np.log(greatest[sentences.terminals, 0])
    by_sentence = np.add.reduceat(taken, sentences.layout.starts[:-1])
    return Tables(root, Rules(*rules), emissions, states), by_sentence


def _ranges(grammar: Grammar) -> tuple[slice, slice]:
    """The symbols of phrases, and those of words."""
    symbols = len(grammar.root)
    return slice(0, len(grammar.rules)), slice(symbols - grammar.emissions.shape[1], symbols)


def expect(grammar: Grammar, sentences: Sentences, depth: int = 0) -> Expectation:
    """Sum over each sentence's trees. One without any tree has log Z = -inf and counts nothing."""
    tables, found = _run(grammar, sentences, depth, counting=True)
    phrases, word_left, word_right = (
        table * (gradient @ np.ones(LANES, np.float32))
        for table, gradient in zip(tables.rules, found.d_rules)
    )
    (phrase, word), parents = _ranges(grammar), len(grammar.rules)
    root, rules = np.zeros(grammar.root.shape), np.zeros(grammar.rules.shape)
    root[phrase] += found.root_counts[:parents]
    root[word] += found.root_counts[parents:]
    rules[:, phrase, phrase] += phrases
    rules[:, word, phrase] += word_left[:, :, :parents].transpose(1, 0, 2)
    rules[:, word, word] += word_left[:, :, parents:].transpose(1, 0, 2)
    rules[:, phrase, word] += word_right.transpose(1, 2, 0)
    return Expectation(found.log_z, Grammar(root, rules, found.emission_counts))


def posteriors(grammar: Grammar, sentences: Sentences, depth: int = 0) -> Posteriors:
    """Each span's probability of being a constituent; all zero in a sentence without any tree."""
    _, found = _run(grammar, sentences, depth, counting=False)
    return Posteriors(found.log_z, found.spans, found.categories)


def _run(
    grammar: Grammar, sentences: Sentences, depth: int, counting: bool
) -> tuple[Tables, _Results]:
    tables, taken = prepare(grammar, depth, sentences)
    shapes = (rules.shape if counting else (0, 0, 0) for rules in tables.rules)
    d_rules = Rules(*(empty_lanes(*shape, dtype=np.float32) for shape in shapes))
    for gradient in d_rules:
        gradient.fill(0.0)
    squares = 0 if counting else len(sentences.bias)
    found = _Results(
        taken,
        np.zeros(len(tables.root)),
        np.zeros(tables.emissions.shape if counting else (0, 0)),
        d_rules,
        np.zeros(squares),
        np.zeros(squares, np.int32),
    )
    n = sentences.layout.longest | 1  # an odd row length spreads a column over the cache
    values, d = Values.empty(tables, n), Values.empty(tables, n)
    _sum_over_trees(tables, sentences, values, Scales.empty(tables, n), d, counting, found)
    return tables, found


@kernel
def _sum_over_trees(
    tables: Tables,
    sentences: Sentences,
    values: Values,
    scales: Scales,
    d: Values,
    counting: bool,
    found: _Results,
) -> None:
    starts, cells, groups = sentences.layout
    roots = np.empty(len(tables.root))
    for group in groups:
        n = gather(group, tables, sentences, values.words, scales.bias)
        inside(SINGLE, n, tables, values, scales)
        clear(n, d)
        for lane in range(LANES):
            if group[lane] == SPARE:
                continue
            low, high = weigh_roots(n, lane, tables.root, values, roots)
            z = roots[low:high].sum()
            found.log_z[group[lane]] += np.log(z) + np.log(2.0) * scales.scale[0, 0, n - 1, lane]
            for symbol in range(low, high if z else low):
                found.root_counts[symbol] += roots[symbol] / z
                if n == 1:
                    d.words[0, symbol - low, lane] = tables.root[symbol] / z
                else:
                    d.cells[0, 0, n - 1, symbol, lane] = tables.root[symbol] / z
        outside(n, tables, values, scales, d, found.d_rules, counting)
        for lane in range(LANES):
            sentence = group[lane]
            if sentence == SPARE or found.log_z[sentence] == -np.inf:
                continue
            if not counting:
                _read_spans(n, lane, cells[sentence], values.cells, d.cells, found)
                continue
            for word in range(n):
                terminal = sentences.terminals[starts[sentence] + word]
                for tag in range(values.words.shape[1]):
                    count = values.words[word, tag, lane] * d.words[word, tag, lane]
                    found.emission_counts[terminal, tag] += count


@kernel
def _read_spans(
    n: int, lane: int, square: int, cells: np.ndarray, d_cells: np.ndarray, found: _Results
) -> None:
    """Write one sentence's posteriors, which must add up to its n - 1 phrases and n words."""
    spans, categories, states, phrases = found.spans, found.categories, len(cells), 0.0
    for first in range(n):
        low, high = (0, 1) if states == 1 or first == 0 else (1, states)
        for last in range(first + 1, n):
            total, top, category = 0.0, 0.0, 0
            for symbol in range(cells.shape[3]):
                posterior = 0.0
                for state in range(low, high):
                    cell = state, first, last, symbol, lane
                    posterior += cells[cell] * d_cells[cell]
                total += posterior
                category = symbol if posterior > top else category
                top = max(top, posterior)
            spans[square + first * n + last], categories[square + first * n + last] = (
                total,
                category,
            )
            phrases += total
    for first in range(n):
        spans[square + first * n + first] = 1.0
        for last in range(first + 1, n):
            spans[square + first * n + last] *= (n - 1) / phrases  # takes out float32's drift
