"""Scores of predicted Docs against gold Docs with the same tokens. Each is from 0 to 1.

A guess on a gold Doc is not gold. A function returns nothing if there is nothing to score.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..annotations.tokens import Tokens
from .brackets import align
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


def bracket_scores(docs: Sequence[Doc], gold_docs: Sequence[Doc], protocol: Protocol) -> Scores:
    """Unlabelled scores over sets of spans of two or more words, in sentences that have a gold one.

    Precision and recall are pooled. Recall-homogeneity (Jin, Oh and Schuler 2021) always counts the
    whole sentence: it is recall times the share of the gold labels' entropy that ours explain.
    """
    sentences = align(docs, gold_docs, protocol)
    if not sentences:
        return {}
    sets = (sentence.scored(protocol.whole_sentence) for sentence in sentences)
    wanted, found, both = np.array([(len(g), len(f), len(g & f)) for g, f in sets]).T
    matched = [
        (s.gold[span], s.found[span]) for s in sentences for span in s.gold if span in s.found
    ]
    gold_labels, labels, pairs = (
        _entropy(np.array(list(Counter(events).values())) / len(matched))
        for events in (*zip(*matched), matched)
    )
    homogeneity = max(0.0, 1 - (pairs - labels) / gold_labels) if gold_labels > 1e-12 else 1.0
    return {
        "sentence_f1": float((2 * both / (wanted + found)).mean()),
        "corpus_f1": float(2 * both.sum() / (wanted + found).sum()),
        "precision": float(both.sum() / max(found.sum(), 1)),
        "recall": float(both.sum() / wanted.sum()),
        "recall_homogeneity": homogeneity * len(matched) / sum(len(s.gold) for s in sentences),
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
