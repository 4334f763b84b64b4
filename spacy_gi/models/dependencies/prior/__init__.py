"""The universal prior: fixed weights for what UD trees share, with word order read from the text.

A rule of `defaults/rules_*.txt` adds to the log-weight of an arc between two kinds of word:

    weight * (a cue of the arc or of its words) * (factors of its side and of the word order)

`from_upos` and `from_classes` each supply the words' roles and cues, and the word order.
"""

from types import ModuleType
from typing import Any

import numpy as np

from ....charts.layout import Layout
from ....corpus import Corpus
from ...defaults import read_table
from . import arcs, from_classes, from_upos, rules


def source_of(universal: bool) -> tuple[ModuleType, str]:
    """The module that reads a corpus's cues, and the name of its rules."""
    return (from_upos, "rules_upos") if universal else (from_classes, "rules_classes")


def estimate(corpus: Corpus, tags: np.ndarray, size: int) -> dict[str, Any]:
    """Apply the rules to the word order of a corpus, whose `tags` [words] are below `size`."""
    source, table = source_of(corpus.universal)
    learnt, order = source.learn(corpus, tags, size)
    cues, weights = rules.compile_rules(read_table(table), order, corpus.universal and corpus.rough)
    return {"universal": corpus.universal, "learnt": learnt, "cues": cues, "weights": weights}


def _describe(prior: dict[str, Any], corpus: Corpus, tags: np.ndarray) -> tuple[np.ndarray, dict]:
    return source_of(prior["universal"])[0].describe(prior["learnt"], corpus, tags)


def arc_bias(prior: dict[str, Any], corpus: Corpus, tags: np.ndarray, layout: Layout) -> np.ndarray:
    """The prior's factor for each arc, as a square array."""
    roles, word_cues = _describe(prior, corpus, tags)
    scores = arcs.score(
        prior["weights"], arcs.gather(prior["cues"], corpus, tags, roles, word_cues), layout
    )
    return np.exp(scores, out=scores)


def roles_of_tags(prior: dict[str, Any], corpus: Corpus, tags: np.ndarray, size: int) -> np.ndarray:
    """[size] the UPOS, as an index, that each tag is or mostly seems to be."""
    roles, _ = _describe(prior, corpus, tags)
    votes = np.zeros((size, rules.ROOT))
    np.add.at(votes, (tags, roles), 1)
    return np.where(votes.any(axis=1), votes.argmax(axis=1), rules.OTHER)
