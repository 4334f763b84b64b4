from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_gi.charts.hmm import HMM, best_path, expect


@given(
    st.lists(st.integers(1, 5), min_size=1, max_size=4),
    st.integers(0, 2**32 - 1),
    st.sampled_from([0.0, 0.4]),
)
def test_against_enumeration(lengths, seed, forbidden):
    rng = np.random.default_rng(seed)
    shapes = 3, (3, 3), 3, (4, 3)
    hmm = HMM(*(rng.exponential(size=s) * (rng.random(s) >= forbidden) for s in shapes))
    symbols, starts = rng.integers(0, 4, sum(lengths)), np.cumsum([0, *lengths])
    result, best = expect(hmm, symbols, starts), best_path(hmm, symbols, starts)

    counts, posteriors = [np.zeros(shape) for shape in shapes], np.zeros((len(symbols), 3))
    for s, words in enumerate(map(range, starts, starts[1:])):
        stories = {
            path: [
                (0, path[0]),
                *((1, step) for step in zip(path, path[1:])),
                (2, path[-1]),
                *((3, pair) for pair in zip(symbols[words], path)),
            ]
            for path in product(range(3), repeat=len(words))
        }
        weights = {path: np.prod([hmm[t][i] for t, i in story]) for path, story in stories.items()}
        z = sum(weights.values())
        assert np.exp(result.log_z[s]) == pytest.approx(z)
        assert weights[tuple(best[words])] == pytest.approx(max(weights.values()))
        for path, story in stories.items() if z else []:
            posteriors[words, path] += weights[path] / z
            for table, index in story:
                counts[table][index] += weights[path] / z
    np.testing.assert_allclose(result.posteriors, posteriors, atol=1e-10)
    for found, wanted in zip(result.counts, counts):
        np.testing.assert_allclose(found, wanted, atol=1e-10)
