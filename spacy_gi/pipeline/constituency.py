"""gi_constituency: nested spans in `doc.spans["gi"]`."""

from dataclasses import replace

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc, Span

from ..annotations import constituents, marks
from ..annotations.tokens import Tokens
from ..bracketing import UNLABELLED, Bracket, first_crossing
from ..charts.decoders import spans_of_greatest_sum
from ..charts.layout import Layout
from ..corpus import Corpus
from ..errors import SentenceError
from ..models.base import SpanModel
from ..models.constraints import barred_spans
from .parser import Parser


class ConstituencyParser(Parser):
    """Keeps the user's spans, and finds the binary tree of greatest summed posterior."""

    model_kind = SpanModel
    labels = (UNLABELLED,)

    def _annotate(self, docs: list[Doc], tokens: Tokens) -> None:
        kept = [
            (span, first + span.start, first + span.end)
            for doc, first in zip(docs, tokens.doc_starts.tolist())
            if constituents.KEY in doc.spans.data and not self.overwrite
            for span in constituents.users_spans(doc)
        ]
        given = np.array([extent for _, *extent in kept], np.int64).reshape(-1, 2)
        _check(given, docs, tokens)
        guessed, confidences = self._guess(tokens, given)

        starts, ends = np.concatenate([given, guessed]).T
        order = np.lexsort((-ends, starts))
        starts, ends = starts[order], ends[order]
        end_offsets = tokens.offsets[ends - 1] + tokens.columns["LENGTH"][ends - 1].astype(np.int64)
        confidences = np.concatenate([np.ones(len(given)), confidences])[order]
        found = marks.pack(tokens.offsets[starts], end_offsets, confidences, order >= len(given))
        first = tokens.doc_starts[tokens.doc_numbers[starts]]
        rows = list(zip((starts - first).tolist(), (ends - first).tolist(), order.tolist()))
        edges = starts.searchsorted(tokens.doc_starts).tolist()
        label = int(tokens.intern([UNLABELLED])[0])
        for doc, low, high in zip(docs, edges, edges[1:]):
            spans = [
                kept[number][0] if number < len(kept) else Span(doc, start, end, label)
                for start, end, number in rows[low:high]
            ]
            constituents.write(doc, spans, found[low:high].tobytes())

        flags = tokens.sentence_flags()
        for number in np.unique(tokens.doc_numbers[flags != tokens.columns["SENT_START"]]):
            low, high = tokens.doc_starts[number : number + 2]
            docs[number].from_array([SENT_START], flags[low:high])

    def _guess(self, tokens: Tokens, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (start, end) token spans to add to the `given` ones, and their confidences."""
        words, corpus = self._words(tokens)
        brackets = words.searchsorted(given) - [0, 1]
        brackets = brackets[brackets[:, 0] < brackets[:, 1]]
        pieces = replace(corpus, given_brackets=brackets).pieces(self.max_length)
        spans, confidences = self._decode(pieces, self._best_spans)

        sentence = corpus.starts.searchsorted(spans[:, 0], side="right") - 1
        new = spans[:, 1] - spans[:, 0] + 1 < corpus.lengths[sentence]
        sentences = np.column_stack([tokens.sentence_starts[:-1], tokens.sentence_starts[1:]])
        if len(given):
            new &= ~_among(spans, brackets) & ~_cross(words[spans] + [0, 1], given)
            sentences = sentences[~_among(sentences, given)]
        extents = np.concatenate([sentences, words[spans[new]] + [0, 1]])
        return extents, np.concatenate([np.ones(len(sentences)), confidences[new]])

    def _best_spans(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        layout, posteriors = Layout.of(corpus.lengths), self.model.posteriors(corpus)
        posteriors[barred_spans(corpus, layout)] = -self.max_length
        spans = spans_of_greatest_sum(posteriors, layout)
        return spans, posteriors[layout.cell(*spans.T)]


def _among(pairs: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.isin(pairs @ [1 << 32, 1], others @ [1 << 32, 1])


def _cross(spans: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Which (start, end) spans cross a given one? The chart cannot see all such crossings: a given
    span may take in punctuation at its edges, or reach over the pieces of a long sentence."""
    size = max(spans.max(initial=0), given.max()) + 1
    # The innermost given span around each gap between tokens bounds any span with an end there.
    lowest_start, highest_end = np.zeros(size, np.int64), np.full(size, size)
    for start, end in given[(given[:, 0] - given[:, 1]).argsort()].tolist():
        lowest_start[start + 1 : end], highest_end[start + 1 : end] = start, end
    starts, ends = spans.T
    return (starts < lowest_start[ends]) | (ends > highest_end[starts])


def _check(given: np.ndarray, docs: list[Doc], tokens: Tokens) -> None:
    if not len(given):
        return
    brackets = [Bracket(start, end) for start, end in given.tolist()]
    across = given[np.diff(tokens.sentence_numbers[given - [0, 1]]).ravel() > 0]
    crossing = first_crossing(brackets)
    if crossing or len(across):
        token = crossing[1].start if crossing else across[0, 0]
        cause = "a given bracket crosses another, or a sentence boundary"
        raise SentenceError(cause, tokens.sentence_text(token), docs[tokens.doc_numbers[token]])
