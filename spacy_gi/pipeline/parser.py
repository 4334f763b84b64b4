"""What the dependency and constituency components share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..annotations.tokens import LAYERS, Tokens
from ..corpus import Corpus
from ..errors import InputError, check_range
from ..forms import fold
from ..models.base import TreeModel
from ..training.em import EM
from ..training.workers import chunks, mapper
from .component import Component


@dataclass(eq=False)
class Parser(Component):
    """Reads the first of `LAYERS` that its training text has. Punctuation is not in the chart."""

    training: EM
    max_length: int
    overwrite: bool
    threads: int

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, 2, 500, max_length=self.max_length)
        check_range(self, 0, threads=self.threads)

    @property
    def layer(self) -> str:
        """What the model was trained on, in words."""
        return LAYERS[self.learnt["layer"]]

    @property
    def summary(self) -> str:
        source = (
            f"{self.layer} of {self.learnt['words']:,} words"
            if self.model.reads_tags
            else "no data"
        )
        return f"{type(self.model).__name__} from {source}, with no trees"

    def _fit(self, model: TreeModel, tokens: Tokens) -> dict[str, Any]:
        tagged = [field for field in ("POS", "TAG") if tokens.has_tags(field)]
        field = tagged[0] if tagged else "CLASS" if tokens.columns["CLASS"].any() else "ORTH"
        corpus = _corpus(tokens, field, np.flatnonzero(tokens.is_word))
        history = self.training.train(model, corpus, self.seed, self.threads)
        words = int(corpus.starts[-1])
        return {
            "layer": field,
            "shown": tokens.source_of(field),
            "annotated_trees": 0,
            "words": words,
            "history": history,
        }

    def _words(self, tokens: Tokens) -> tuple[np.ndarray, Corpus]:
        """The tokens that go in the chart, and their corpus."""
        field, words = self.learnt["layer"], np.flatnonzero(tokens.is_word)
        if self.model.reads_tags:
            docs = tokens.doc_numbers[words]
            has_some = np.bincount(docs, tokens.columns[field][words] > 0) > 0
            if not has_some[docs].all():
                raise InputError(
                    f"{self.name} was trained on {self.layer}, but got a text without any; "
                    "train it with gi_tagger before it in the pipeline"
                )
        return words, _corpus(tokens, field, words)

    def _decode(
        self, pieces: Corpus, decode: Callable[[Corpus], tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Gather, chunk by chunk, pairs of words [pairs, 2] and their posteriors [pairs]."""

        def run(chunk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            pairs, posteriors = decode(pieces.take(chunk))
            return pieces.word_indices(chunk)[pairs], posteriors

        parts = chunks(pieces.lengths)
        if len(parts) == 1:
            pairs, posteriors = decode(pieces)
        else:
            with mapper(self.threads, len(parts)) as each:
                found = [(np.empty((0, 2), np.int64), np.empty(0)), *each(run, parts)]
            pairs, posteriors = map(np.concatenate, zip(*found))
        return pairs, posteriors.clip(0.0, 1.0)


def _corpus(tokens: Tokens, field: str, words: np.ndarray) -> Corpus:
    corpus = tokens.corpus(field, words)
    return replace(corpus, tags=corpus.tags.map(fold)) if field == "ORTH" else corpus
