"""The constituents in `doc.spans["gi"]`, as brackets."""

import struct
from bisect import bisect_left
from itertools import accumulate
from operator import attrgetter

import numpy as np
import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..bracketing import Bracket, is_induced, parents_first
from ..errors import InputError
from . import marks

KEY = "gi"
_FIELDS = attrgetter("id", "kb_id", "label", "start", "end", "start_char", "end_char")
STALE = "the Doc was retokenised after its constituents were found; parse it again"


def write(doc: Doc, spans: list[Span], span_marks: bytes) -> None:
    """Set the constituents. They come parents first, and each has a mark."""
    doc.spans.data[KEY] = SpanGroup(doc, name=KEY, spans=spans)
    marks.store(doc, {"SPANS": span_marks, "tokens": len(doc)})


def write_brackets(doc: Doc, brackets: list[Bracket], spans: list[Span] | None = None) -> None:
    """Set the constituents from brackets, parents first, and their Spans if those exist."""
    spans = spans or [Span(doc, start, end, label) for start, end, label, _ in brackets]
    rows = [
        (
            span.start_char,
            span.end_char,
            1.0 if confidence is None else confidence,
            confidence is not None,
        )
        for span, (_, _, _, confidence) in zip(spans, brackets)
    ]
    write(doc, spans, np.array(rows, marks.MARK).tobytes())


def _stored(doc: Doc) -> list[tuple]:
    """(id, kb id, label, start, end, start character, end character, confidence or None)."""
    if KEY not in doc.spans.data:
        return []
    guesses = {(a, b): p for a, b, p, guess in marks.read(doc, "SPANS").tolist() if guess}
    try:
        rows = list(map(_FIELDS, doc.spans[KEY]))
    except IndexError:  # after retokenising, only the group's bytes still have all its spans
        packed = srsly.msgpack_loads(doc.spans[KEY].to_bytes())["spans"]
        rows = [struct.unpack(">QQQllll", span) for span in packed]
    ours = {label for label in {row[2] for row in rows} if is_induced(doc.vocab.strings[label])}
    return [(*row, guesses.get(row[5:]) if row[2] in ours else None) for row in rows]


def users_spans(doc: Doc) -> list[Span]:
    """The constituents that are not guesses, on the Doc's present tokens."""
    spans = [
        doc.char_span(start, end, label, kb_id, span_id=span_id, alignment_mode="expand")
        for span_id, kb_id, label, _, _, start, end, confidence in _stored(doc)
        if confidence is None
    ]
    return [span for span in spans if span]


def users_spans_in(docs: list[Doc]) -> tuple[list[Span], np.ndarray]:
    """The `users_spans` of a batch, and their (start, end) [spans, 2] counted through its Docs."""
    spans, extents = [], []
    for doc, first in zip(docs, accumulate(map(len, docs), initial=0)):
        for span in users_spans(doc):
            spans.append(span)
            extents.append((first + span.start, first + span.end))
    return spans, np.array(extents, np.int64).reshape(-1, 2)


def read(doc: Doc) -> list[Bracket]:
    """All the constituents, parents first."""
    stored = [row for row in _stored(doc) if row[3] < row[4]]
    if not stored:
        return []
    offsets, lengths = doc.to_array(["IDX", "LENGTH"]).T
    starts, ends = offsets.tolist(), (offsets + lengths).tolist()
    if marks.stored(doc).get("tokens", len(doc)) != len(doc) or any(
        end > len(doc) or (starts[start], ends[end - 1]) != (start_char, end_char)
        for _, _, _, start, end, start_char, end_char, _ in stored
    ):
        raise InputError(STALE)
    labels = doc.vocab.strings
    return parents_first(Bracket(row[3], row[4], labels[row[2]], row[7]) for row in stored)


def read_sentence(sentence: Span) -> list[Bracket]:
    """One sentence's constituents, found without reading the rest if they are as we left them."""
    doc = sentence.doc
    if KEY not in doc.spans:
        raise InputError("the Doc has no constituents; run it through gi_constituency")
    group, span_marks = doc.spans[KEY], marks.read(doc, "SPANS")
    if len(group) == len(span_marks) and marks.stored(doc).get("tokens") == len(doc):
        ends = sentence.start_char, sentence.end_char
        low, high = (bisect_left(span_marks["offset"], offset) for offset in ends)
        found = [
            Bracket(
                span.start,
                span.end,
                span.label_,
                confidence if guess and is_induced(span.label_) else None,
            )
            for span, (start, end, confidence, guess) in zip(
                map(group.__getitem__, range(low, high)), span_marks[low:high].tolist()
            )
            if (span[0].idx, span[-1].idx + len(span[-1])) == (start, end)
            and span.end <= sentence.end
        ]
        if found and len(found) == high - low:
            return found
    return [b for b in read(doc) if sentence.start <= b.start and b.end <= sentence.end]
