"""The extended valence grammar, lexicalised and smoothed (Headden, Johnson and McClosky 2009)."""

from dataclasses import dataclass

import numpy as np

from ...charts.dependency import Grammar
from ...corpus import Corpus, numbered
from ...errors import check_range
from .dmv import DMV

MIN_WORD_COUNT = 20


@dataclass(eq=False)
class EVG(DMV):
    """A DMV whose nearest dependent has a table of its own, and whose common heads are words.

    A dependent is drawn given the head's word, or its tag, or only the side and valence. Each
    context learns how much it backs off, under a prior that favours backing off two to one.

    words: how many of the commonest word-and-tag pairs are lexicalised.
    """

    words: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, 0, 1000, words=self.words)

    def _head_symbols(self, corpus: Corpus, tags: np.ndarray) -> tuple[np.ndarray, int]:
        """The tags, then the lexicalised pairs."""
        size = len(self.parameters["tags"]) + 1
        if "words" not in self.parameters:
            self.parameters["words"] = numbered(corpus.folded.commonest(self.words, MIN_WORD_COUNT))
            counts = np.bincount(corpus.folded.encode(self.parameters["words"]) * size + tags)
            pairs = size + (-counts[size:]).argsort(kind="stable")[: self.words]
            self.parameters["pairs"] = pairs[counts[pairs] >= MIN_WORD_COUNT]
        pairs = self.parameters["pairs"]  # each word * size + tag
        symbols = np.tile(np.arange(size, dtype=np.int32), len(self.parameters["words"]) + 1)
        symbols[pairs] = size + np.arange(len(pairs))
        return symbols[corpus.folded.encode(self.parameters["words"]) * size + tags], size + len(
            pairs
        )

    @property
    def _tag_of(self) -> np.ndarray:
        size = len(self.parameters["tags"]) + 1
        return np.concatenate([np.arange(size), self.parameters["pairs"] % size])

    def _routes(self) -> np.ndarray:
        """[word, tag or neither, head, side, valence, dependent] the three ways to a dependent."""
        p, tag_of = self.parameters, self._tag_of
        lexical = (np.arange(len(tag_of)) != tag_of)[:, None, None, None]
        by_word, to_tag = (
            p["word_share"][..., :1] * lexical,
            np.where(lexical, p["word_share"][..., 1:], 1),
        )
        by_tag, to_neither = np.split(p["tag_share"][tag_of] * to_tag, 2, axis=-1)
        return np.array(
            [by_word * p["by_word"], by_tag * p["choose"][tag_of], to_neither * p["by_side"]]
        )

    @property
    def grammar(self) -> Grammar:
        decide = self.parameters["decide"][self._tag_of]
        attach = (self._routes().sum(axis=0) * decide[..., 1:]).swapaxes(2, 3)
        return Grammar(self.parameters["root"], attach.copy(), decide[..., 0].copy())

    def maximise(self, counts: tuple[np.ndarray, ...]) -> None:
        root, attach, stop = counts
        attach, tag_of = attach.swapaxes(2, 3), self._tag_of  # [head, side, valence, dependent]
        lexical = (np.arange(len(tag_of)) != tag_of)[:, None, None, None]
        at_first = np.array([lexical, np.ones_like(lexical), np.ones_like(lexical)])
        routes = self._routes() if "choose" in self.parameters else at_first
        by_word, by_tag, by_side = attach * routes / routes.sum(axis=0)

        def per_tag(table: np.ndarray) -> np.ndarray:
            totals = np.zeros((len(root), *table.shape[1:]))
            np.add.at(totals, tag_of, table)
            return totals

        self.parameters["log_prior"] = 0.0
        self._estimate("root", root)
        self._estimate("decide", per_tag(np.stack([stop, attach.sum(axis=3)], -1)))
        self._estimate("by_word", by_word)
        self._estimate("choose", per_tag(by_tag))
        self._estimate("by_side", by_side.sum(axis=0))
        self._share("word_share", by_word, (by_tag + by_side) * lexical)
        self._share("tag_share", per_tag(by_tag), per_tag(by_side))

    def _share(self, name: str, specific: np.ndarray, general: np.ndarray) -> None:
        prior = specific.shape[-1] * np.array([1.0, 2.0])
        counts = np.stack([specific.sum(axis=-1), general.sum(axis=-1)], -1) + prior
        self.parameters[name] = counts / counts.sum(axis=-1, keepdims=True)
        self.parameters["log_prior"] += float((prior * np.log(self.parameters[name])).sum())
