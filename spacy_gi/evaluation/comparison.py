"""A pipeline and the baselines, on the same input and through the same scorer."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.tokens import Tokens
from ..models.constituents.baselines import Branching, RandomBrackets
from ..models.dependencies.baselines import Chain, RandomHeads
from ..pipeline.constituency import ConstituencyParser
from ..pipeline.dependency import DependencyParser
from ..pipeline.parser import Parser
from ..pipeline.tagger import Tagger
from ..training.em import EM
from . import metrics
from .protocols import Protocol

_ARC_BASELINES = {
    "next word": Chain("next"),
    "previous word": Chain("previous"),
    "random": RandomHeads(),
}
_SPAN_BASELINES = {
    "right-branching": Branching("right", punctuation=False),
    "right-branching, punctuation": Branching("right"),
    "left-branching": Branching("left", punctuation=False),
    "left-branching, punctuation": Branching("left"),
    "random": RandomBrackets(),
}
_TASKS: dict[type, tuple[Callable[..., metrics.Scores], dict[str, Any]]] = {
    DependencyParser: (metrics.dependency_scores, _ARC_BASELINES),
    ConstituencyParser: (metrics.bracket_scores, _SPAN_BASELINES),
    Tagger: (metrics.class_scores, {}),
}


def shown_tags(nlp: Language) -> list[str]:
    """The gold columns that a pipeline may see: those that its parsers were trained on."""
    parsers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Parser)]
    return sorted({field for parser in parsers for field in parser.learnt.get("shown", [])})


def inputs(gold: Sequence[Doc], tags: Sequence[str]) -> list[Doc]:
    """New Docs with the gold words, sentences and `tags` columns, and nothing else."""
    tokens = Tokens(gold)
    tokens.forget_guesses()
    fields = ["SENT_START", *tags]
    values = np.column_stack([tokens.sentence_flags(), *(tokens.columns[tag] for tag in tags)])
    return [
        Doc(doc.vocab, doc.to_array("ORTH").tolist(), doc.to_array("SPACY").tolist()).from_array(
            fields, values[rows]
        )
        for doc, rows in zip(gold, tokens.per_doc())
    ]


def compare(
    nlp: Language,
    gold: Sequence[Doc],
    protocol: Protocol,
    tags: Sequence[str],
    parsed: Sequence[Doc] = (),
) -> tuple[metrics.Scores, dict[str, metrics.Scores]]:
    """The pipeline's scores, and each baseline's. All see words, sentences and `tags`.

    `parsed` is the pipeline's output for those inputs, if the caller has it already.
    """
    docs = inputs(gold, tags)
    tokens, parsed = Tokens(docs), parsed or list(nlp.pipe(inputs(gold, tags)))
    scores: metrics.Scores = {}
    baselines: dict[str, metrics.Scores] = {}
    for _, pipe in nlp.pipeline:
        if type(pipe) not in _TASKS:
            continue
        metric, models = _TASKS[type(pipe)]
        if found := metric(parsed, gold, protocol):
            scores |= found
            for name, model in models.items():
                baseline = type(pipe)(
                    name, model, 0, None, EM(), max_length=500, overwrite=True, threads=0
                )
                baseline.fit(tokens)
                baselines.setdefault(name, {}).update(
                    metric(list(baseline.pipe(docs)), gold, protocol)
                )
    return scores, baselines
