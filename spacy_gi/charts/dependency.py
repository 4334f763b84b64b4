"""Inside-outside over projective dependency trees with valence and a single root.

This is the split-head chart (Eisner and Satta 1999). Each side of a head is built on its own, and
is indexed [side, head, width], the width being the number of words that the side covers:

    opened  the side so far; the head may still take dependents there
    closed  the side after the head has stopped
    arc     the side up to a new dependent `width` words away, with that dependent's inner side
"""

from typing import NamedTuple

import numpy as np

from .kernel import kernel, unsigned
from .lanes import LANES, REAL, Arithmetic, empty_lanes, in_lanes, logarithm, zeros
from .layout import SAFE_RANGE, SPARE, Layout, run_in_range

LEFT, RIGHT = 0, 1  # the side of its head on which a dependent lies
FIRST, LATER = 0, 1  # valence: does the head have no dependent on that side yet, or some?
NOTHING = np.empty(0)


class Grammar(NamedTuple):
    """Weights of a tree's decisions, or their expected counts."""

    root: np.ndarray  # [dependent symbol]
    attach: np.ndarray  # [head symbol, side, dependent symbol, valence], with the choice to go on
    stop: np.ndarray  # [head symbol, side, valence]; as a weight, at most 1


class Sentences(NamedTuple):
    """What the chart knows of each word. Priors and constraints come in as biases."""

    layout: Layout
    heads: np.ndarray  # [words] int32: the word's symbol as a head
    dependents: np.ndarray  # [words] int32: its symbol as a dependent
    arc_bias: np.ndarray  # square [head, dependent] factors; the diagonal is for the root
    edge_bias: np.ndarray = NOTHING  # square [head, last word of a non-empty side] factors, <= 1


class Expectation(NamedTuple):
    log_z: np.ndarray  # [sentences] log of the summed weight of all trees
    counts: Grammar  # summed over sentences
    posteriors: np.ndarray  # square [head, dependent], the root on the diagonal; if asked for


class Decisions(NamedTuple):
    """A number for each decision in one group of sentences."""

    root: np.ndarray  # [word, LANES]
    attach: np.ndarray  # [head, dependent, valence, LANES]
    stop: np.ndarray  # [head, side, valence, LANES]


class _Chart(NamedTuple):
    opened: np.ndarray  # each [side, head, width, LANES]
    closed: np.ndarray
    arc: np.ndarray


class _Work(NamedTuple):
    weights: Decisions
    edges: np.ndarray  # [head, outermost word, LANES]
    counts: Decisions
    inside: _Chart
    outside: _Chart  # d log Z / d inside
    between: np.ndarray  # [side, head, width, LANES] the sum under an arc that is not the first
    totals: np.ndarray  # [2, LANES] Z of the rescaled weights, and the true log Z


def expect(grammar: Grammar, sentences: Sentences, *, posteriors: bool = False) -> Expectation:
    """Sum over each sentence's trees. One without any tree has log Z = -inf and counts nothing."""
    n = sentences.layout.longest | 1  # an odd row length spreads a column over the cache
    roots, arcs, stops = empty_lanes(2, n), empty_lanes(2, n, n, 2), empty_lanes(2, n, 2, 2)
    charts, edges = empty_lanes(7, 2, n, n), empty_lanes(n, n)
    edges.fill(1.0)
    weights, decisions = map(Decisions, roots, arcs, stops)
    inside, outside = _Chart(*charts[:3]), _Chart(*charts[3:6])
    work = _Work(weights, edges, decisions, inside, outside, charts[6], empty_lanes(2))
    counts = Grammar(*(np.zeros(table.shape) for table in grammar))
    square = np.zeros(len(sentences.arc_bias)) if posteriors else NOTHING

    def chart(arithmetic: Arithmetic, groups: np.ndarray, log_z: np.ndarray) -> None:
        _expect(arithmetic, groups, grammar, sentences, work, log_z, counts, square)

    return Expectation(run_in_range(sentences.layout, chart), counts, square)


@kernel
def _expect(
    arithmetic: Arithmetic,
    groups: np.ndarray,
    grammar: Grammar,
    sentences: Sentences,
    work: _Work,
    log_z: np.ndarray,
    counts: Grammar,
    posteriors: np.ndarray,
) -> None:
    starts, totals = sentences.layout.starts, work.totals
    for group in groups:
        n = starts[group[0] + 1] - starts[group[0]]
        gather(n, group, grammar, sentences, work.weights, work.edges)
        _inside(arithmetic, n, work)
        _outside(arithmetic, n, work)
        for lane in range(LANES):
            in_range = arithmetic.zero < 0.0 or totals[0, lane] > 1.0 / SAFE_RANGE
            if group[lane] != SPARE and in_range and np.isfinite(totals[1, lane]):
                log_z[group[lane]] = totals[1, lane]
        scatter(n, group, log_z, sentences, work.counts, counts, posteriors)


@kernel
def gather(
    n: int,
    group: np.ndarray,
    grammar: Grammar,
    sentences: Sentences,
    weights: Decisions,
    edges: np.ndarray,
) -> None:
    """Look up the weight of every decision."""
    (starts, cells, _), heads, dependents, arc_bias, edge_bias = sentences
    root, attach, stop = grammar
    for h in range(n):
        for lane in range(LANES):
            sentence = group[0] if group[lane] == SPARE else group[lane]
            start, row = starts[sentence], cells[sentence] + h * n
            head = unsigned(heads[start + h])
            for a in range(n):
                side = RIGHT if a > h else LEFT
                dependent = unsigned(dependents[unsigned(start + a)])
                bias = arc_bias[unsigned(row + a)]
                weights.attach[h, a, FIRST, lane] = attach[head, side, dependent, FIRST] * bias
                weights.attach[h, a, LATER, lane] = attach[head, side, dependent, LATER] * bias
            weights.root[h, lane] = root[dependents[start + h]] * arc_bias[row + h]
            for side in range(2):
                weights.stop[h, side, FIRST, lane] = stop[head, side, FIRST]
                weights.stop[h, side, LATER, lane] = stop[head, side, LATER]
            if len(edge_bias):
                for last in range(n):
                    edges[h, last, lane] = edge_bias[unsigned(row + last)]


@kernel
def _inside(arithmetic: Arithmetic, n: int, work: _Work) -> None:
    root, attach = in_lanes(work.weights.root, REAL), in_lanes(work.weights.attach, REAL)
    stop, edges = in_lanes(work.weights.stop, REAL), in_lanes(work.edges, REAL)
    opened = in_lanes(work.inside.opened, arithmetic)
    closed = in_lanes(work.inside.closed, arithmetic)
    arc, between = in_lanes(work.inside.arc, arithmetic), in_lanes(work.between, arithmetic)

    # A word takes one head, so dividing its choices by their sum changes no posterior. It keeps
    # every inside value at or below 1, and most sentences within the range of a float.
    log_scale = zeros(REAL)
    for a in range(n):
        choices = root[a]
        for h in range(n):
            if h != a:
                choices += attach[h, a, FIRST] + attach[h, a, LATER]
        log_scale += logarithm(choices)
        scale = 1.0 / choices
        root[a] *= scale
        for h in range(n):
            attach[h, a, FIRST] *= scale
            attach[h, a, LATER] *= scale

    for h in range(n):
        for side in range(2):
            closed[side, h, 0] = stop[h, side, FIRST]
    for width in range(1, n):
        for side in range(2):
            step, inner = 2 * side - 1, 1 - side
            for left in range(n - width):
                h = left + inner * width
                a = h + step * width
                later = zeros(arithmetic)
                for k in range(1, width):
                    later += opened[side, h, k] * closed[inner, a, width - 1 - k]
                between[side, h, width] = later
                first = closed[inner, a, width - 1]
                arc[side, h, width] = attach[h, a, FIRST] * first + attach[h, a, LATER] * later

                total = zeros(arithmetic)
                for k in range(1, width + 1):
                    total += arc[side, h, k] * closed[side, h + step * k, width - k]
                opened[side, h, width] = total
                closed[side, h, width] = total * stop[h, side, LATER] * edges[h, a]

    z = zeros(arithmetic)
    for h in range(n):
        z += root[h] * closed[LEFT, h, h] * closed[RIGHT, h, n - 1 - h]
    totals = in_lanes(work.totals, REAL)
    totals[0] = z
    totals[1] = logarithm(z) + log_scale


@kernel
def _outside(arithmetic: Arithmetic, n: int, work: _Work) -> None:
    """Run `_inside` backwards. A decision's expected count is its weight times d log Z / d it."""
    root, attach = in_lanes(work.weights.root, REAL), in_lanes(work.weights.attach, REAL)
    stop, edges = in_lanes(work.weights.stop, REAL), in_lanes(work.edges, REAL)
    opened = in_lanes(work.inside.opened, arithmetic)
    closed = in_lanes(work.inside.closed, arithmetic)
    arc, between = in_lanes(work.inside.arc, arithmetic), in_lanes(work.between, arithmetic)
    d_opened = in_lanes(work.outside.opened, arithmetic)
    d_closed = in_lanes(work.outside.closed, arithmetic)
    d_arc = in_lanes(work.outside.arc, arithmetic)
    root_count, attach_count = in_lanes(work.counts.root, REAL), in_lanes(work.counts.attach, REAL)
    stop_count = in_lanes(work.counts.stop, REAL)

    z = zeros(arithmetic)
    for h in range(n):
        z += root[h] * closed[LEFT, h, h] * closed[RIGHT, h, n - 1 - h]
        for side in range(2):
            stop_count[h, side, LATER] = 0.0
            for width in range((h if side == LEFT else n - 1 - h) + 1):
                d_opened[side, h, width] = zeros(arithmetic)
                d_closed[side, h, width] = zeros(arithmetic)
                d_arc[side, h, width] = zeros(arithmetic)
    for h in range(n):
        d_closed[LEFT, h, h] = root[h] * closed[RIGHT, h, n - 1 - h] / z
        d_closed[RIGHT, h, n - 1 - h] = root[h] * closed[LEFT, h, h] / z
        root_count[h] = d_closed[LEFT, h, h] * closed[LEFT, h, h]
        attach_count[h, h, FIRST] = 0.0
        attach_count[h, h, LATER] = 0.0

    for width in range(n - 1, 0, -1):
        for side in range(2):
            step, inner = 2 * side - 1, 1 - side
            for left in range(n - width):
                h = left + inner * width
                a = h + step * width
                d_stopped = d_closed[side, h, width]
                stop_count[h, side, LATER] += d_stopped * closed[side, h, width]
                d_total = d_opened[side, h, width] + d_stopped * stop[h, side, LATER] * edges[h, a]
                for k in range(1, width + 1):
                    d_arc[side, h, k] += d_total * closed[side, h + step * k, width - k]
                    d_closed[side, h + step * k, width - k] += d_total * arc[side, h, k]

                d_first = d_arc[side, h, width] * attach[h, a, FIRST]
                d_later = d_arc[side, h, width] * attach[h, a, LATER]
                attach_count[h, a, FIRST] = d_first * closed[inner, a, width - 1]
                attach_count[h, a, LATER] = d_later * between[side, h, width]
                d_closed[inner, a, width - 1] += d_first
                for k in range(1, width):
                    d_opened[side, h, k] += d_later * closed[inner, a, width - 1 - k]
                    d_closed[inner, a, width - 1 - k] += d_later * opened[side, h, k]

    for h in range(n):
        for side in range(2):
            stop_count[h, side, FIRST] = d_closed[side, h, 0] * closed[side, h, 0]


@kernel
def scatter(
    n: int,
    group: np.ndarray,
    log_z: np.ndarray,
    sentences: Sentences,
    expected: Decisions,
    counts: Grammar,
    posteriors: np.ndarray,
) -> None:
    """Add each decision's expected count to the symbols that made it."""
    (starts, cells, _), heads, dependents, _, _ = sentences
    root, attach, stop = counts
    for h in range(n):
        for lane in range(LANES):
            sentence = group[lane]
            if sentence == SPARE or log_z[sentence] == -np.inf:
                continue
            start, row = starts[sentence], cells[sentence] + h * n
            head = unsigned(heads[start + h])
            for a in range(n):
                side = RIGHT if a > h else LEFT
                dependent = unsigned(dependents[unsigned(start + a)])
                attach[head, side, dependent, FIRST] += expected.attach[h, a, FIRST, lane]
                attach[head, side, dependent, LATER] += expected.attach[h, a, LATER, lane]
            root[dependents[start + h]] += expected.root[h, lane]
            for side in range(2):
                stop[head, side, FIRST] += expected.stop[h, side, FIRST, lane]
                stop[head, side, LATER] += expected.stop[h, side, LATER, lane]
            if len(posteriors):
                for a in range(n):
                    posteriors[unsigned(row + a)] = (
                        expected.attach[h, a, FIRST, lane] + expected.attach[h, a, LATER, lane]
                    )
                posteriors[row + h] = expected.root[h, lane]
