"""The best tree of each sentence. Scores add up, so they are log-weights or posteriors."""

import numpy as np

from .dependency import FIRST, LATER, LEFT, RIGHT, Grammar, Sentences
from .kernel import kernel, unsigned
from .layout import Layout


def best_heads(grammar: Grammar, sentences: Sentences) -> np.ndarray:
    """The tree of greatest weight: each word's head [words]. A root heads itself."""
    layout, heads, dependents, arc_bias, edge_bias = sentences
    with np.errstate(divide="ignore"):
        logs = Grammar(*map(np.log, grammar))
        scored = Sentences(layout, heads, dependents, np.log(arc_bias), np.log(edge_bias))
    return _eisner(logs, scored, layout.longest)


def heads_of_greatest_sum(scores: np.ndarray, layout: Layout) -> np.ndarray:
    """Like `best_heads`, for a square array of scores [head, dependent] and no grammar."""
    symbols = np.zeros(layout.starts[-1], np.int32)
    neutral = Grammar(np.zeros(1), np.zeros((1, 2, 1, 2)), np.zeros((1, 2, 2)))
    return _eisner(neutral, Sentences(layout, symbols, symbols, scores), layout.longest)


@kernel
def _eisner(grammar: Grammar, sentences: Sentences, longest: int) -> np.ndarray:
    """The chart of `dependency`, with max and plus in place of plus and times."""
    (starts, cells, _), heads, dependents, arc_bias, edge_bias = sentences
    root, attach, stop = grammar
    shape = (2, longest, longest)  # [side, head, width]
    opened, closed, arc = np.empty(shape), np.empty(shape), np.empty(shape)
    arc_split, last_arc = np.empty(shape, np.int64), np.empty(shape, np.int64)
    best = np.empty(starts[-1], np.int64)

    for sentence in range(len(starts) - 1):
        start, square = starts[sentence], cells[sentence]
        n = starts[sentence + 1] - start
        for h in range(n):
            for side in range(2):
                closed[side, h, 0] = stop[heads[start + h], side, FIRST]
        for width in range(1, n):
            for side in range(2):
                step, inner = 2 * side - 1, 1 - side
                for left in range(n - width):
                    h = left + inner * width
                    a = h + step * width
                    head, dependent = heads[start + h], dependents[start + a]
                    top, split = attach[head, side, dependent, FIRST], 0
                    top += closed[inner, a, width - 1]
                    later = attach[head, side, dependent, LATER]
                    for k in range(1, width):
                        rest = closed[inner, a, unsigned(width - 1 - k)]
                        score = later + opened[side, h, unsigned(k)] + rest
                        split = k if score > top else split
                        top = score if score > top else top
                    arc[side, h, width] = top + arc_bias[square + h * n + a]
                    arc_split[side, h, width] = split

                    top, split = -np.inf, 1
                    for k in range(1, width + 1):
                        rest = closed[side, unsigned(h + step * k), unsigned(width - k)]
                        score = arc[side, h, unsigned(k)] + rest
                        split = k if score > top else split
                        top = score if score > top else top
                    opened[side, h, width], last_arc[side, h, width] = top, split
                    edge = edge_bias[square + h * n + a] if len(edge_bias) else 0.0
                    closed[side, h, width] = top + stop[head, side, LATER] + edge

        top, r = -np.inf, 0
        for h in range(n):
            score = root[dependents[start + h]] + arc_bias[square + h * n + h]
            score += closed[LEFT, h, h] + closed[RIGHT, h, n - 1 - h]
            if score > top:
                top, r = score, h
        best[start + r] = start + r
        sides = [(LEFT, r, r), (RIGHT, r, n - 1 - r)]
        while sides:
            side, h, width = sides.pop()
            if width:
                distance = last_arc[side, h, width]
                a, split = h + (2 * side - 1) * distance, arc_split[side, h, distance]
                best[start + a] = start + h
                sides.append((side, a, width - distance))
                sides.append((1 - side, a, distance - 1 - split))
                sides.append((side, h, split))
    return best


def spans_of_greatest_sum(scores: np.ndarray, layout: Layout) -> np.ndarray:
    """The best binary tree for a square array of scores [first, last].

    Returns its spans of two or more words as rows (first word, last word), parents first.
    """
    return _cky(scores, layout.starts, layout.cells, layout.longest)


@kernel
def _cky(scores: np.ndarray, starts: np.ndarray, cells: np.ndarray, longest: int) -> np.ndarray:
    inside, best_split = np.zeros((longest, longest)), np.empty((longest, longest), np.int64)
    spans = np.empty((starts[-1] - (len(starts) - 1), 2), np.int64)
    found = 0
    for sentence in range(len(starts) - 1):
        n = starts[sentence + 1] - starts[sentence]
        for width in range(1, n):
            for first in range(n - width):
                last = first + width
                top, split = -np.inf, first
                for k in range(first, last):
                    score = inside[first, unsigned(k)] + inside[unsigned(k + 1), last]
                    split = k if score > top else split
                    top = score if score > top else top
                inside[first, last] = top + scores[cells[sentence] + first * n + last]
                best_split[first, last] = split
        nodes = [(0, n - 1)]
        while nodes:
            first, last = nodes.pop()
            if first < last:
                spans[found, 0], spans[found, 1] = starts[sentence] + first, starts[sentence] + last
                found += 1
                nodes.append((best_split[first, last] + 1, last))
                nodes.append((first, best_split[first, last]))
    return spans
