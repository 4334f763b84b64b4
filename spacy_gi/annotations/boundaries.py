"""Where sentences begin. Arrays have a value for each token of a batch of Docs."""

import numpy as np

from ..forms import Kind

_ENDS = (Kind.FINAL | Kind.NEWLINE).value
_TRAILS = (Kind.SPACE | Kind.FINAL | Kind.CLOSING).value


def by_punctuation(kinds: np.ndarray, spaced: np.ndarray, docs: np.ndarray) -> np.ndarray:
    """The tokens that begin a sentence after final punctuation or a newline in the same Doc.

    `spaced` says whether whitespace precedes a token; `docs` is the number of its Doc.
    Closing quotes, and marks that are written on to the sentence, stay with it.
    """
    attached_mark = (
        (kinds & Kind.PUNCTUATION.value > 0) & (kinds & Kind.OPENING.value == 0) & ~spaced
    )
    openers = np.flatnonzero((kinds & _TRAILS == 0) & ~attached_mark)
    endings = (kinds & _ENDS > 0).cumsum()[openers]
    return openers[1:][(np.diff(endings) > 0) & (np.diff(docs[openers]) == 0)]


def made_by_partial_trees(
    starts: np.ndarray, kinds: np.ndarray, heads: np.ndarray, docs: np.ndarray
) -> np.ndarray:
    """Which `starts` are accidents of a partial tree? A token without a head has -1 in `heads`.

    spaCy begins a sentence at the left edge of each root, even if that is only as far as the
    arcs given so far reach. Such a start follows no finished sentence, or has an arc across it.
    """
    tokens = np.arange(len(heads))
    has_root = np.add.reduceat(heads == tokens, starts) > 0
    unfinished = ~has_root & (np.add.reduceat(kinds & _ENDS, starts) == 0)
    accident = np.concatenate([[False], has_root[1:] & unfinished[:-1]])
    arcs = np.minimum(tokens, heads)[heads >= 0], np.maximum(tokens, heads)[heads >= 0]
    opened, closed = (np.bincount(end + 1, minlength=len(heads) + 1).cumsum() for end in arcs)
    return (accident | (opened > closed)[starts]) & (np.diff(docs[starts], prepend=-1) == 0)
