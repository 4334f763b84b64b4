"""The dependency model with valence (Klein and Manning 2004)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...charts import dependency
from ...charts.dependency import Grammar, Sentences
from ...charts.layout import Layout
from ...corpus import Corpus
from ...errors import check_range
from ..base import ArcModel, EMModel, Statistics
from ..constraints import CONTRADICTION, barred_arcs
from . import prior


@dataclass(eq=False)
class DMV(ArcModel, EMModel):
    """The root picks a tag; on each side, a head then adds dependents until it stops.

    universal_prior: weight arcs by what UD's trees have in common, in training and parsing.
    start: the first tables are equal, come from trees that favour short arcs, or are random.
    smoothing: added to every count.
    """

    universal_prior: bool = True
    start: Literal["uniform", "harmonic", "random"] = "uniform"
    smoothing: float = 0.1

    def __post_init__(self) -> None:
        check_range(self, 1e-9, 1e9, smoothing=self.smoothing)

    def initialise(self, corpus: Corpus, seed: int) -> None:
        super().initialise(corpus, seed)
        tags, size = self.tag_symbols(corpus), len(self.parameters["tags"]) + 1
        if self.universal_prior:
            self.parameters["prior"] = prior.estimate(corpus, tags, self.parameters["tags"])
        ones = Grammar(np.ones(size), np.ones((size, 2, size, 2)), np.ones((size, 2, 2)))
        if self.start == "harmonic":
            layout = Layout.of(corpus.lengths)
            sentences = Sentences(layout, tags, tags, 1.0 / np.maximum(layout.distances(), 1))
            self.maximise(dependency.expect(ones, sentences).counts)
        else:
            rng, noise = np.random.default_rng(seed), self.start == "random"
            self.maximise(tuple(noise * rng.exponential(table) for table in ones))

    def encode(self, corpus: Corpus) -> Sentences:
        tags, layout = self.tag_symbols(corpus), Layout.of(corpus.lengths)
        if self.universal_prior:
            bias = prior.arc_bias(self.parameters["prior"], corpus, tags, layout)
        else:
            bias = np.ones(layout.cells[-1])
        bias[barred_arcs(corpus, layout)] *= CONTRADICTION
        return Sentences(layout, tags, tags, bias)

    @property
    def grammar(self) -> Grammar:
        root, choose, stop = (self.parameters[name] for name in ("root", "choose", "stop"))
        return Grammar(root, choose[..., None] * (1.0 - stop)[:, :, None, :], stop)

    def expect(self, encoded: Sentences) -> Statistics:
        log_z, counts, _ = dependency.expect(self.grammar, encoded)
        return Statistics(log_z.sum(), counts)

    def maximise(self, counts: tuple[np.ndarray, ...]) -> None:
        root, attach, stop = counts
        root, choose = root + self.smoothing, attach.sum(axis=3) + self.smoothing
        stop, go = stop + self.smoothing, attach.sum(axis=2) + self.smoothing
        self.parameters.update(
            root=root / root.sum(),  # [tag]
            choose=choose / choose.sum(axis=2, keepdims=True),  # [head, side, dependent]
            stop=stop / (stop + go),  # [head, side, valence]
        )

    def penalty(self) -> float:
        root, choose, stop = (self.parameters[name] for name in ("root", "choose", "stop"))
        return self.smoothing * sum(np.log(p).sum() for p in (root, choose, stop, 1.0 - stop))

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        return dependency.expect(self.grammar, self.encode(corpus), posteriors=True).posteriors
