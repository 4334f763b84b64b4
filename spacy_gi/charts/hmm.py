"""Forward-backward and Viterbi for hidden Markov models.

The state vectors are wide enough for the compiler to vectorise, so sentences need no lanes.
"""

from typing import NamedTuple

import numpy as np

from .kernel import kernel


class HMM(NamedTuple):
    """Weights of a path's decisions, or their expected counts."""

    start: np.ndarray  # [state]
    transition: np.ndarray  # [state, next state]
    end: np.ndarray  # [state]
    emission: np.ndarray  # [symbol, state]


class Expectation(NamedTuple):
    log_z: np.ndarray  # [sentences] log of the summed weight of all paths
    counts: HMM  # summed over sentences
    posteriors: np.ndarray  # [words, state]


def expect(
    hmm: HMM, symbols: np.ndarray, starts: np.ndarray, *, counts: bool = True
) -> Expectation:
    """Sum over paths, for `symbols` [words] in sentences that begin at `starts` [sentences + 1].

    A sentence without any path has log Z = -inf and counts nothing.
    """
    totals = HMM(*(np.zeros(table.shape if counts else (0,) * table.ndim) for table in hmm))
    log_z, posteriors = np.empty(len(starts) - 1), np.zeros((len(symbols), len(hmm.start)))
    _expect(hmm, np.ascontiguousarray(hmm.transition.T), symbols, starts, log_z, totals, posteriors)
    return Expectation(log_z, totals, posteriors)


@kernel
def _expect(
    hmm: HMM,
    transposed: np.ndarray,  # [next state, state]
    symbols: np.ndarray,
    starts: np.ndarray,
    log_z: np.ndarray,
    counts: HMM,
    forward: np.ndarray,  # [words, state]; each row is turned into its posteriors
) -> None:
    start, transition, end, emission = hmm
    states = len(start)
    scale, backward, ahead = np.empty(len(symbols)), np.empty(states), np.empty(states)
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        log_z[sentence] = 0.0
        for word in range(first, last + 1):
            if word == first:
                forward[word] = start
            else:
                _add_product(forward[word], forward[word - 1], transition)
            scale[word] = 0.0
            for state in range(states):
                forward[word, state] *= emission[symbols[word], state]
                scale[word] += forward[word, state]
            for state in range(states):
                forward[word, state] /= scale[word]
            log_z[sentence] += np.log(scale[word])
        ending = 0.0
        for state in range(states):
            ending += forward[last, state] * end[state]
        if not ending > 0.0:
            log_z[sentence], forward[first : last + 1] = -np.inf, 0.0
            continue
        log_z[sentence] += np.log(ending)

        for state in range(states):
            backward[state] = end[state] / ending
        for word in range(last, first - 1, -1):
            for state in range(states):
                ahead[state] = backward[state] * emission[symbols[word], state] / scale[word]
                forward[word, state] *= backward[state]
            if word > first:
                backward[:] = 0.0
                _add_product(backward, ahead, transposed)
            if len(counts.start):
                for state in range(states):
                    counts.emission[symbols[word], state] += forward[word, state]
                for state in range(states if word > first else 0):
                    before = forward[word - 1, state]
                    for after in range(states):
                        counts.transition[state, after] += before * ahead[after]
        for state in range(len(counts.start)):
            counts.start[state] += forward[first, state]
            counts.end[state] += forward[last, state]
    for state in range(len(counts.start)):
        for after in range(states):
            counts.transition[state, after] *= transition[state, after]


@kernel
def _add_product(total: np.ndarray, vector: np.ndarray, matrix: np.ndarray) -> None:
    """total += vector @ matrix"""
    for row in range(len(vector)):
        weight = vector[row]
        for column in range(len(total)):
            total[column] += weight * matrix[row, column]


def best_path(hmm: HMM, symbols: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """[words] the states on each sentence's path of greatest weight."""
    with np.errstate(divide="ignore"):
        return _viterbi(HMM(*map(np.log, hmm)), symbols, starts)


@kernel
def _viterbi(logs: HMM, symbols: np.ndarray, starts: np.ndarray) -> np.ndarray:
    start, transition, end, emission = logs
    states = len(start)
    came_from, path = np.zeros((len(symbols), states), np.int32), np.empty(len(symbols), np.int64)
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        best = start + emission[symbols[first]]
        for word in range(first + 1, last + 1):
            previous, best = best, np.full(states, -np.inf)
            for state in range(states):
                for before in range(states):
                    score = previous[before] + transition[before, state]
                    if score > best[state]:
                        best[state], came_from[word, state] = score, before
                best[state] += emission[symbols[word], state]
        path[last] = (best + end).argmax()
        for word in range(last, first, -1):
            path[word - 1] = came_from[word, path[word]]
    return path
