"""Which tree is written for a model, or for the runs of an ensemble."""

from collections.abc import Sequence

import numpy as np

from ...charts.layout import Layout
from ...corpus import Corpus
from ..base import TreeModel
from ..chance import random_square
from .grammars import GrammarModel
from .phrases import PhraseDecoder, Phrases, of_greatest_sum
from .posterior_inference import infer_spans, tally


def decode(model: TreeModel, runs: Sequence[TreeModel], corpus: Corpus) -> Phrases:
    """`runs` are the models that `model` consists of. Categories are those of the first PCFG.

    If all are PCFGs with the decoder "splits", their sampled trees are pooled.
    """
    if isinstance(model, PhraseDecoder):
        return model.phrases(corpus)
    grammars = [run for run in runs if isinstance(run, GrammarModel)]
    if [grammar.decoder for grammar in grammars] == ["splits"] * len(runs):
        return _by_splits(grammars, corpus)
    if not isinstance(model, GrammarModel):
        categories = grammars[0].likeliest_categories(corpus) if grammars else None
        return of_greatest_sum(corpus, model.posteriors(corpus), categories)
    posteriors, categories = model.labelled_posteriors(corpus)
    if model.decoder == "spans":
        return of_greatest_sum(corpus, posteriors, categories)
    nodes = model.best_trees(corpus)
    nodes = nodes[nodes[:, 0] < nodes[:, 1]]
    found = Phrases.read(nodes[:, :2], Layout.of(corpus.lengths), posteriors)
    return found._replace(categories=nodes[:, 2])


def _by_splits(runs: Sequence[GrammarModel], corpus: Corpus) -> Phrases:
    """A phrase's posterior is the share of the sampled trees that have it."""
    layout, first = Layout.of(corpus.lengths), runs[0]
    has_span = np.hstack([tally(run.sample_trees(corpus, run.samples, 0), layout) for run in runs])
    spans = infer_spans(has_span, layout, first.flatten, random_square(corpus, 0))
    return Phrases.read(spans, layout, has_span.mean(axis=1), first.likeliest_categories(corpus))
