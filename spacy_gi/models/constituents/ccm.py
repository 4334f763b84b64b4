"""The constituent-context model (Klein and Manning 2002)."""

from dataclasses import dataclass

import numpy as np

from ...charts import spans
from ...charts.kernel import kernel
from ...charts.layout import Layout
from ...charts.spans import Sentences
from ...corpus import Corpus
from ...errors import check_range
from ..base import EMModel, SpanModel, Statistics
from .bias import span_bias
from .yields import number_yields, repeated_yields


@dataclass(eq=False)
class ConstituentContext(SpanModel, EMModel):
    """Every span emits its tags (its yield) and its two neighbours' tags (its context), from one
    pair of tables if it is a constituent and from another if it is not (a distituent).

    punctuation: a span that reaches over punctuation must begin and end at punctuation.
    min_count: yields that are rarer than this in training have no entry of their own.

    A subclass estimates the tables, and keeps their ratios in the parameter "odds".
    """

    punctuation: bool = True
    min_count: int = 2

    def __post_init__(self) -> None:
        check_range(self, 1, min_count=self.min_count)

    @property
    def _symbols(self) -> int:
        """The known tags, the unknown tag, and last the sentence boundary."""
        return len(self.parameters["tags"]) + 2

    @property
    def _yields(self) -> int:
        """Features are the rare yield, the trie's yields, the empty yield, then the contexts."""
        return len(self.parameters["trie"]) + 2

    def initialise(self, corpus: Corpus, seed: int) -> None:
        """Start from the trees that come of splitting each span at a uniformly random point."""
        super().initialise(corpus, seed)
        tags, symbols = self.tag_symbols(corpus), self._symbols
        self.parameters["trie"] = repeated_yields(tags, corpus.starts, symbols, self.min_count)
        layout, features, bias = self.encode(corpus)
        first, last = layout.pairs()
        size = self._yields + symbols**2
        seen = np.bincount(features[first <= last].ravel(), minlength=size)
        padded = np.insert(tags, corpus.starts, symbols - 1)
        seen[self._yields :] += np.bincount(
            padded[:-1] * symbols + padded[1:], minlength=symbols**2
        )
        seen[self._yields - 1] = len(padded) - 1  # empty spans, which are never constituents
        self.parameters["seen"] = seen
        split_uniform = Sentences(layout, features, bias / np.maximum(last - first, 1))
        self.maximise((spans.expect(np.ones(size), split_uniform).counts,))

    def _number_yields(self, tags: np.ndarray, layout: Layout) -> np.ndarray:
        return number_yields(self.parameters["trie"], self._symbols, tags, layout)

    def encode(self, corpus: Corpus) -> Sentences:
        tags, layout, symbols = self.tag_symbols(corpus), Layout.of(corpus.lengths), self._symbols
        features = _describe(self._number_yields(tags, layout), self._yields, symbols, tags, layout)
        return Sentences(layout, features, span_bias(corpus, layout, self.punctuation))

    def expect(self, encoded: Sentences) -> Statistics:
        log_z, counts, _ = spans.expect(self.parameters["odds"], encoded)
        return Statistics(log_z.sum(), (counts,))

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        return spans.expect(
            self.parameters["odds"], self.encode(corpus), posteriors=True
        ).posteriors


@dataclass(eq=False)
class CCM(ConstituentContext):
    """The tables are relative frequencies, in which all rare yields share one entry.

    constituent_smoothing, distituent_smoothing: added to each count in that kind's tables.
    """

    constituent_smoothing: float = 2.0
    distituent_smoothing: float = 20.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, 1e-9, 1e9, constituent_smoothing=self.constituent_smoothing)
        check_range(self, 1e-9, 1e9, distituent_smoothing=self.distituent_smoothing)

    def maximise(self, counts: tuple[np.ndarray, ...]) -> None:
        (constituents,), seen = counts, self.parameters["seen"]
        distituents = (seen - constituents).clip(0)
        tables = np.array(
            [constituents + self.constituent_smoothing, distituents + self.distituent_smoothing]
        )
        for table in np.split(tables, [self._yields], axis=1):
            table /= table.sum(axis=1, keepdims=True)
        self.parameters.update(odds=tables[0] / tables[1], distituent=tables[1])

    def penalty(self) -> float:
        """The log-prior, and the cost of every span as a distituent, which the odds leave out."""
        odds, distituent = np.log(self.parameters["odds"]), np.log(self.parameters["distituent"])
        as_distituents = ((self.parameters["seen"] + self.distituent_smoothing) * distituent).sum()
        return as_distituents + self.constituent_smoothing * (odds + distituent).sum()


@kernel
def _describe(
    yields: np.ndarray, first_context: int, symbols: int, tags: np.ndarray, layout: Layout
) -> np.ndarray:
    """Each span's yield and context [square cells, 2]."""
    starts, cells, _ = layout
    features = np.zeros((cells[-1], 2), np.int32)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for first in range(start, end):
            before = tags[first - 1] if first > start else symbols - 1
            for last in range(first, end):
                after = tags[last + 1] if last + 1 < end else symbols - 1
                cell = cells[sentence] + (first - start) * (end - start) + last - start
                features[cell, 0] = yields[cell]
                features[cell, 1] = first_context + before * symbols + after
    return features
