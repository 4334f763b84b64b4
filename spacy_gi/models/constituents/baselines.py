"""Bracketings that take no learning. Each model is sure of its one tree."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...charts.decoders import spans_of_greatest_sum
from ...charts.layout import Layout
from ...corpus import Corpus
from ..base import SpanModel
from ..chance import random_square


def certain_spans(first: np.ndarray, last: np.ndarray, layout: Layout) -> np.ndarray:
    """The posteriors of a model that allows only these spans, and single words."""
    words = np.arange(layout.starts[-1])
    posteriors = np.zeros(layout.cells[-1])
    posteriors[layout.cell(np.concatenate([words, first]), np.concatenate([words, last]))] = 1.0
    return posteriors


@dataclass(eq=False)
class Branching(SpanModel):
    """Every constituent reaches to the sentence's right end, or to its left end.

    punctuation: branch within each stretch between punctuation marks, then over the stretches.
    """

    reads_tags, is_baseline = False, True

    direction: Literal["right", "left"] = "right"
    punctuation: bool = True

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        begins = np.flatnonzero(corpus.opens) if self.punctuation else corpus.starts[:-1]
        sizes = np.diff(begins, append=corpus.starts[-1])
        ends, words = begins + sizes - 1, np.arange(corpus.starts[-1])
        sentence = corpus.starts.searchsorted(begins, side="right") - 1
        if self.direction == "right":
            first, last = [words, begins], [ends.repeat(sizes), corpus.starts[sentence + 1] - 1]
        else:
            first, last = [begins.repeat(sizes), corpus.starts[sentence]], [words, ends]
        return certain_spans(np.concatenate(first), np.concatenate(last), Layout.of(corpus.lengths))


@dataclass(eq=False)
class RandomBrackets(SpanModel):
    """The best binary tree under independent random span scores."""

    reads_tags, is_baseline = False, True

    def initialise(self, corpus: Corpus, seed: int) -> None:
        self.parameters["seed"] = seed

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        layout, scores = Layout.of(corpus.lengths), random_square(corpus, self.parameters["seed"])
        first, last = spans_of_greatest_sum(scores, layout).T
        return certain_spans(first, last, layout)
