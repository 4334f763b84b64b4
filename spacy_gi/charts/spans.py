"""Inside-outside over binary trees, in which a tree weighs the product of its spans' weights.

Single words and the whole sentence are spans of every tree. Square arrays are indexed
[first word, last word]; the cells below the diagonal are unused.
"""

from typing import NamedTuple

import numpy as np

from .kernel import kernel, unsigned
from .lanes import LANES, REAL, Arithmetic, empty_lanes, in_lanes, logarithm, zeros
from .layout import SAFE_RANGE, SPARE, Layout, run_in_range


class Sentences(NamedTuple):
    """A span weighs its bias times the weights of its two features."""

    layout: Layout
    features: np.ndarray  # [square cells, 2] int32
    bias: np.ndarray  # square: priors and constraints


class Expectation(NamedTuple):
    log_z: np.ndarray  # [sentences] log of the summed weight of all trees
    counts: np.ndarray  # [features] summed over sentences
    posteriors: np.ndarray  # square; if asked for


class _Work(NamedTuple):
    weight: np.ndarray  # each [first, last, LANES]
    inside: np.ndarray
    outside: np.ndarray  # d log Z / d inside
    posterior: np.ndarray
    totals: np.ndarray  # [2, LANES] the sum of all inside and outside values, and log Z


def expect(weights: np.ndarray, sentences: Sentences, *, posteriors: bool = False) -> Expectation:
    """Sum over each sentence's trees. One without any tree has log Z = -inf and counts nothing."""
    n = sentences.layout.longest | 1  # an odd row length spreads a column over the cache
    weight, inside, outside, posterior = empty_lanes(4, n, n)
    work = _Work(weight, inside, outside, posterior, empty_lanes(2))
    counts = np.zeros(len(weights))
    square = np.zeros(len(sentences.bias) if posteriors else 0)

    def chart(arithmetic: Arithmetic, groups: np.ndarray, log_z: np.ndarray) -> None:
        _expect(arithmetic, groups, weights, sentences, work, log_z, counts, square)

    return Expectation(run_in_range(sentences.layout, chart), counts, square)


@kernel
def _expect(
    arithmetic: Arithmetic,
    groups: np.ndarray,
    weights: np.ndarray,
    sentences: Sentences,
    work: _Work,
    log_z: np.ndarray,
    counts: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    starts, totals = sentences.layout.starts, work.totals
    for group in groups:
        n = starts[group[0] + 1] - starts[group[0]]
        gather(n, group, weights, sentences, work.weight)
        _inside_outside(arithmetic, n, work)
        for lane in range(LANES):
            in_range = arithmetic.zero < 0.0 or totals[0, lane] < SAFE_RANGE
            if group[lane] != SPARE and in_range and np.isfinite(totals[1, lane]):
                log_z[group[lane]] = totals[1, lane]
        scatter(n, group, log_z, sentences, work.posterior, counts, posteriors)


@kernel
def gather(
    n: int, group: np.ndarray, weights: np.ndarray, sentences: Sentences, weight: np.ndarray
) -> None:
    """Look up the `weight` [first, last, LANES] of every span."""
    (_, cells, _), features, bias = sentences
    for lane in range(LANES):
        square = cells[group[0] if group[lane] == SPARE else group[lane]]
        for first in range(n):
            for last in range(unsigned(first), unsigned(n)):
                cell = unsigned(square + first * n) + last
                one, other = unsigned(features[cell, 0]), unsigned(features[cell, 1])
                weight[first, last, lane] = bias[cell] * weights[one] * weights[other]


@kernel
def scatter(
    n: int,
    group: np.ndarray,
    log_z: np.ndarray,
    sentences: Sentences,
    posterior: np.ndarray,
    counts: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """Add each span's `posterior` [first, last, LANES] to the counts of its features."""
    (_, cells, _), features, _ = sentences
    for lane in range(LANES):
        if group[lane] == SPARE or log_z[group[lane]] == -np.inf:
            continue
        square = cells[group[lane]]
        for first in range(n):
            for last in range(unsigned(first), unsigned(n)):
                cell = unsigned(square + first * n) + last
                counts[unsigned(features[cell, 0])] += posterior[first, last, lane]
                counts[unsigned(features[cell, 1])] += posterior[first, last, lane]
                if len(posteriors):
                    posteriors[cell] = posterior[first, last, lane]


@kernel
def _inside_outside(arithmetic: Arithmetic, n: int, work: _Work) -> None:
    weight, posterior = in_lanes(work.weight, REAL), in_lanes(work.posterior, REAL)
    inside, outside = in_lanes(work.inside, arithmetic), in_lanes(work.outside, arithmetic)

    for first in range(n):
        inside[first, first] = weight[first, first]
        outside[first, first] = zeros(arithmetic)
    for width in range(1, n):
        for first in range(n - width):
            last = first + width
            splits = zeros(arithmetic)
            for k in range(first, last):
                splits += inside[first, k] * inside[k + 1, last]
            inside[first, last] = weight[first, last] * splits
            outside[first, last] = zeros(arithmetic)

    outside[0, n - 1] = 1.0 / inside[0, n - 1]
    magnitude = zeros(arithmetic)
    for width in range(n - 1, -1, -1):
        for first in range(n - width):
            last = first + width
            posterior[first, last] = outside[first, last] * inside[first, last]
            magnitude += outside[first, last] + inside[first, last]
            d_splits = outside[first, last] * weight[first, last]
            for k in range(first, last):
                outside[first, k] += d_splits * inside[k + 1, last]
                outside[k + 1, last] += d_splits * inside[first, k]

    totals = in_lanes(work.totals, REAL)
    totals[0] = magnitude
    totals[1] = logarithm(inside[0, n - 1])
