"""Turning a table of rules into an array of weights."""

from functools import cache
from typing import Any

import numpy as np

from ....forms import UPOS

ROOT, OTHER = len(UPOS), UPOS.index("X")  # roles are indices into UPOS, and ROOT as a head
GROUPS = {
    "ANY": " ".join(UPOS),
    "FUNCTION": "ADP AUX CCONJ DET PART SCONJ",
    "CONTENT": "NOUN PROPN VERB ADJ SYM X",
    "NAME": "NOUN PROPN SYM X",
    "NOMINAL": "NOUN PROPN PRON SYM X",
    "NONVERB": "NOUN PROPN PRON ADJ NUM SYM X",
    "MODIFIER": "ADJ DET NUM",
    "WEAK": "PRON ADV NUM INTJ",
    "CLAUSAL": "AUX SCONJ ADV PART INTJ",
}
ARC_CUES = ("-", "log_length", "adjacent", "punctuation", "pause", "outward", "over_same")
WORD_CUE_USES = ("head", "dependent", "over", "link", "twin")
_SIDES = {"before": [[1.0], [0.0]], "after": [[0.0], [1.0]], "side": [[1.0], [-1.0]], "-": 1.0}

Order = dict[str, Any]  # a number, or one for each dependent role


@cache
def members(names: str) -> np.ndarray:
    """[roles + 1] which roles are among some space-separated tags and groups, or ROOT?"""
    tags = " ".join(GROUPS.get(name, name) for name in names.split()).split()
    return np.isin([*UPOS, "ROOT"], tags)


def pattern(heads: str, dependents: str, factors: str, order: Order) -> np.ndarray:
    """[head role, side, dependent role] what a rule's weight is multiplied by."""
    result = members(heads)[:, None, None] * members(dependents)[:ROOT] * np.ones((2, 1))
    for factor in factors.split("*"):
        result = result * (_SIDES[factor] if factor in _SIDES else order[factor])
    return result


def cue_names(rules: list[list[str]]) -> list[str]:
    """The cues in the order of `arcs`: those of the arc, then the words' cues by their use."""
    used = sorted({cue for _, _, cue, *_ in rules})
    return [*ARC_CUES, *(cue for use in WORD_CUE_USES for cue in used if cue.startswith(f"{use}:"))]


def compile_rules(
    rules: list[list[str]], order: Order, rough: bool
) -> tuple[list[str], np.ndarray]:
    """The cues' names, and their weights [head role, side, dependent role, cue]."""
    cues = cue_names(rules)
    weights = np.zeros((ROOT + 1, 2, ROOT, len(cues)), np.float32)
    for heads, dependents, cue, factors, *numbers in rules:
        weights[..., cues.index(cue)] += float(numbers[rough]) * pattern(
            heads, dependents, factors, order
        )
    return cues, weights


def pair_table(dependents: dict[str, str]) -> np.ndarray:
    """[head role or ROOT, dependent role] is the pair among those listed for some heads?"""
    return np.any([np.outer(members(h), members(d)[:ROOT]) for h, d in dependents.items()], axis=0)
