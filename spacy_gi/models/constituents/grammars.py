"""What the PCFG models share: their terminals, and the questions that a grammar answers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...charts import pcfg
from ...charts.layout import Layout
from ...charts.pcfg import LEAST_WEIGHT, Grammar, Sentences
from ...charts.pcfg_trees import best_trees, sample_trees
from ...corpus import Corpus, numbered
from ...errors import check_range
from ..base import EMModel, SpanModel
from ..chance import random_square
from .bias import span_bias


@dataclass(eq=False)
class GrammarModel(SpanModel, EMModel):
    """A PCFG with binary rules, or an even mixture of several that share their symbols.

    categories: how many symbols head phrases.
    depth: the greatest embedding depth that a tree may have; 0 for no bound.
    terminals: what the grammar emits. Words are case-folded.
    min_count: with words as terminals, one that is rarer than this is read as its tag.
    punctuation: a span that reaches over punctuation must begin and end at punctuation.
    decoder: how gi_constituency picks a tree. "spans" has the greatest summed span posterior,
        "viterbi" is the likeliest labelled tree, and "splits" is `posterior_inference`.
    samples: with "splits", how many trees are drawn for each sentence.
    flatten: with "splits", a phrase of 3 or 4 words stays flat if its best split leads the next by
        less than this share.
    """

    categories: int = 15
    depth: int = 0
    terminals: Literal["words", "tags"] = "words"
    min_count: int = 5
    punctuation: bool = True
    decoder: Literal["spans", "viterbi", "splits"] = "spans"
    samples: int = 50
    flatten: float = 0.3

    def __post_init__(self) -> None:
        check_range(self, 1, 100, categories=self.categories)
        check_range(self, 0, 10, depth=self.depth)
        check_range(self, 1, min_count=self.min_count, samples=self.samples)
        check_range(self, 0, 1, flatten=self.flatten)

    @property
    @abstractmethod
    def grammars(self) -> list[Grammar]:
        """The grammars to parse with, the most recent last."""

    @property
    def terminal_names(self) -> list[str]:
        """The unknown tag, then the tags, then the words."""
        tags = [f"<{tag}>" if self.terminals == "words" else tag for tag in self.parameters["tags"]]
        return ["<?>", *tags, *self.parameters["words"]]

    def initialise(self, corpus: Corpus, seed: int) -> None:
        super().initialise(corpus, seed)
        limit = None if self.terminals == "words" else 0
        words = corpus.folded.commonest(limit, self.min_count)
        self.parameters.update(words=numbered(words), seed=seed)

    def encode(self, corpus: Corpus) -> Sentences:
        layout, terminals = Layout.of(corpus.lengths), self.tag_symbols(corpus)
        if self.parameters["words"]:
            words = corpus.folded.encode(self.parameters["words"])
            terminals = np.where(words > 0, len(self.parameters["tags"]) + words, terminals)
        # Not zero: the given brackets may need a deeper tree than the bound allows.
        bias = span_bias(corpus, layout, self.punctuation, barred=LEAST_WEIGHT)
        return Sentences(layout, terminals, bias)

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        return self.labelled_posteriors(corpus)[0]

    def labelled_posteriors(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Square arrays: each span's posterior, and its likeliest category in the last grammar."""
        sentences, grammars = self.encode(corpus), self.grammars
        total = np.zeros(len(sentences.bias))
        for grammar in grammars:
            _, spans, categories = pcfg.posteriors(grammar, sentences, self.depth)
            total += spans
        return total / len(grammars), categories

    def likeliest_categories(self, corpus: Corpus) -> np.ndarray:
        """The second of `labelled_posteriors` alone."""
        return pcfg.posteriors(self.grammars[-1], self.encode(corpus), self.depth).categories

    def log_probabilities(self, corpus: Corpus) -> np.ndarray:
        """[sentences] log P(terminals), summed over every tree within the depth bound."""
        sentences = self.encode(corpus)
        sentences.bias.fill(1.0)
        each = [pcfg.posteriors(grammar, sentences, self.depth).log_z for grammar in self.grammars]
        return np.logaddexp.reduce(each) - np.log(len(each))

    def best_trees(self, corpus: Corpus) -> np.ndarray:
        """[nodes, 3] the last grammar's likeliest labelled trees, as in `pcfg_trees.Trees`."""
        return best_trees(self.grammars[-1], self.encode(corpus), self.depth).nodes[0]

    def sample_trees(self, corpus: Corpus, trees: int, seed: int) -> np.ndarray:
        """[trees, nodes, 3] from the posterior, with an equal share from each grammar.

        A sentence's trees depend on its words and the seed, not on the batch that it comes in.
        """
        sentences, grammars = self.encode(corpus), self.grammars[::-1]
        keys = random_square(corpus, seed)[sentences.layout.cells[:-1]] * 2**53
        generators = (np.random.default_rng([self.parameters["seed"], int(key)]) for key in keys)
        each = [rng.random((trees, 2 * n - 1, 2)) for rng, n in zip(generators, corpus.lengths)]
        uniform = np.concatenate(each, axis=1)
        return np.concatenate(
            [
                sample_trees(grammar, sentences, self.depth, numbers).nodes
                for grammar, numbers in zip(grammars, np.array_split(uniform, len(grammars)))
                if len(numbers)
            ]
        )


def normalised(weights: Grammar) -> Grammar:
    """Make each symbol's rules and emissions add up to 1 together."""
    root, rules, emissions = weights
    totals, first_tag = np.zeros(len(root)), len(root) - emissions.shape[1]
    totals[: len(rules)] += rules.sum(axis=(1, 2))
    totals[first_tag:] += emissions.sum(axis=0)
    return Grammar(
        root / root.sum(), rules / totals[: len(rules), None, None], emissions / totals[first_tag:]
    )
