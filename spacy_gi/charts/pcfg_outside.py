"""The PCFG's outside pass: the steps of `pcfg_inside` backwards, with the scales held fixed.

`d` holds the derivative of log Z by each of the `values`. An expected count is a weight times the
derivative by it.
"""

import numpy as np

from .kernel import kernel
from .lanes import SINGLE, in_lanes
from .pcfg_inside import (
    WORDS_ONLY,
    Rules,
    Scales,
    Tables,
    Values,
    line_up_children,
    share_splits,
    spans_in_state,
)
from .products import matrix, product, transposed


@kernel
def clear(n: int, d: Values) -> None:
    d.words[:n] = 0.0
    d.word_left[:n] = 0.0
    d.word_right[:n] = 0.0
    cells = in_lanes(d.cells, SINGLE)
    for state in range(len(d.cells)):
        for first in range(n):
            for last in range(first + 1, n):
                for symbol in range(d.cells.shape[3]):
                    cells[state, first, last, symbol] = 0.0


@kernel
def outside(
    n: int,
    tables: Tables,
    values: Values,
    scales: Scales,
    d: Values,
    d_rules: Rules,
    counting: bool,
) -> None:
    """Fill `d.cells` from its root cell. If `counting`, fill `d.words` and add to `d_rules`."""
    rules, states = tables.rules, tables.states
    tags, symbols, _ = rules.word_right.shape
    pairs, gain = in_lanes(values.pairs, SINGLE), in_lanes(scales.gain, SINGLE)
    lefts = matrix(in_lanes(values.left, SINGLE), ())
    rights = matrix(in_lanes(values.right, SINGLE), ())
    d_cells, d_sums = in_lanes(d.cells, SINGLE), in_lanes(d.sums, SINGLE)
    d_pairs, share = in_lanes(d.pairs, SINGLE), in_lanes(scales.share, SINGLE)
    d_lefts, d_rights = matrix(in_lanes(d.left, SINGLE), ()), matrix(in_lanes(d.right, SINGLE), ())
    d_parents, d_children = transposed(matrix(d_sums, ())), transposed(matrix(d_pairs, ()))
    by_children = transposed(matrix(rules.phrases, ()))
    d_phrases = matrix(in_lanes(d_rules.phrases, SINGLE), ())

    for width in range(n - 1, 0, -1):
        for state in range(len(states)):
            left, right = states[state, 0], states[state, 1]
            begin, spans = spans_in_state(len(states), state, n, width)
            share_splits(scales, states, state, width, begin, spans)
            for span in range(spans):
                first, last = begin + span, begin + span + width
                for a in range(symbols):
                    d_sums[span, a] = gain[state, first, last] * d_cells[state, first, last, a]
            _to_words(values, d, scales.share, left, right, width, begin, spans, counting)
            splits = width - 2
            if left == WORDS_ONLY or splits <= 0:
                continue

            product(SINGLE, d_children, by_children, d_parents, (symbols**2, symbols, spans), False)
            for span in range(spans):
                first, last = begin + span, begin + span + width
                line_up_children(values, scales.share, left, right, span, first, last)
                d_pair, shape = matrix(d_pairs, (span,)), (splits, symbols, symbols)
                product(SINGLE, d_lefts, rights, transposed(d_pair), shape, False)
                product(SINGLE, d_rights, lefts, d_pair, shape, False)
                for split in range(splits):
                    k = first + 1 + split
                    for child in range(symbols):
                        d_cells[left, first, k, child] += share[span, k] * d_lefts[split, child]
                        d_cells[right, k + 1, last, child] += d_rights[split, child]
                if counting:  # to have kept every span's pairs would take too much memory
                    shape = symbols, splits, symbols
                    product(SINGLE, matrix(pairs, (span,)), transposed(lefts), rights, shape, False)
            if counting:
                shape = symbols, spans, symbols**2
                product(SINGLE, d_phrases, d_parents, matrix(pairs, ()), shape, True)

    if counting:
        words = transposed(matrix(in_lanes(values.words, SINGLE), ()))
        d_words = transposed(matrix(in_lanes(d.words, SINGLE), ()))
        for table, d_table, d_out in (
            (rules.word_left, d_rules.word_left, d.word_left),
            (rules.word_right, d_rules.word_right, d.word_right),
        ):
            d_by_word, size = matrix(in_lanes(d_out, SINGLE), ()), table[0].size
            d_by_tag = matrix(in_lanes(d_table, SINGLE), ())
            product(SINGLE, d_by_tag, words, d_by_word, (tags, n, size), True)
            shape = tags, size, n
            product(SINGLE, d_words, matrix(table, ()), transposed(d_by_word), shape, True)


@kernel
def _to_words(
    values: Values,
    d: Values,
    shares: np.ndarray,
    left: int,
    right: int,
    width: int,
    begin: int,
    spans: int,
    counting: bool,
) -> None:
    """Pass `d.sums` down through the splits that have a word on one side, or on both."""
    words, d_words = in_lanes(values.words, SINGLE), in_lanes(d.words, SINGLE)
    cells, d_cells = in_lanes(values.cells, SINGLE), in_lanes(d.cells, SINGLE)
    word_left, d_word_left = in_lanes(values.word_left, SINGLE), in_lanes(d.word_left, SINGLE)
    word_right, d_word_right = in_lanes(values.word_right, SINGLE), in_lanes(d.word_right, SINGLE)
    d_sums, share = in_lanes(d.sums, SINGLE), in_lanes(shares, SINGLE)
    tags, symbols = values.words.shape[1], values.sums.shape[1]
    for span in range(spans):
        first, last = begin + span, begin + span + width
        if width == 1:
            for parent in range(symbols if counting else 0):
                d_split = d_sums[span, parent]
                for tag in range(tags):
                    d_word_left[first, parent, symbols + tag] += d_split * words[last, tag]
                    d_words[last, tag] += d_split * word_left[first, parent, symbols + tag]
            continue
        for side in range(1 if left == WORDS_ONLY else 2):
            if side == 0:
                rules, d_rules = matrix(word_left, (first,)), matrix(d_word_left, (first,))
                state, start, end, weight = right, first + 1, last, share[span, first]
            else:
                rules, d_rules = matrix(word_right, (last,)), matrix(d_word_right, (last,))
                state, start, end, weight = left, first, last - 1, share[span, last - 1]
            phrase, d_phrase = matrix(cells, (state, start)), matrix(d_cells, (state, start))
            for parent in range(symbols):
                d_split = weight * d_sums[span, parent]
                for child in range(symbols):
                    d_phrase[end, child] += d_split * rules[parent, child]
                for child in range(symbols if counting else 0):
                    d_rules[parent, child] += d_split * phrase[end, child]
