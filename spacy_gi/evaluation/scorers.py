"""The metrics as spaCy scorers, for `spacy train` and `nlp.evaluate`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.training import Example

from . import metrics
from .protocols import Protocol, named


def _score(
    metric: Callable[..., metrics.Scores],
    headline: str,
    protocol: Protocol,
    examples: Iterable[Example],
    **unused: Any,
) -> dict[str, float | None]:
    """Examples whose two sides are tokenised differently are left out."""
    alike = [e for e in examples if e.x.to_array("ORTH").tolist() == e.y.to_array("ORTH").tolist()]
    scores = metric([e.predicted for e in alike], [e.reference for e in alike], protocol)
    return {f"gi_{headline}": None} | {f"gi_{name}": score for name, score in scores.items()}


def make_dependency_scorer(protocol: str = "standard") -> Callable[..., dict[str, Any]]:
    return partial(_score, metrics.dependency_scores, "uas", named(protocol))


def make_bracket_scorer(protocol: str = "standard") -> Callable[..., dict[str, Any]]:
    return partial(_score, metrics.bracket_scores, "sentence_f1", named(protocol))


def make_class_scorer() -> Callable[..., dict[str, Any]]:
    return partial(_score, metrics.class_scores, "many_to_one", named("standard"))
