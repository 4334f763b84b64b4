"""Word classes as the states of an HMM, so that a word's class depends on its neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...charts import hmm
from ...charts.hmm import HMM
from ...corpus import Corpus, Layer, numbered
from ...errors import check_range
from ..base import ClassModel, Vectors
from .exchange import ExchangeClasses
from .spelling import PUNCTUATION, describe

# The power of each factor of an emission: symbol, shape, three suffixes, prefix, vector cluster
POWERS = np.array([1.0, 1.0, 0.2, 0.2, 0.2, 0.4, 1.0])
SMOOTHING = np.array([0.01, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1])
BLOCK = 50_000  # words whose posteriors are in memory at once


@dataclass(eq=False)
class FeatureHMM(ClassModel):
    """A state emits a word's symbol, shape, suffixes, prefix and vector cluster, each on its own.

    classes: how many, beside the class of punctuation. Exchange clustering gives the start.
    iterations: of EM. Many make the classes drift from the parts of speech.
    """

    classes: int = 32
    iterations: int = 2

    def __post_init__(self) -> None:
        check_range(self, 1, 1000, classes=self.classes)
        check_range(self, 0, iterations=self.iterations)

    def fit(self, corpus: Corpus, seed: int, vectors: Vectors = None) -> None:
        first = ExchangeClasses(self.classes)
        first.fit(corpus, seed, vectors)
        self.parameters["vocabulary"] = first.parameters["vocabulary"]
        described = describe(self.parameters["vocabulary"], corpus.words.names, vectors)
        kinds = [Layer.of(kind)[corpus.words.values] for kind in zip(*described)]
        self.parameters["features"] = [numbered(kind.commonest(min_count=2)) for kind in kinds]
        features, frequencies = self._features(described), corpus.words.counts().clip(1)

        classes, states = first.predict(corpus, vectors), self.classes + 1
        edges = corpus.starts[:-1], corpus.starts[1:] - 1
        start, end = (np.bincount(classes[at], minlength=states) for at in edges)
        counts = HMM(start, np.zeros((states, states)), end, np.zeros((len(features), states)))
        inner = np.delete(np.arange(len(classes)), edges[1])
        np.add.at(counts.transition, (classes[inner], classes[inner + 1]), 1)
        np.add.at(counts.emission, (corpus.words.values, classes), 1)
        self._maximise(counts, features, frequencies)
        for _ in range(self.iterations):
            counts = HMM(*(np.zeros(table.shape) for table in counts))
            for block in _blocks(self._hmm(features), corpus, counts=True):
                for total, table in zip(counts, block.counts):
                    total += table
            self._maximise(counts, features, frequencies)

    def predict(self, corpus: Corpus, vectors: Vectors = None) -> np.ndarray:
        described = describe(self.parameters["vocabulary"], corpus.words.names, vectors)
        blocks = _blocks(self._hmm(self._features(described)), corpus, counts=False)
        return np.concatenate([block.posteriors.argmax(axis=1) for block in blocks])

    def _features(self, described: list[tuple[str, ...]]) -> np.ndarray:
        """[forms, kinds] rows of each kind's table. Punctuation is -1 in the first column."""
        indices = self.parameters["features"]
        columns = [[index.get(f, 0) for f in kind] for index, kind in zip(indices, zip(*described))]
        features = np.array(columns).T
        features[[row[0] == PUNCTUATION for row in described], 0] = -1
        return features

    def _maximise(self, counts: HMM, features: np.ndarray, frequencies: np.ndarray) -> None:
        """A symbol counts for each token, and the other features once for each form."""
        start, onward = counts.start + 0.1, np.column_stack([counts.transition, counts.end]) + 0.1
        share = counts.emission[:, 1:].sum(axis=0) + 1e-9
        words, tables = features[:, 0] >= 0, []
        for kind, index in enumerate(self.parameters["features"]):
            emitted = counts.emission[words, 1:] / (frequencies[words, None] if kind else 1)
            table = np.tile(SMOOTHING[kind] * share / share.mean(), (len(index) + 1, 1))
            np.add.at(table, features[words, kind], emitted)
            tables.append((POWERS[kind] * np.log(table / table.sum(axis=0))).astype(np.float32))
        onward /= onward.sum(axis=1, keepdims=True)
        self.parameters.update(start=start / start.sum(), onward=onward, log_emissions=tables)

    def _hmm(self, features: np.ndarray) -> HMM:
        tables, onward = self.parameters["log_emissions"], self.parameters["onward"]
        logs: Any = sum(table[rows] for table, rows in zip(tables, features.T))
        is_mark = features[:, :1] < 0
        emission = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=np.float64)
        emission = np.hstack([is_mark, emission * ~is_mark])
        return HMM(self.parameters["start"], onward[:, :-1].copy(), onward[:, -1].copy(), emission)


def _blocks(model: HMM, corpus: Corpus, *, counts: bool) -> Iterator[hmm.Expectation]:
    cuts = np.flatnonzero(np.diff(corpus.starts[:-1] // BLOCK, prepend=-1))
    for first, last in zip(cuts, [*cuts[1:], len(corpus)]):
        starts = corpus.starts[first : last + 1]
        symbols = corpus.words.values[starts[0] : starts[-1]]
        yield hmm.expect(model, symbols, starts - starts[0], counts=counts)
