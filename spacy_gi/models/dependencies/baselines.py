"""Dependency trees that take no learning. Each model is sure of its one tree."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...charts.decoders import heads_of_greatest_sum
from ...charts.layout import Layout
from ...corpus import Corpus
from ..base import ArcModel
from ..chance import random_square


def certain_heads(heads: np.ndarray, layout: Layout) -> np.ndarray:
    """The posteriors of a model that allows only these heads [words]."""
    posteriors = np.zeros(layout.cells[-1])
    posteriors[layout.cell(heads, np.arange(len(heads)))] = 1.0
    return posteriors


@dataclass(eq=False)
class Chain(ArcModel):
    """Each word's `head` is the next word, or the previous one."""

    reads_tags, is_baseline = False, True

    head: Literal["next", "previous"] = "next"

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        step, roots = (
            (1, corpus.starts[1:] - 1) if self.head == "next" else (-1, corpus.starts[:-1])
        )
        heads = np.arange(corpus.starts[-1]) + step
        heads[roots] = roots
        return certain_heads(heads, Layout.of(corpus.lengths))


@dataclass(eq=False)
class RandomHeads(ArcModel):
    """The best projective tree under independent random arc scores."""

    reads_tags, is_baseline = False, True

    def initialise(self, corpus: Corpus, seed: int) -> None:
        self.parameters["seed"] = seed

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        layout, scores = Layout.of(corpus.lengths), random_square(corpus, self.parameters["seed"])
        return certain_heads(heads_of_greatest_sum(scores, layout), layout)
