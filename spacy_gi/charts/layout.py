"""Where sentences lie in flat arrays, and how they are dealt into SIMD lanes.

Anything that has a value per pair of words (arc weights, span posteriors) is a *square array*:
the n x n matrices of all sentences, row by row, end to end. Outside the kernels, words are
numbered from the start of the first sentence.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .kernel import kernel
from .lanes import LANES, LOG, REAL, Arithmetic

SPARE = -1  # a lane without a sentence of its own: it repeats lane 0, and its results are dropped
SAFE_RANGE = 1e250  # numbers further from 1 than this may have lost terms to over- or underflow


class Layout(NamedTuple):
    starts: np.ndarray  # [sentences + 1] offsets into arrays that have a value per word
    cells: np.ndarray  # [sentences + 1] offsets into square arrays
    groups: np.ndarray  # [groups, LANES] sentences of one length, shortest first

    @classmethod
    def of(cls, lengths: np.ndarray) -> "Layout":
        """The layout of sentences with these lengths, each at least 1."""
        starts, cells = np.zeros((2, len(lengths) + 1), np.int64)
        lengths.cumsum(out=starts[1:])
        (lengths * lengths).cumsum(out=cells[1:])
        return cls(starts, cells, _deal(starts, lengths.argsort(kind="stable")))

    @property
    def longest(self) -> int:
        if not len(self.groups):
            return 0
        sentence = self.groups[-1, 0]
        return int(self.starts[sentence + 1] - self.starts[sentence])

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """For each cell of a square array, the words of its row and of its column."""
        return _pairs(self.starts, self.cells)

    def distances(self) -> np.ndarray:
        """A square array of how far apart the two words are."""
        rows, columns = self.pairs()
        return np.abs(rows - columns)

    def cell(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The inverse of `pairs`. Each row and its column are words of one sentence."""
        sentence = self.starts.searchsorted(rows, side="right") - 1
        start, end = self.starts[sentence], self.starts[sentence + 1]
        return self.cells[sentence] + (rows - start) * (end - start) + columns - start


@kernel
def _pairs(starts: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.empty(cells[-1], np.int64), np.empty(cells[-1], np.int64)
    cell = 0
    for sentence in range(len(starts) - 1):
        for row in range(starts[sentence], starts[sentence + 1]):
            for column in range(starts[sentence], starts[sentence + 1]):
                rows[cell], columns[cell] = row, column
                cell += 1
    return rows, columns


@kernel
def _deal(starts: np.ndarray, by_length: np.ndarray) -> np.ndarray:
    groups = np.full((len(by_length), LANES), SPARE, np.int64)
    group, lane, length = -1, LANES, 0
    for sentence in by_length:
        n = starts[sentence + 1] - starts[sentence]
        if lane == LANES or n != length:
            group, lane, length = group + 1, 0, n
        groups[group, lane] = sentence
        lane += 1
    return groups[: group + 1]


def run_in_range(
    layout: Layout, chart: Callable[[Arithmetic, np.ndarray, np.ndarray], None]
) -> np.ndarray:
    """Run `chart(arithmetic, groups, log_z)` over every sentence, and return log Z [sentences].

    The chart skips a sentence whose numbers leave the safe range. Those are redone in logarithms,
    and keep a log Z of minus infinity only if they have no tree at all.
    """
    log_z = np.full(len(layout.starts) - 1, -np.inf)
    chart(REAL, layout.groups, log_z)
    if len(log_z) and log_z.min() == -np.inf:
        skipped = np.flatnonzero(log_z == -np.inf)
        by_length = skipped[np.diff(layout.starts)[skipped].argsort(kind="stable")]
        chart(LOG, _deal(layout.starts, by_length), log_z)
    return log_z
