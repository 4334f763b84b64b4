"""The cues of every possible arc, and their weighted sum.

A word's cue can be used in five ways: as the `head`'s, the `dependent`'s, the largest among the
words that the arc passes `over`, or the later word's if the two are adjacent (`link`) or have the
same tag (`twin`).
"""

from typing import NamedTuple

import numpy as np

from ....charts.dependency import LEFT, RIGHT
from ....charts.kernel import summing_kernel, unsigned
from ....charts.layout import Layout
from ....corpus import Corpus
from ....forms import Kind
from .rules import ARC_CUES, ROOT, WORD_CUE_USES

_FIRST_WORD_CUE = len(ARC_CUES)


class Words(NamedTuple):
    tags: np.ndarray  # each [words]
    roles: np.ndarray
    stretches: np.ndarray
    pauses: np.ndarray  # how many so far
    depths: np.ndarray  # in brackets and quotes
    cues: np.ndarray  # [words, cues] float32; the columns of the arc's own cues are unused
    ends: np.ndarray  # [uses] the column at which each use's cues end


def gather(
    names: list[str],
    corpus: Corpus,
    tags: np.ndarray,
    roles: np.ndarray,
    word_cues: dict[str, np.ndarray],
) -> Words:
    cues, counts = np.zeros((len(tags), len(names)), np.float32), dict.fromkeys(WORD_CUE_USES, 0)
    for column in range(_FIRST_WORD_CUE, len(names)):
        use, _, cue = names[column].partition(":")
        cues[:, column] = word_cues[cue]
        counts[use] += 1
    opened, closed = (corpus.gaps & flag.value > 0 for flag in (Kind.OPENING, Kind.CLOSING))
    ends = _FIRST_WORD_CUE + np.cumsum(list(counts.values()))
    pauses, depths = corpus.after_pause.cumsum(), opened.cumsum() - closed.cumsum()
    return Words(tags, roles.astype(np.int64), corpus.stretches, pauses, depths, cues, ends)


def score(weights: np.ndarray, words: Words, layout: Layout) -> np.ndarray:
    """A square array of log-weights."""
    return _score(weights, words, layout, np.empty((0, 0), np.float32))


def cue_values(words: Words, layout: Layout) -> np.ndarray:
    """[square cells, cues], for tuning."""
    values = np.empty((layout.cells[-1], words.cues.shape[1]), np.float32)
    _score(np.zeros((ROOT + 1, 2, ROOT, values.shape[1]), np.float32), words, layout, values)
    return values


@summing_kernel
def _score(weights: np.ndarray, words: Words, layout: Layout, values: np.ndarray) -> np.ndarray:
    tags, roles, stretches, pauses, depths, cues, ends = words
    starts, cells, _ = layout
    head_end, dependent_end, over_end = unsigned(ends[0]), unsigned(ends[1]), unsigned(ends[2])
    link_end, twin_end = unsigned(ends[3]), unsigned(ends[4])
    scores, x = np.empty(cells[-1]), np.zeros(cues.shape[1], np.float32)
    log_length = np.log(np.maximum(np.arange(np.max(starts[1:] - starts[:-1])), 1))
    passed = np.full(tags.max() + 1, -1)  # the walk on which each tag was last passed
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for h in range(start, end):
            row = cells[sentence] + (h - start) * (end - start) - start
            for side in (LEFT, RIGHT):  # walk outward from the head; the root's arc is the first
                x[:] = 0.0
                step, walk = 2 * side - 1, 2 * h + side
                for length in range(1 - side, end - h if side == RIGHT else h - start + 1):
                    a = h + step * length
                    later, twins = max(a, h), length > 0 and tags[a] == tags[h]
                    x[0], x[1], x[2] = 1.0, log_length[length], length == 1
                    x[3], x[4] = stretches[a] != stretches[h], pauses[a] != pauses[h]
                    x[5], x[6] = depths[h] > depths[a], passed[tags[a]] == walk
                    if length == 1:
                        for k in range(unsigned(_FIRST_WORD_CUE), head_end):
                            x[k] = cues[h, k]
                    for k in range(head_end, dependent_end):
                        x[k] = cues[a, k]
                    for k in range(over_end, link_end):
                        x[k] = cues[later, k] if length == 1 else 0.0
                    for k in range(link_end, twin_end):
                        x[k] = cues[later, k] if twins else 0.0

                    head, total = roles[h] if length else ROOT, np.float32(0.0)
                    for k in range(twin_end):
                        total += weights[head, side, roles[a], k] * x[k]
                    scores[row + a] = total
                    if len(values):
                        values[row + a] = x
                    if length:
                        passed[tags[a]] = walk
                        for k in range(dependent_end, over_end):
                            x[k] = max(x[k], cues[a, k])
    return scores
