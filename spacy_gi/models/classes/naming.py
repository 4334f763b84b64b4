"""A guess at each word's part of speech from the statistics of its class and its own form.

It is a softmax over `GUESSES`, with the weights of `defaults/naming_*.txt`. Each statistic is
measured from its mean in the text, which is what lets one table serve every language.
"""

from typing import Any

import numpy as np

from ...corpus import Corpus, numbered
from ..defaults import read_table
from .profiles import Profiles, shape_flags, spelt_lengths

# PRON stands for determiners too, and ADP for all other function words.
GUESSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "PRON", "ADP")
WORD_FEATURES = ("word_frequency", "word_length", "word_capitalised", "word_number")


def learn_words(corpus: Corpus) -> dict[str, Any]:
    """What `word_features` needs to know of the training text."""
    index = numbered(corpus.folded.commonest(min_count=2))
    counts = np.bincount(corpus.folded.encode(index))
    frequency = np.log1p(1e4 * counts / counts.sum())
    frequency[0] = np.log1p(1e4 / counts.sum())
    return {
        "index": index,
        "frequency": frequency,
        "spread": float(spelt_lengths(corpus).std()) + 0.1,
    }


def word_features(words: dict[str, Any], corpus: Corpus) -> np.ndarray:
    """[words, WORD_FEATURES]"""
    frequency = words["frequency"][corpus.folded.encode(words["index"])]
    return np.column_stack(
        [frequency, spelt_lengths(corpus) / words["spread"], *shape_flags(corpus)]
    )


def estimate(
    table: str, corpus: Corpus, classes: np.ndarray, profiles: Profiles, among: np.ndarray
) -> dict[str, Any]:
    """The parameters of `log_odds`. Means are taken over the words that `among` [words] selects."""
    weights = {name: np.array(row, float) for name, *row in read_table(table)}
    words = learn_words(corpus)
    by_class: Any = sum(
        np.outer(profiles[name], row) for name, row in weights.items() if name in profiles
    )
    by_word = np.array([weights[name] for name in WORD_FEATURES])
    mean = (
        by_class[classes[among]].mean(axis=0)
        + word_features(words, corpus)[among].mean(axis=0) @ by_word
    )
    return {"words": words, "by_class": by_class - mean + weights["constant"], "by_word": by_word}


def log_odds(naming: dict[str, Any], classes: np.ndarray, features: np.ndarray) -> np.ndarray:
    """[words, GUESSES], given the words' `word_features`."""
    return naming["by_class"][classes] + np.einsum("wf,fg->wg", features, naming["by_word"])


def softmax(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
