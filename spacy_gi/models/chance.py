"""Random scores that depend on a sentence's words, not on the batch that it comes in."""

from zlib import crc32

import numpy as np

from ..corpus import Corpus
from ..forms import fold


def random_square(corpus: Corpus, seed: int) -> np.ndarray:
    """A square array of numbers uniform on [0, 1)."""
    codes = np.array([crc32(fold(name).encode()) for name in corpus.words.names], np.uint32)
    sentences = np.split(codes[corpus.words.values], corpus.starts[1:-1])
    return np.concatenate(
        [np.random.default_rng([seed, crc32(s.tobytes())]).random(len(s) ** 2) for s in sentences]
    )
