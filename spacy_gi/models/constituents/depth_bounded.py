"""The Bayesian depth-bounded PCFG and its Gibbs sampler (Jin et al. 2018)."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from ...charts.pcfg import Grammar, Sentences
from ...charts.pcfg_trees import count_nodes, count_rules, sample_trees
from ...corpus import Corpus
from ...errors import check_range
from ..base import Statistics
from .grammars import GrammarModel, normalised


@dataclass(eq=False)
class DepthBoundedPCFG(GrammarModel):
    """Each iteration is a sweep: it draws a tree for every sentence, then a grammar for the trees.

    beta: the parameter of each category's symmetric Dirichlet prior over its rules and words.
    kept, thinning: parsing averages over the last `kept` sweeps that are `thinning` apart. Each
        supplies the mean grammar given its trees.
    """

    depth: int = 2
    beta: float = 0.2
    kept: int = 5
    thinning: int = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, 0.01, 1e6, beta=self.beta)
        check_range(self, 1, kept=self.kept, thinning=self.thinning)

    @property
    def is_monotonic(self) -> bool:
        return False

    @property
    def grammars(self) -> list[Grammar]:
        return [Grammar(*tables) for tables in self.parameters["kept"]]

    def initialise(self, corpus: Corpus, seed: int) -> None:
        """Draw a grammar from the prior."""
        super().initialise(corpus, seed)
        self.parameters.update(sweep=-1, kept=[])
        k, terminals = self.categories, len(self.terminal_names)
        self.maximise((np.zeros(k), np.zeros((k, k, k)), np.zeros((terminals, k))))

    def _generator(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.parameters["seed"], self.parameters["sweep"], stream])

    def expect(self, encoded: Sentences) -> Statistics:
        """A chunk's random numbers come from its words, not from the order in which chunks run."""
        grammar, terminals = Grammar(*self.parameters["drawn"]), encoded.terminals
        nodes = count_nodes(encoded.layout)
        uniform = self._generator(1 + crc32(terminals.tobytes())).random((1, nodes, 2))
        log_z, (trees,) = sample_trees(grammar, encoded, self.depth, uniform)
        return Statistics(log_z.sum(), count_rules(trees, terminals, grammar))

    def maximise(self, counts: tuple[np.ndarray, ...]) -> None:
        parameters = self.parameters
        kept = parameters["kept"] if parameters["sweep"] > 0 else []
        if parameters["sweep"] % self.thinning:
            kept = kept[:-1]  # the latest sweep stands in until the next that is due
        parameters["sweep"] += 1
        posterior, rng = Grammar(*(table + self.beta for table in counts)), self._generator(0)
        parameters["kept"] = [*kept, list(normalised(posterior))][-self.kept :]
        drawn = (rng.standard_gamma(table) + np.finfo(float).tiny for table in posterior)
        parameters["drawn"] = list(normalised(Grammar(*drawn)))

    def penalty(self) -> float:
        """Nothing, so that the history is the log-likelihood of each drawn grammar."""
        return 0.0
