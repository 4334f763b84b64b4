"""Features of a word's spelling, and word types with case and Unicode form folded away."""

import numpy as np

from ...corpus import Corpus, Layer
from ...forms import fold, shape


def spelling(word: str, word_shape: str) -> tuple[str, ...]:
    """The features of a folded word. Each position is one kind of feature."""
    return (word_shape, f"1-{word[-1:]}", f"2-{word[-2:]}", f"3-{word[-3:]}", f"{word[:2]}-2")


def word_types(corpus: Corpus) -> tuple[Layer, list[str]]:
    """The folded words, and the shape that each mostly has away from the start of a stretch."""
    types, shapes = corpus.words.map(fold), corpus.words.map(shape)
    votes = np.zeros((len(types.names), len(shapes.names)))
    capital_says_little = corpus.opens & (np.array(shapes.names) == "capitalised")[shapes.values]
    np.add.at(votes, (types.values, shapes.values), np.where(capital_says_little, 0.01, 1.0))
    return types, [shapes.names[best] for best in votes.argmax(axis=1)]
