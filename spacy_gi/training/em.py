"""The one EM loop."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..corpus import Corpus
from ..errors import check_range
from ..models.base import EMModel, Statistics, TreeModel
from .progress import ProgressBar
from .workers import chunks, mapper


@dataclass(frozen=True)
class EM:
    """Fits a model to a seeded sample of short sentences.

    iterations: the most that are run.
    tolerance: stop once the objective per word rises by less than this.
    max_length: the longest sentence in the sample, in words.
    max_words: the size of the sample.
    """

    iterations: int = 40
    tolerance: float = 1e-4
    max_length: int = 30
    max_words: int = 50_000

    def __post_init__(self) -> None:
        check_range(self, 0, iterations=self.iterations, tolerance=self.tolerance)
        check_range(self, 1, max_words=self.max_words)
        check_range(self, 1, 200, max_length=self.max_length)

    def train(
        self, model: TreeModel, corpus: Corpus, seed: int = 0, threads: int = 0
    ) -> list[float]:
        """Fit `model` in place. Returns the objective per word before each M-step."""
        sample = corpus.sample(self.max_length, self.max_words, seed)
        model.initialise(sample, seed)
        if not isinstance(model, EMModel):
            return []
        parts = [sample.take(chunk) for chunk in chunks(sample.lengths)]
        history: list[float] = []
        title = type(model).__name__
        with mapper(threads, len(parts)) as each, ProgressBar(title, self.iterations) as progress:
            encoded = list(each(model.encode, parts))
            while len(history) < self.iterations and not self._has_converged(history):
                log_likelihood, counts = _add_up(each(model.expect, encoded))
                history.append(float((log_likelihood + model.penalty()) / sample.starts[-1]))
                model.maximise(counts)
                progress.advance(f"objective {history[-1]:.4f}")
        return history

    def _has_converged(self, history: list[float]) -> bool:
        return len(history) > 1 and abs(history[-1] - history[-2]) < self.tolerance


def _add_up(parts: Iterable[Statistics]) -> Statistics:
    """Always in the same order, so that rounding does not depend on the threads."""
    parts = iter(parts)
    total, counts = next(parts)
    for part in parts:
        total += part.log_likelihood
        for table, more in zip(counts, part.counts):
            table += more
    return Statistics(total, counts)
