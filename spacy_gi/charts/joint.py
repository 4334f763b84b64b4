"""Inside-outside over dependency trees whose every attachment builds a weighted span.

A head takes its left and right dependents in any order, so a derivation is a binary tree of spans
with a head for each (Klein and Manning 2004). It weighs what `dependency` gives its heads times
what `spans` gives its spans. Time grows as the fourth power of the length, memory as the third.

The chart is indexed [first, last, head]. For a head within the span, a cell holds the span as far
as that head has built it; for a head outside, the finished span attached to that head.
"""

from typing import NamedTuple

import numpy as np

from . import dependency, spans
from .dependency import FIRST, LATER, LEFT, RIGHT, Decisions, Grammar, gather, scatter
from .kernel import kernel
from .lanes import LANES, REAL, Arithmetic, empty_lanes, in_lanes, logarithm, zeros
from .layout import SAFE_RANGE, SPARE, run_in_range


class Sentences(NamedTuple):
    arcs: dependency.Sentences
    spans: spans.Sentences


class Expectation(NamedTuple):
    log_z: np.ndarray  # [sentences] log of the summed weight of all derivations
    arc_counts: Grammar  # summed over sentences
    span_counts: np.ndarray  # [features]
    arc_posteriors: np.ndarray  # square; both only if asked for
    span_posteriors: np.ndarray


class _Work(NamedTuple):
    weights: Decisions
    counts: Decisions
    edges: np.ndarray  # [head, outermost word, LANES]
    span_weight: np.ndarray  # [first, last, LANES]
    span_posterior: np.ndarray
    inside: np.ndarray  # [first, last, head, LANES]
    outside: np.ndarray  # d log Z / d inside
    stops: np.ndarray  # [head, LANES] for one span, the weight of stopping on both sides
    finished: np.ndarray  # [head, LANES] for one span, inside * stops
    d_finished: np.ndarray
    totals: np.ndarray  # [2, LANES] the sum of all inside and outside values, and log Z


def expect(
    grammar: Grammar, span_weights: np.ndarray, sentences: Sentences, *, posteriors: bool = False
) -> Expectation:
    """Sum over each sentence's derivations. One without any has log Z = -inf and counts nothing."""
    layout = sentences.spans.layout
    n = layout.longest | 1  # an odd row length spreads a column over the cache
    decisions = map(Decisions, empty_lanes(2, n), empty_lanes(2, n, n, 2), empty_lanes(2, n, 2, 2))
    squares, cubes, rows = empty_lanes(3, n, n), empty_lanes(2, n, n, n), empty_lanes(3, n)
    work = _Work._make([*decisions, *squares, *cubes, *rows, empty_lanes(2)])
    work.edges.fill(1.0)
    counts = Grammar(*(np.zeros(table.shape) for table in grammar)), np.zeros(len(span_weights))
    by_arc, by_span = np.zeros((2, layout.cells[-1] if posteriors else 0))

    def chart(arithmetic: Arithmetic, groups: np.ndarray, log_z: np.ndarray) -> None:
        found = Expectation(log_z, *counts, by_arc, by_span)
        _expect(arithmetic, groups, grammar, span_weights, sentences, work, found)

    return Expectation(run_in_range(layout, chart), *counts, by_arc, by_span)


@kernel
def _expect(
    arithmetic: Arithmetic,
    groups: np.ndarray,
    grammar: Grammar,
    span_weights: np.ndarray,
    sentences: Sentences,
    work: _Work,
    found: Expectation,
) -> None:
    log_z, arc_counts, span_counts, by_arc, by_span = found
    starts, totals = sentences.spans.layout.starts, work.totals
    for group in groups:
        n = starts[group[0] + 1] - starts[group[0]]
        gather(n, group, grammar, sentences.arcs, work.weights, work.edges)
        spans.gather(n, group, span_weights, sentences.spans, work.span_weight)
        _inside(arithmetic, n, work)
        _outside(arithmetic, n, work)
        for lane in range(LANES):
            in_range = arithmetic.zero < 0.0 or totals[0, lane] < SAFE_RANGE
            if group[lane] != SPARE and in_range and np.isfinite(totals[1, lane]):
                log_z[group[lane]] = totals[1, lane]
        scatter(n, group, log_z, sentences.arcs, work.counts, arc_counts, by_arc)
        spans.scatter(n, group, log_z, sentences.spans, work.span_posterior, span_counts, by_span)


@kernel
def _finish(arithmetic: Arithmetic, first: int, last: int, work: _Work) -> None:
    """Fill `work.stops` and `work.finished` for one span."""
    stop, edges = in_lanes(work.weights.stop, REAL), in_lanes(work.edges, REAL)
    stops, finished = in_lanes(work.stops, REAL), in_lanes(work.finished, arithmetic)
    inside = in_lanes(work.inside, arithmetic)
    for a in range(first, last + 1):
        left = stop[a, LEFT, FIRST] if a == first else stop[a, LEFT, LATER] * edges[a, first]
        right = stop[a, RIGHT, FIRST] if a == last else stop[a, RIGHT, LATER] * edges[a, last]
        stops[a] = left * right
        finished[a] = inside[first, last, a] * stops[a]


@kernel
def _inside(arithmetic: Arithmetic, n: int, work: _Work) -> None:
    attach, weight = in_lanes(work.weights.attach, REAL), in_lanes(work.span_weight, REAL)
    inside, finished = in_lanes(work.inside, arithmetic), in_lanes(work.finished, arithmetic)
    outside = in_lanes(work.outside, arithmetic)
    for width in range(n):
        for first in range(n - width):
            last = first + width
            inside[first, last, first] = weight[first, last]
            for h in range(first, last + 1 if width else first):
                splits = zeros(arithmetic)
                for k in range(first, last):
                    splits += inside[first, k, h] * inside[k + 1, last, h]
                inside[first, last, h] = weight[first, last] * splits
            _finish(arithmetic, first, last, work)
            for h in range(n):
                outside[first, last, h] = zeros(arithmetic)
                if h < first or h > last:
                    valence = FIRST if h == first - 1 or h == last + 1 else LATER
                    attached = zeros(arithmetic)
                    for a in range(first, last + 1):
                        attached += attach[h, a, valence] * finished[a]
                    inside[first, last, h] = attached


@kernel
def _outside(arithmetic: Arithmetic, n: int, work: _Work) -> None:
    """Run `_inside` backwards. A decision's expected count is its weight times d log Z / d it."""
    root, attach = in_lanes(work.weights.root, REAL), in_lanes(work.weights.attach, REAL)
    weight, posterior = in_lanes(work.span_weight, REAL), in_lanes(work.span_posterior, REAL)
    inside, outside = in_lanes(work.inside, arithmetic), in_lanes(work.outside, arithmetic)
    stops, finished = in_lanes(work.stops, REAL), in_lanes(work.finished, arithmetic)
    d_finished = in_lanes(work.d_finished, arithmetic)
    root_count, attach_count = in_lanes(work.counts.root, REAL), in_lanes(work.counts.attach, REAL)
    stop_count = in_lanes(work.counts.stop, REAL)

    work.counts.attach[:n] = 0.0
    work.counts.stop[:n] = 0.0
    z = magnitude = zeros(arithmetic)
    for h in range(n):
        z += root[h] * finished[h]
    for h in range(n):
        root_count[h] = root[h] * finished[h] / z

    for width in range(n - 1, -1, -1):
        for first in range(n - width):
            last = first + width
            _finish(arithmetic, first, last, work)
            for a in range(first, last + 1):
                d_finished[a] = root[a] / z if width == n - 1 else zeros(arithmetic)
            for h in range(n):
                if h < first or h > last:
                    valence = FIRST if h == first - 1 or h == last + 1 else LATER
                    for a in range(first, last + 1):
                        d_attached = outside[first, last, h] * attach[h, a, valence]
                        d_finished[a] += d_attached
                        attach_count[h, a, valence] += d_attached * finished[a]
            built = zeros(arithmetic)
            for h in range(first, last + 1):
                stopped = d_finished[h] * finished[h]
                stop_count[h, LEFT, FIRST if h == first else LATER] += stopped
                stop_count[h, RIGHT, FIRST if h == last else LATER] += stopped
                d_inside = outside[first, last, h] + d_finished[h] * stops[h]
                built += d_inside * inside[first, last, h]
                magnitude += d_inside + inside[first, last, h]
                d_splits = d_inside * weight[first, last]
                for k in range(first, last):
                    outside[first, k, h] += d_splits * inside[k + 1, last, h]
                    outside[k + 1, last, h] += d_splits * inside[first, k, h]
            posterior[first, last] = built

    totals = in_lanes(work.totals, REAL)
    totals[0] = magnitude
    totals[1] = logarithm(z)
