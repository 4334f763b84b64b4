"""The product of the DMV and the CCM (Klein and Manning 2004)."""

from dataclasses import dataclass, field

import numpy as np

from ...charts import joint
from ...charts.decoders import heads_of_greatest_sum
from ...charts.kernel import kernel
from ...charts.layout import Layout
from ...corpus import Corpus
from ...errors import InputError
from ..base import ArcModel, EMModel, Statistics
from ..dependencies.dmv import DMV
from .ccm import CCM, ConstituentContext
from .phrases import PhraseDecoder, Phrases, of_greatest_sum

MAX_LENGTH = 120  # the chart then takes about 220 MB


@dataclass(eq=False)
class DMVxCCM(ArcModel, EMModel, PhraseDecoder):
    """Each attachment builds a span. Both parts are re-estimated from the joint posterior.

    Its `posteriors` are over arcs. Its `phrases` are those of one derivation of the heads that
    gi_dependency finds with the same model.

    dmv, ccm: the parts, with their own settings.
    """

    dmv: DMV = field(default_factory=DMV)
    ccm: ConstituentContext = field(default_factory=CCM)

    @property
    def factors(self) -> tuple[DMV, ConstituentContext]:
        return self.as_part("dmv", self.dmv), self.as_part("ccm", self.ccm)

    @property
    def is_monotonic(self) -> bool:
        return self.dmv.is_monotonic and self.ccm.is_monotonic

    def initialise(self, corpus: Corpus, seed: int) -> None:
        self.parameters.update(dmv={}, ccm={})
        for part in self.factors:
            part.initialise(corpus, seed)

    def encode(self, corpus: Corpus) -> joint.Sentences:
        if corpus.lengths.max() > MAX_LENGTH:
            raise InputError(f"DMVxCCM needs a max_length of at most {MAX_LENGTH}")
        dmv, ccm = self.factors
        return joint.Sentences(dmv.encode(corpus), ccm.encode(corpus))

    def _sum(self, sentences: joint.Sentences, posteriors: bool) -> joint.Expectation:
        dmv, ccm = self.factors
        return joint.expect(dmv.grammar, ccm.parameters["odds"], sentences, posteriors=posteriors)

    def expect(self, encoded: joint.Sentences) -> Statistics:
        found = self._sum(encoded, posteriors=False)
        return Statistics(found.log_z.sum(), (found.span_counts, *found.arc_counts))

    def maximise(self, counts: tuple[np.ndarray, ...]) -> None:
        dmv, ccm = self.factors
        ccm.maximise(counts[:1])
        dmv.maximise(counts[1:])

    def penalty(self) -> float:
        return sum(part.penalty() for part in self.factors)

    def posteriors(self, corpus: Corpus) -> np.ndarray:
        return self._sum(self.encode(corpus), posteriors=True).arc_posteriors

    def phrases(self, corpus: Corpus) -> Phrases:
        layout, found = Layout.of(corpus.lengths), self._sum(self.encode(corpus), posteriors=True)
        heads = heads_of_greatest_sum(found.arc_posteriors, layout)
        agrees = _built_by(heads, layout)
        spans = of_greatest_sum(
            corpus, np.where(agrees, found.span_posteriors, -layout.longest)
        ).spans
        return Phrases.read(spans, layout, found.span_posteriors)


@kernel
def _built_by(heads: np.ndarray, layout: Layout) -> np.ndarray:
    """A square array: is the span a head with some of its dependents, each of them complete?

    That is so if just one word has an arc to or from outside, as the root has.
    """
    starts, cells, _ = layout
    lowest, highest = np.minimum(heads, np.arange(len(heads))), heads.copy()
    for word, head in enumerate(heads):
        lowest[head] = min(lowest[head], word if word != head else -1)
        highest[head] = max(highest[head], word)
    built = np.zeros(cells[-1], np.bool_)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for first in range(start, end):
            for last in range(first, end):
                linked = 0
                for word in range(first, last + 1):
                    linked += lowest[word] < first or highest[word] > last
                built[cells[sentence] + (first - start) * (end - start) + last - start] = (
                    linked == 1
                )
    return built
