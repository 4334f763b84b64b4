"""One tree for each sentence, as the phrases that gi_constituency writes."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ...charts.decoders import spans_of_greatest_sum
from ...charts.layout import Layout
from ...corpus import Corpus
from ..constraints import barred_spans

NO_CATEGORY = -1


class Phrases(NamedTuple):
    spans: np.ndarray  # [phrases, 2] first and last word, which differ
    posteriors: np.ndarray  # [phrases]
    categories: np.ndarray  # [phrases]

    @classmethod
    def read(
        cls,
        spans: np.ndarray,
        layout: Layout,
        posteriors: np.ndarray,
        categories: np.ndarray | None = None,
    ) -> "Phrases":
        """Look the spans up in square arrays."""
        cells = layout.cell(*spans.T)
        labels = np.full(len(cells), NO_CATEGORY) if categories is None else categories[cells]
        return cls(spans, posteriors[cells], labels)


class PhraseDecoder(ABC):
    """A model whose trees are not simply the binary ones of greatest summed posterior."""

    @abstractmethod
    def phrases(self, corpus: Corpus) -> Phrases:
        """Nested spans, none of which crosses a given bracket."""


def of_greatest_sum(
    corpus: Corpus, posteriors: np.ndarray, categories: np.ndarray | None = None
) -> Phrases:
    """The binary trees with the most correct spans in expectation, around the given brackets."""
    layout = Layout.of(corpus.lengths)
    posteriors[barred_spans(corpus, layout)] = -layout.longest
    return Phrases.read(spans_of_greatest_sum(posteriors, layout), layout, posteriors, categories)
