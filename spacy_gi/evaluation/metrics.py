"""Scores of predicted Docs against gold Docs with the same tokens. Each is from 0 to 1.

A guess on a gold Doc is not gold. A function returns nothing if there is nothing to score.
"""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..annotations import constituents
from ..annotations.tokens import Tokens
from .protocols import Protocol

Scores = dict[str, float]


def _lengths(gold: Tokens) -> np.ndarray:
    """[sentences] in words."""
    return np.bincount(gold.sentence_numbers, gold.is_word).astype(np.int64)


def _within(lengths: np.ndarray, allowed: range) -> np.ndarray:
    return (allowed.start <= lengths) & (lengths < allowed.stop)


def _relations(tokens: Tokens) -> np.ndarray:
    layer = tokens.layer("DEP")
    return np.array([name.lower().partition(":")[0] for name in layer.names])[layer.values]


def dependency_scores(docs: Sequence[Doc], gold_docs: Sequence[Doc], protocol: Protocol) -> Scores:
    """Accuracy pooled over the words that have a gold head. Relation subtypes are ignored."""
    found, gold = Tokens(docs), Tokens(gold_docs)
    counted = _within(_lengths(gold), protocol.dependency_lengths)[gold.sentence_numbers]
    counted &= gold.users("HEAD") & ~gold.is_space
    words = counted & gold.is_word
    if not words.any():
        return {}
    directed = found.heads == gold.heads
    reversed_arc = (found.heads >= 0) & (gold.heads[found.heads] == np.arange(len(gold)))
    return {
        "uas": float(directed[words].mean()),
        "undirected": float((directed | reversed_arc)[words].mean()),
        "las": float((directed & (_relations(found) == _relations(gold)))[words].mean()),
        "uas_with_punctuation": float(directed[counted].mean()),
    }


def _extents(docs: Sequence[Doc], firsts: np.ndarray, *, guesses: bool) -> np.ndarray:
    """[spans, 2] the start and end of each constituent, counted through all the Docs."""
    extents = [
        (first + bracket.start, first + bracket.end)
        for doc, first in zip(docs, firsts.tolist())
        for bracket in constituents.read(doc)
        if guesses or bracket.confidence is None
    ]
    return np.array(extents, np.int64).reshape(-1, 2)


def bracket_scores(docs: Sequence[Doc], gold_docs: Sequence[Doc], protocol: Protocol) -> Scores:
    """Unlabelled F1 over sets of spans of two or more words, in sentences that have a gold one."""
    gold = Tokens(gold_docs)
    words, lengths = np.flatnonzero(gold.is_word), _lengths(gold)
    sentence_of = gold.sentence_numbers[words]

    def inner_spans(extents: np.ndarray) -> np.ndarray:
        """Distinct (first word, end) rows, without single words and whole sentences."""
        spans = np.unique(words.searchsorted(extents), axis=0)
        spans = spans[spans[:, 1] - spans[:, 0] > 1]
        return spans[spans[:, 1] - spans[:, 0] < lengths[sentence_of[spans[:, 0]]]]

    gold_extents = _extents(gold_docs, gold.doc_starts, guesses=False)
    wanted, found = map(inner_spans, (gold_extents, _extents(docs, gold.doc_starts, guesses=True)))
    both = found[np.isin(found @ [1 << 32, 1], wanted @ [1 << 32, 1])]
    wanted, found, both = (
        np.bincount(sentence_of[spans[:, 0]], minlength=len(lengths)) + protocol.whole_sentence
        for spans in (wanted, found, both)
    )
    bracketed = np.isin(np.arange(len(lengths)), gold.sentence_numbers[gold_extents[:, 0]])
    counted = _within(lengths, protocol.bracket_lengths) & bracketed & (wanted > 0)
    if not counted.any():
        return {}
    matched, sizes = 2 * both[counted], (wanted + found)[counted]
    return {
        "sentence_f1": float((matched / sizes).mean()),
        "corpus_f1": float(matched.sum() / sizes.sum()),
    }


def class_scores(docs: Sequence[Doc], gold_docs: Sequence[Doc], protocol: Protocol) -> Scores:
    """Induced classes against gold UPOS, or else XPOS, over all tagged tokens."""
    gold, classes = Tokens(gold_docs), Tokens(docs).layer("CLASS")
    gold.forget_guesses()
    field = next(filter(gold.has_tags, ("POS", "TAG")), None)
    if field is None or not any(classes.names):
        return {}
    tags, tagged = gold.layer(field), (gold.columns[field] > 0) & ~gold.is_space
    joint = np.zeros((len(classes.names), len(tags.names)))
    np.add.at(joint, (classes.values[tagged], tags.values[tagged]), 1 / tagged.sum())
    apart = _entropy(joint.sum(axis=0)) + _entropy(joint.sum(axis=1))
    return {
        "many_to_one": float(joint.max(axis=1).sum()),
        "v_measure": 2 * (apart - _entropy(joint)) / apart if apart > 1e-12 else 1.0,
    }


def _entropy(probabilities: np.ndarray) -> float:
    positive = probabilities[probabilities > 0]
    return float(-(positive * np.log(positive)).sum())
