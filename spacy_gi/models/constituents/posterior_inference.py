"""Posterior inference on constituents (Jin et al. 2018): one tree out of many sampled ones.

Labels play no part, so the samples may come from runs whose categories have nothing in common.
"""

import numpy as np

from ...charts.kernel import kernel
from ...charts.layout import Layout

FLAT_WIDTHS = 3, 4  # in words; wider phrases are always split


def tally(samples: np.ndarray, layout: Layout) -> np.ndarray:
    """[square cells, trees] is the span in the tree? `samples` is [trees, nodes, (first, last)]."""
    has_span = np.zeros((layout.cells[-1], len(samples)), bool)
    for tree, nodes in enumerate(samples):
        has_span[layout.cell(nodes[:, 0], nodes[:, 1]), tree] = True
    return has_span


@kernel
def infer_spans(
    has_span: np.ndarray, layout: Layout, flatten: float, noise: np.ndarray
) -> np.ndarray:
    """From the top, split each span where most trees have both parts. Returns [spans, 2].

    A span of one of `FLAT_WIDTHS` stays flat if its best split's share of these votes leads the
    next by less than `flatten`. `noise`, a square array below 1, settles ties.
    """
    starts, cells, _ = layout
    spans, found = np.empty((starts[-1], 2), np.int64), 0
    for sentence in range(len(starts) - 1):
        start, n, square = (
            starts[sentence],
            starts[sentence + 1] - starts[sentence],
            cells[sentence],
        )
        nodes = [(0, n - 1)]
        while nodes:
            first, last = nodes.pop()
            if first == last:
                continue
            spans[found, 0], spans[found, 1] = start + first, start + last
            found += 1
            split, top, second, total = first, -1.0, -1.0, 0
            for k in range(first, last):
                left, right, votes = square + first * n + k, square + (k + 1) * n + last, 0
                for tree in range(has_span.shape[1]):
                    votes += has_span[left, tree] & has_span[right, tree]
                score, total = votes + noise[left], total + votes
                split = k if score > top else split
                top, second = max(top, score), max(second, min(top, score))
            if last - first + 1 in FLAT_WIDTHS and int(top) - int(second) < flatten * total:
                continue
            nodes.append((split + 1, last))
            nodes.append((first, split))
    return spans[:found]
