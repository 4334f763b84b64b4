"""The PCFG chart and its inside pass. `pcfg` says what is computed; this file, how.

A cell holds float32 numbers near 1, one for each symbol, and a scale: the true inside weights are
the numbers times 2 ** scale. No length of sentence can therefore leave the range.

Where both children are phrases, their pairs of symbols are summed over the split points first, and
the rules are applied once per span. Where a child is a word, the rules have been summed over that
word's symbols beforehand, which leaves one small matrix per word.

Under a depth bound the chart has a layer for each *state*: a side (is the node a left or a right
child?) and a depth. Without a bound there is one state, which is its own left and right child.
"""

from typing import NamedTuple

import numpy as np

from .kernel import kernel
from .lanes import (
    LANES,
    SINGLE,
    Arithmetic,
    empty_lanes,
    exponent,
    greater,
    in_lanes,
    power_of_two,
    zeros,
)
from .layout import SPARE, Layout
from .products import matrix, product, transposed

WORDS_ONLY = -1  # the state of a left child that lies below the depth bound


class Sentences(NamedTuple):
    layout: Layout
    terminals: np.ndarray  # [words] int32
    bias: np.ndarray  # square [first, last] factors on phrases: 0, or from 1e-15 to 1e15


class Rules(NamedTuple):
    """The binary rules by what their children are, or a gradient with a last axis of lanes."""

    phrases: np.ndarray  # [parent, left phrase, right phrase]
    word_left: np.ndarray  # [left word, parent, right phrase and then right word]
    word_right: np.ndarray  # [right word, parent, left phrase]


class Tables(NamedTuple):
    """A grammar as the kernels read it, in float32."""

    root: np.ndarray  # [phrase symbols and then word symbols]
    rules: Rules
    emissions: np.ndarray  # [terminal, word symbol], each row scaled so that its greatest is 1
    states: np.ndarray  # [state, 2] the states of the left and the right child; the root's is 0


class Values(NamedTuple):
    """What the inside pass works out, or the derivative of log Z by it. Lanes come last."""

    words: np.ndarray  # [word, word symbol]
    word_left: np.ndarray  # [word, parent, right phrase and then right word]
    word_right: np.ndarray  # [word, parent, left phrase]
    cells: np.ndarray  # [state, first, last, symbol]
    # For the spans of one width and state, counted from the first of them:
    sums: np.ndarray  # [span, parent] before the bias and the rescaling
    pairs: np.ndarray  # [span, left symbol, right symbol]
    # For the splits of one span into two phrases:
    left: np.ndarray  # [split, symbol], times the split's share
    right: np.ndarray  # [split, symbol]

    @classmethod
    def empty(cls, tables: Tables, n: int) -> "Values":
        tags, symbols, _ = tables.rules.word_right.shape
        by_word = [(tags,), (symbols, symbols + tags), (symbols, symbols)]
        by_span = [(symbols,), (symbols, symbols), (symbols,), (symbols,)]
        shapes = [
            *((n, *shape) for shape in by_word),
            (len(tables.states), n, n, symbols),
            *((n, *shape) for shape in by_span),
        ]
        return cls(*(empty_lanes(*shape, dtype=np.float32) for shape in shapes))


class Scales(NamedTuple):
    """Lanes come last."""

    bias: np.ndarray  # [first, last]
    scale: np.ndarray  # [state, first, last]; minus infinity if the cell has no tree
    gain: np.ndarray  # [state, first, last] the cell over its sums: the bias and the rescaling
    top: np.ndarray  # [state, first, last] the scale of the sums: that of the greatest split
    share: np.ndarray  # [span, k] 2 ** (scale of the split after word k - top), for one width

    @classmethod
    def empty(cls, tables: Tables, n: int) -> "Scales":
        bias, share = empty_lanes(2, n, n, dtype=np.float32)
        scale, gain, top = empty_lanes(3, len(tables.states), n, n, dtype=np.float32)
        return cls(bias, scale, gain, top, share)


@kernel
def gather(
    group: np.ndarray, tables: Tables, sentences: Sentences, words: np.ndarray, bias: np.ndarray
) -> int:
    """Look up the emissions and biases of a group of sentences. Returns their length."""
    (starts, cells, _), terminals, biases = sentences
    emissions, n = tables.emissions, starts[group[0] + 1] - starts[group[0]]
    for lane in range(LANES):
        sentence = group[0] if group[lane] == SPARE else group[lane]
        for first in range(n):
            terminal = terminals[starts[sentence] + first]
            for tag in range(emissions.shape[1]):
                words[first, tag, lane] = emissions[terminal, tag]
            for last in range(first, n):
                bias[first, last, lane] = biases[cells[sentence] + first * n + last]
    return n


@kernel
def spans_in_state(states: int, state: int, n: int, width: int) -> tuple[int, int]:
    """Where the first span with last - first = width begins, and how many there are.

    Under a bound, the root's state is that of exactly the phrases that begin the sentence.
    """
    if states == 1:
        return 0, n - width
    return (0, 1) if state == 0 else (1, n - width - 1)


@kernel
def share_splits(
    scales: Scales, children: np.ndarray, state: int, width: int, begin: int, spans: int
) -> None:
    """Bring the splits of each span to one scale."""
    scale, top = in_lanes(scales.scale, SINGLE), in_lanes(scales.top, SINGLE)
    share, left, right = in_lanes(scales.share, SINGLE), children[state, 0], children[state, 1]
    for span in range(spans):
        first, last = begin + span, begin + span + width
        end = first + 1 if left == WORDS_ONLY else last
        greatest = share[span, first] = scale[right, first + 1, last]
        for k in range(first + 1, end):
            share[span, k] = scale[left, first, k] + scale[right, k + 1, last]
            greatest = greater(greatest, share[span, k])
        for k in range(first, end):
            share[span, k] = power_of_two(share[span, k] - greatest)
        top[state, first, last] = greatest


@kernel
def line_up_children(
    values: Values, shares: np.ndarray, left: int, right: int, span: int, first: int, last: int
) -> None:
    """Copy out the children of each split of a span into two phrases."""
    cells, share = in_lanes(values.cells, SINGLE), in_lanes(shares, SINGLE)
    lefts, rights = in_lanes(values.left, SINGLE), in_lanes(values.right, SINGLE)
    for k in range(first + 1, last - 1):
        weight = share[span, k]
        for symbol in range(values.left.shape[1]):
            lefts[k - first - 1, symbol] = weight * cells[left, first, k, symbol]
            rights[k - first - 1, symbol] = cells[right, k + 1, last, symbol]


@kernel
def inside(arithmetic: Arithmetic, n: int, tables: Tables, values: Values, scales: Scales) -> None:
    """Fill the chart from `values.words` and `scales.bias`."""
    rules, states = tables.rules, tables.states
    tags, symbols, _ = rules.word_right.shape
    words = transposed(matrix(in_lanes(values.words, arithmetic), ()))
    for table, out in (rules.word_left, values.word_left), (rules.word_right, values.word_right):
        by_word = transposed(matrix(in_lanes(out, arithmetic), ()))
        shape = table[0].size, tags, n
        product(arithmetic, by_word, transposed(matrix(table, ())), words, shape, False)

    scale = in_lanes(scales.scale, SINGLE)
    for state in range(len(states)):
        for word in range(n):
            scale[state, word, word] = 0.0
    sums, pairs = in_lanes(values.sums, arithmetic), in_lanes(values.pairs, arithmetic)
    lefts = transposed(matrix(in_lanes(values.left, arithmetic), ()))
    rights = matrix(in_lanes(values.right, arithmetic), ())
    for width in range(1, n):
        for state in range(len(states)):
            left, right = states[state, 0], states[state, 1]
            begin, spans = spans_in_state(len(states), state, n, width)
            share_splits(scales, states, state, width, begin, spans)
            splits = 0 if left == WORDS_ONLY else max(width - 2, 0)
            for span in range(spans if splits else 0):
                first = begin + span
                line_up_children(values, scales.share, left, right, span, first, first + width)
                shape = symbols, splits, symbols
                product(arithmetic, matrix(pairs, (span,)), lefts, rights, shape, False)
            parents, children = transposed(matrix(sums, ())), transposed(matrix(pairs, ()))
            shape = symbols, symbols * symbols if splits else 0, spans
            product(arithmetic, parents, matrix(rules.phrases, ()), children, shape, False)
            _add_words(arithmetic, values, scales.share, left, right, width, begin, spans)
            _rescale(values, scales, state, width, begin, spans)


@kernel
def _add_words(
    arithmetic: Arithmetic,
    values: Values,
    shares: np.ndarray,
    left: int,
    right: int,
    width: int,
    begin: int,
    spans: int,
) -> None:
    """Add the splits that have a word on one side, or on both."""
    words, cells = in_lanes(values.words, arithmetic), in_lanes(values.cells, arithmetic)
    word_left = in_lanes(values.word_left, arithmetic)
    word_right = in_lanes(values.word_right, arithmetic)
    sums, share = in_lanes(values.sums, arithmetic), in_lanes(shares, arithmetic)
    tags, symbols = values.words.shape[1], values.sums.shape[1]
    for span in range(spans):
        first, last = begin + span, begin + span + width
        for parent in range(symbols):
            before = after = zeros(arithmetic)
            if width == 1:
                for tag in range(tags):
                    before += word_left[first, parent, symbols + tag] * words[last, tag]
            else:
                for child in range(symbols):
                    before += word_left[first, parent, child] * cells[right, first + 1, last, child]
            sums[span, parent] += share[span, first] * before
            if width > 1 and left != WORDS_ONLY:
                for child in range(symbols):
                    after += word_right[last, parent, child] * cells[left, first, last - 1, child]
                sums[span, parent] += share[span, last - 1] * after


@kernel
def _rescale(
    values: Values, scales: Scales, state: int, width: int, begin: int, spans: int
) -> None:
    """Turn the sums into cells whose numbers add up to between 1 and 2."""
    sums, cells = in_lanes(values.sums, SINGLE), in_lanes(values.cells, SINGLE)
    bias, scale = in_lanes(scales.bias, SINGLE), in_lanes(scales.scale, SINGLE)
    gain, top = in_lanes(scales.gain, SINGLE), in_lanes(scales.top, SINGLE)
    symbols = values.sums.shape[1]
    for span in range(spans):
        first, last = begin + span, begin + span + width
        total = zeros(SINGLE)
        for parent in range(symbols):
            total += sums[span, parent]
        size = exponent(total * bias[first, last])
        scale[state, first, last] = top[state, first, last] + size
        factor = gain[state, first, last] = bias[first, last] * power_of_two(0.0 - size)
        for parent in range(symbols):
            cells[state, first, last, parent] = factor * sums[span, parent]


@kernel
def weigh_roots(
    n: int, lane: int, root: np.ndarray, values: Values, weights: np.ndarray
) -> tuple[int, int]:
    """Write each root symbol's scaled weight to `weights`. Returns the range of those symbols."""
    symbols = values.sums.shape[1]
    low, high = (symbols, len(root)) if n == 1 else (0, symbols)
    for symbol in range(high - low):
        below = values.words[0, symbol, lane] if n == 1 else values.cells[0, 0, n - 1, symbol, lane]
        weights[low + symbol] = root[low + symbol] * below
    return low, high
