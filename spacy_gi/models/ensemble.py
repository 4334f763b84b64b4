"""Several models, or several runs of each, that answer with the mean of their posteriors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..corpus import Corpus
from ..errors import InputError, check_range
from .base import ArcModel, SpanModel, TreeModel


@dataclass(eq=False)
class Ensemble(TreeModel):
    members: dict[str, Any]
    restarts: int
    weights: dict[str, float]

    def __post_init__(self) -> None:
        check_range(self, 1, 1000, restarts=self.restarts)
        check_range(self, 1e-9, **self.weights)
        if unknown := set(self.weights) - set(self.members):
            raise InputError(f"Ensemble: there is a weight for {min(unknown)}, but no such member")

    @property
    def reads_tags(self) -> bool:  # type: ignore[override]
        return any(member.reads_tags for member in self.members.values())

    def runs(self) -> list[tuple[TreeModel, float]]:
        """Each run of each member with its share."""
        runs = [
            (self.as_part(f"{name} {restart}", self.members[name]), self.weights.get(name, 1.0))
            for name in sorted(self.members)
            for restart in range(self.restarts)
        ]
        total = sum(weight for _, weight in runs)
        return [(run, weight / total) for run, weight in runs]

    def parts(self) -> list[TreeModel]:
        return [run for run, _ in self.runs()]

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        return sum(share * run.posteriors(corpus) for run, share in self.runs())  # type: ignore[return-value]


class ArcEnsemble(Ensemble, ArcModel):
    pass


class SpanEnsemble(Ensemble, SpanModel):
    pass


def make_ensemble(
    members: dict[str, Any], restarts: int = 1, weights: dict[str, float] | None = None
) -> Ensemble:
    """members: models of arcs, or of spans, by any names.
    restarts: how many times each is trained, with different seeds.
    weights: of the members in the mean; 1 for any that is not named.
    """
    for kind, ensemble in (ArcModel, ArcEnsemble), (SpanModel, SpanEnsemble):
        if members and all(isinstance(member, kind) for member in members.values()):
            return ensemble(members, restarts, weights or {})
    raise InputError("Ensemble: the members must be all dependency or all constituency models")
