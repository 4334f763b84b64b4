"""Numbers for the tag sequences that spans cover.

The sequences form a trie, held as one sorted array: the key of a sequence is
(number of its prefix) * symbols + (its last tag), and its number is its key's position plus one.
Number 0 stands for every sequence that is not in the trie, and for the empty prefix.
"""

import numpy as np

from ...charts.kernel import kernel
from ...charts.layout import Layout


def repeated_yields(
    tags: np.ndarray, starts: np.ndarray, symbols: int, min_count: int
) -> np.ndarray:
    """The trie of the sequences that occur at least `min_count` times within sentences."""
    ends = starts[1:].repeat(np.diff(starts))
    word, prefix = np.arange(len(tags)), np.zeros(len(tags), np.int64)
    levels: list[np.ndarray] = []
    while len(word):
        keys, which, counts = np.unique(
            prefix * symbols + tags[word], return_inverse=True, return_counts=True
        )
        kept = counts >= min_count
        numbers = sum(map(len, levels)) + kept.cumsum()
        levels.append(keys[kept])
        goes_on = kept[which] & (word + 1 < ends[word])
        word, prefix = word[goes_on] + 1, numbers[which][goes_on]
    return np.concatenate(levels)


def edge_tags(trie: np.ndarray, symbols: int) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last tag of each sequence in the trie."""
    prefix, last = np.divmod(trie, symbols)
    first = last.copy()
    while (longer := np.flatnonzero(prefix)).size:
        prefix[longer], first[longer] = np.divmod(trie[prefix[longer] - 1], symbols)
    return first, last


@kernel
def number_yields(trie: np.ndarray, symbols: int, tags: np.ndarray, layout: Layout) -> np.ndarray:
    """A square array [first, last] of the number of each span's sequence."""
    starts, cells, _ = layout
    numbers = np.zeros(cells[-1], np.int32)
    for sentence in range(len(starts) - 1):
        start, n = starts[sentence], starts[sentence + 1] - starts[sentence]
        for first in range(n):
            prefix = 0
            for last in range(first, n):
                key = prefix * symbols + tags[start + last]
                position = np.searchsorted(trie, key)
                if position == len(trie) or trie[position] != key:
                    break
                prefix = position + 1
                numbers[cells[sentence] + first * n + last] = prefix
    return numbers
