"""The training-free UD parser of Martínez Alonso et al. (2017)."""

from dataclasses import dataclass

import numpy as np

from ...charts.kernel import kernel
from ...charts.layout import Layout
from ...corpus import Corpus
from ...forms import UPOS
from ..base import ArcModel
from . import prior
from .baselines import certain_heads
from .prior.rules import ROOT, members, pair_table

RULES = pair_table(
    {
        "ADJ": "ADV CCONJ",
        "ADV": "CCONJ",
        "NOUN PROPN": "ADJ NOUN PROPN ADP DET NUM CCONJ",
        "VERB": "ADV AUX NOUN PROPN PRON SCONJ VERB CCONJ",
    }
)
CONTENT, VERB = members("ADJ NOUN PROPN VERB"), UPOS.index("VERB")
DAMPING, MAIN_PREDICATE, PAGERANK_STEPS = 0.95, 5.0, 60


@dataclass(eq=False)
class UDP(ArcModel):
    """Ranks content words by PageRank over the arcs that its rules allow, attaches each to the
    nearest higher one, and hangs function words on them. Tags other than UPOS are guessed at."""

    def initialise(self, corpus: Corpus, seed: int) -> None:
        super().initialise(corpus, seed)
        tags, size = self.tag_symbols(corpus), len(self.parameters["tags"]) + 1
        role_of = prior.roles_of_tags(prior.estimate(corpus, tags, size), corpus, tags, size)
        # A determiner counts as a nominal, or articles would hide a language's prepositions.
        adposition, nominal = (
            members(names)[role_of[tags]] for names in ("ADP", "NOUN PROPN PRON DET")
        )
        before, after = (
            np.sum(adposition & beside(nominal)) for beside in (corpus.following, corpus.previous)
        )
        head_side = 1 * members("AUX DET SCONJ CCONJ")[:ROOT]  # 1: the head is on the right
        head_side[UPOS.index("ADP")] = 1 if before > after else -1
        self.parameters.update(role_of=role_of, head_side=head_side)

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        roles = self.parameters["role_of"][self.tag_symbols(corpus)]
        heads = _parse(roles, corpus.starts, RULES, CONTENT, self.parameters["head_side"])
        return certain_heads(heads, Layout.of(corpus.lengths))


@kernel
def _parse(
    roles: np.ndarray,
    starts: np.ndarray,
    rules: np.ndarray,
    content: np.ndarray,
    head_side: np.ndarray,
) -> np.ndarray:
    heads = np.empty(len(roles), np.int64)
    for sentence in range(len(starts) - 1):
        start = starts[sentence]
        role = roles[start : starts[sentence + 1]]
        n, rank = len(role), _pagerank(role, rules, content)
        placed, done = np.zeros(n, np.bool_), np.zeros(n, np.bool_)
        for step in range(n):
            a = -1  # the best word left, content words first
            for word in range(n):
                key = content[role[word]], rank[word]
                if not done[word] and (a < 0 or key > (content[role[a]], rank[a])):
                    a = word
            head, least = a, 4 * n
            for h in range(n):  # the nearest, dropping first the rule and then the side
                wrong_side = head_side[role[a]] * (h - a) < 0
                cost = abs(h - a) + n * (not rules[role[h], role[a]]) + 2 * n * wrong_side
                if placed[h] and cost < least:
                    head, least = h, cost
            heads[start + a], done[a] = start + head, True
            placed[a] = content[role[a]] or step == 0
    return heads


@kernel
def _pagerank(role: np.ndarray, rules: np.ndarray, content: np.ndarray) -> np.ndarray:
    """Each word passes its rank to the words that may head it."""
    n, main = len(role), 0
    for word in range(n - 1, -1, -1):
        if role[word] == VERB or (content[role[word]] and role[main] != VERB):
            main = word
    restart = np.full(n, 1 / (n - 1 + MAIN_PREDICATE))
    restart[main] *= MAIN_PREDICATE
    exits = np.zeros(n)
    for a in range(n):
        for h in range(n):
            exits[a] += h != a and rules[role[h], role[a]]
    rank = restart.copy()
    for _ in range(PAGERANK_STEPS):
        passed, kept = np.zeros(n), 1.0
        for a in range(n):
            kept -= DAMPING * rank[a] * (exits[a] > 0)
            for h in range(n):
                if h != a and rules[role[h], role[a]]:
                    passed[h] += DAMPING * rank[a] / exits[a]
        for word in range(n):
            rank[word] = passed[word] + kept * restart[word]
    return np.rint(rank * 1e9)  # so that like words tie, and keep their reading order
