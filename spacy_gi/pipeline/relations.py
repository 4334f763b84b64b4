"""The UD relation that a pair of UPOS tags implies."""

import numpy as np
from spacy.parts_of_speech import IDS

from ..forms import UPOS

_NOMINAL = "NOUN PROPN PRON NUM"
_ANY = " ".join(UPOS)
# Relation, dependents, heads. A later row overrides an earlier one.
_RULES = (
    ("det", "DET", f"{_NOMINAL} ADJ"),
    ("case", "ADP", f"{_NOMINAL} ADJ ADV DET SYM"),
    ("mark", "SCONJ", _ANY),
    ("cc", "CCONJ", _ANY),
    ("aux", "AUX", "VERB"),
    ("cop", "AUX", f"{_NOMINAL} ADJ"),
    ("advmod", "ADV", _ANY),
    ("amod", "ADJ", "NOUN PROPN"),
    ("nummod", "NUM", "NOUN SYM"),
    ("nmod", "NOUN PROPN PRON", "NOUN"),
    ("flat", "PROPN", "PROPN"),
    ("acl", "VERB", "NOUN PROPN PRON"),
    ("discourse", "INTJ", _ANY),
)
LABELS = ("dep", "ROOT", "punct", *(label for label, _, _ in _RULES))

_TABLE = np.zeros((max(IDS.values()) + 1,) * 2, np.int8)  # [head, dependent] index into LABELS
for _label, _dependents, _heads in _RULES:
    _pairs = np.ix_(*([IDS[tag] for tag in tags.split()] for tags in (_heads, _dependents)))
    _TABLE[_pairs] = LABELS.index(_label)


def relations(heads: np.ndarray, pos: np.ndarray, is_punctuation: np.ndarray) -> np.ndarray:
    """[tokens] indices into `LABELS`, given spaCy's numbers for the tags."""
    labels = _TABLE[pos[heads], pos]
    labels[is_punctuation] = LABELS.index("punct")
    labels[heads == np.arange(len(heads))] = LABELS.index("ROOT")
    return labels
