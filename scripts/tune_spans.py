"""Fits the weights in spacy_gi/models/defaults/spans.txt to the dev splits of bracket treebanks.

Run it after tune.py, whose weights it builds on.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from tune import Treebank, chosen_folders, rewrite

from spacy_gi.annotations import constituents
from spacy_gi.charts.layout import Layout
from spacy_gi.corpus import Layer
from spacy_gi.models import defaults
from spacy_gi.models.constituents import span_cues
from spacy_gi.models.constituents.bias import span_posteriors
from spacy_gi.models.constituents.from_heads import SpansFromHeads
from spacy_gi.training.em import EM

DEV_WORDS, MAX_LENGTH = 9_000, 40
SOFTENING = 2.5  # weights that maximise expected F1 make posteriors that are too sure


class Brackets:
    """A treebank's dev trees, with every span's cues, from its tags or from induced classes."""

    def __init__(self, treebank: Treebank, tagged: bool, rows: list[list[str]]) -> None:
        layers = [tokens.layer("TAG")[tokens.is_word] for tokens in treebank.tokens]
        if not tagged:
            layers = [Layer.of(list(map(str, classes))) for classes in treebank.classes]
        train, dev = (
            replace(c, tags=tags, universal=False)
            for c, tags in zip((treebank.train, treebank.dev), layers)
        )
        words = np.flatnonzero(treebank.tokens[1].is_word)
        extents = [
            (first + bracket.start, first + bracket.end)
            for doc, first in zip(treebank.dev_docs, treebank.tokens[1].doc_starts)
            for bracket in constituents.read(doc)
        ]
        gold = np.unique(words.searchsorted(extents) - [0, 1], axis=0)
        short = np.flatnonzero(dev.lengths <= MAX_LENGTH)
        dev = replace(dev, given_brackets=gold[gold[:, 0] < gold[:, 1]])
        dev = dev.take(short[dev.lengths[short].cumsum() < DEV_WORDS])
        self.layout = layout = Layout.of(dev.lengths)

        # What each gold span adds to the mean F1 of binary trees
        first, last = dev.given_brackets.T
        sentence = dev.starts.searchsorted(first, side="right") - 1
        inner = last - first + 1 < dev.lengths[sentence]
        sizes = (np.bincount(sentence[inner], minlength=len(dev)) + dev.lengths - 2)[
            sentence[inner]
        ]
        self.worth = np.zeros(layout.cells[-1])
        self.worth[layout.cell(first[inner], last[inner])] = 2 / sizes / len(dev)

        model = SpansFromHeads()
        EM().train(model, train)
        learnt, arcs = model.parameters["cues"], model.parts()[0].posteriors(dev)
        edges = span_cues.edge_cues(learnt, dev, model.tag_symbols(dev))
        cues = span_cues.span_cues(arcs, edges, dev, layout, learnt["direction"])
        columns, ends = [], layout.pairs()
        for place, cue, _ in rows:
            if place == "span":
                columns.append(cues[:, span_cues.SPAN_CUES.index(cue)])
            else:
                end, values = span_cues.at_edge(place, edges[cue], dev, learnt["direction"])
                columns.append(values[ends[end]])
        self.values = np.array(columns, np.float32)  # [rows, square cells]

    def expected_f1(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient, by a finite difference."""
        scores, step = (
            (weights.astype(np.float32) @ self.values).clip(-30, 30),
            1e-3 / self.worth.max(),
        )
        here, there = (
            span_posteriors(np.exp(scores + k * self.worth), self.layout) for k in (0, step)
        )
        return here @ self.worth, self.values @ ((there - here) / step).astype(np.float32)


def tune(folders: list[Path]) -> None:
    rows = defaults.read_table("spans")
    texts = [
        Brackets(bank, tagged, rows) for bank in map(Treebank, folders) for tagged in (False, True)
    ]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, gradients = zip(*(text.expected_f1(weights) for text in texts))
        return 1e-3 * weights @ weights - np.mean(scores), 2e-3 * weights - np.mean(
            gradients, axis=0
        )

    found = minimize(
        loss, np.zeros(len(rows)), jac=True, method="L-BFGS-B", options={"maxiter": 30}
    )
    rewrite("spans", found.x[:, None] / SOFTENING, decimals=2)


if __name__ == "__main__":
    tune(chosen_folders("brackets", __doc__))
