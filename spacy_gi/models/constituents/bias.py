"""What punctuation and the user's brackets say about spans, as factors on their weights."""

import numpy as np

from ...charts import spans
from ...charts.kernel import kernel
from ...charts.layout import Layout
from ...corpus import Corpus
from ..constraints import barred_spans

SPLITS_A_STRETCH = 1e-4  # not zero, since a given bracket may require it


def span_bias(corpus: Corpus, layout: Layout, punctuation: bool, barred: float = 0.0) -> np.ndarray:
    """A square array [first, last], in which a span that crosses a given bracket has `barred`.

    With `punctuation`, a span that reaches over punctuation must begin and end at punctuation.
    """
    bias = np.ones(layout.cells[-1])
    if punctuation:
        _penalise(bias, corpus.opens, corpus.closes, layout.starts, layout.cells)
    bias[barred_spans(corpus, layout)] = barred
    return bias


def span_posteriors(weights: np.ndarray, layout: Layout) -> np.ndarray:
    """For a square array of the spans' weights."""
    sentences = spans.Sentences(layout, np.zeros((len(weights), 2), np.int32), weights)
    return spans.expect(np.ones(1), sentences, posteriors=True).posteriors


@kernel
def _penalise(
    bias: np.ndarray, opens: np.ndarray, closes: np.ndarray, starts: np.ndarray, cells: np.ndarray
) -> None:
    for sentence in range(len(starts) - 1):
        start, n = starts[sentence], starts[sentence + 1] - starts[sentence]
        for first in range(n):
            reaches_over = False
            for last in range(first + 1, n):
                reaches_over |= opens[start + last]
                if reaches_over and not (opens[start + first] and closes[start + last]):
                    bias[cells[sentence] + first * n + last] = SPLITS_A_STRETCH
