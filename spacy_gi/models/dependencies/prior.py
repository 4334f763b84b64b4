"""The universal prior: fixed weights for what UD trees share, and word order read from the text."""

from typing import Any

import numpy as np

from ...charts.dependency import LEFT, RIGHT
from ...charts.kernel import kernel
from ...charts.layout import Layout
from ...corpus import Corpus
from ...forms import fold

FUNCTION_TAGS = ("ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ")
WEAK_HEADS = ("PRON", "ADV", "NUM", "INTJ")
DEPENDENTS = {
    "VERB": "VERB NOUN PROPN PRON ADV AUX SCONJ PART CCONJ INTJ ADJ",
    "NOUN": "NOUN PROPN ADJ DET NUM ADP CCONJ",
    "PROPN": "NOUN PROPN ADJ DET NUM ADP CCONJ",
    "ADJ": "ADV AUX",
    "PRON": "ADP",
    "NUM": "ADP",
}
# Log-weights
FUNCTION_HEAD, WEAK_HEAD, RULE, CROSSING, MAIN_VERB, AGAINST_ORDER = -6, -2, 2, -2, 2, -1


def estimate(corpus: Corpus, tags: np.ndarray, inventory: dict[str, int]) -> dict[str, Any]:
    """The prior's tables for the symbols of `inventory`, which `tags` [words] holds."""
    names = np.array(["", *inventory] if corpus.universal else [""] * (len(inventory) + 1))
    function = np.isin(names, FUNCTION_TAGS) if corpus.universal else _closed(corpus, tags, names)
    verb = names == "VERB"
    root = FUNCTION_HEAD * function + RULE * verb
    pair = np.zeros((len(names), 2, len(names)))  # [head, side, dependent]
    pair[function] += FUNCTION_HEAD
    pair[np.isin(names, WEAK_HEADS)] += WEAK_HEAD
    for head, dependents in DEPENDENTS.items():
        pair[names == head] += RULE * np.isin(names, dependents.split())

    opens, closes = (np.bincount(tags, at, len(names)) + 2 for at in (corpus.opens, corpus.closes))
    precedes_head = function * np.log(opens / closes).clip(-2, 2)
    pair[:, LEFT] += precedes_head
    pair[:, RIGHT] -= precedes_head

    verb_final = _is_verb_final(corpus, verb[tags], ~function[tags])
    if verb_final:
        pair[verb, RIGHT] += AGAINST_ORDER * (~function + 1.0 * verb)
    else:
        pair[verb, LEFT] += AGAINST_ORDER * verb
    return {"root": np.exp(root), "pair": np.exp(pair), "verb": verb, "verb_final": verb_final}


def _closed(corpus: Corpus, tags: np.ndarray, names: np.ndarray) -> np.ndarray:
    words = corpus.words.map(fold)
    rare = (words.counts() == 1)[words.values]
    share = np.bincount(tags, rare, len(names)) / np.bincount(tags, minlength=len(names)).clip(1)
    return (share < 0.1 * rare.mean()) & (np.arange(len(names)) > 0)


def _is_verb_final(corpus: Corpus, is_verb: np.ndarray, is_content: np.ndarray) -> bool:
    starts = corpus.starts[:-1]
    last_content = np.maximum.reduceat(np.arange(len(is_verb)) * is_content, starts)
    telling = (np.add.reduceat(is_verb, starts) > 0) & (np.add.reduceat(is_content, starts) >= 3)
    return bool(2 * is_verb[last_content[telling]].sum() > telling.sum())


def arc_bias(
    tables: dict[str, Any], corpus: Corpus, tags: np.ndarray, layout: Layout
) -> np.ndarray:
    """The prior's factor for each arc, as a square array."""
    root, pair, verb, final = (tables[name] for name in ("root", "pair", "verb", "verb_final"))
    return _arc_bias(root, pair, verb, final, tags, corpus.stretches, layout.starts, layout.cells)


@kernel
def _arc_bias(
    root: np.ndarray,
    pair: np.ndarray,
    verb: np.ndarray,
    verb_final: bool,
    tags: np.ndarray,
    stretches: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
) -> np.ndarray:
    bias = np.empty(cells[-1])
    for sentence in range(len(starts) - 1):
        start, end, cell = starts[sentence], starts[sentence + 1], cells[sentence]
        main_verb = -1
        for h in range(start, end):
            if verb[tags[h]] and (verb_final or main_verb < 0):
                main_verb = h
        for h in range(start, end):
            for a in range(start, end):
                if a == h:
                    bias[cell] = root[tags[h]] * (np.exp(MAIN_VERB) if h == main_verb else 1.0)
                else:
                    bias[cell] = pair[tags[h], int(a > h), tags[a]] / abs(h - a)
                    bias[cell] *= np.exp(CROSSING) if stretches[h] != stretches[a] else 1.0
                cell += 1
    return bias
