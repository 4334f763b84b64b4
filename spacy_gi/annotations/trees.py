"""The getters that walk a constituency tree. Every token is a leaf."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from spacy.tokens import Span, Token

from ..bracketing import Bracket, embedding_depth, first_crossing, leaf_tag, parents_first, to_penn
from ..errors import InputError
from .constituents import read_sentence
from .tokens import Tokens


def _locate(node: Span | Token) -> tuple[Span, list[Bracket], list[Bracket]]:
    """The node as a Span, the brackets around it, and those at or below it, parents first."""
    span = node.doc[node.i : node.i + 1] if isinstance(node, Token) else node
    if not len(span):
        raise InputError("an empty span is not a constituent")
    bounded = span.doc.has_annotation("SENT_START")
    sentence = span[0].sent if bounded else span.doc[:]
    brackets = read_sentence(sentence)
    if first_crossing(brackets):
        raise InputError('two spans in doc.spans["gi"] cross, so they are not a tree')
    if not brackets or brackets[0][:2] != (sentence.start, sentence.end):
        brackets.insert(0, Bracket(sentence.start, sentence.end))
    extent = span.start, span.end
    below = [b for b in brackets if span.start <= b.start and b.end <= span.end]
    if len(span) > 1 and (not below or below[0][:2] != extent):
        raise InputError(f"tokens {span.start} to {span.end} are not a constituent")
    around = [b for b in brackets if b.start <= span.start and span.end <= b.end]
    return span, [b for b in around if b[:2] != extent], below


def _nodes(span: Span, brackets: list[Bracket]) -> list[Bracket]:
    """The brackets and the leaves, parents first. A unary chain appears once, by its top label."""
    leaves = [Bracket(i, i + 1, "") for i in range(span.start, span.end)]
    return parents_first({b[:2]: b for b in reversed(brackets + leaves)}.values())


def parse_string(node: Span | Token) -> str:
    span, _, below = _locate(node)
    return printed(span, below)


def printed(span: Span, brackets: list[Bracket]) -> str:
    leaves = [(leaf_tag(token.text, token.tag_, token.pos_), token.text) for token in span]
    return to_penn(leaves, brackets, span.start)


def nltk_tree(node: Span | Token) -> Any:
    """The printed tree as an `nltk.Tree`."""
    try:
        from nltk import Tree
    except ImportError:
        raise ImportError("gi_nltk_tree needs NLTK; run: pip install nltk") from None
    return Tree.fromstring(parse_string(node))


def depth(node: Span | Token) -> int:
    """The embedding depth of the tree over the node's words, as a depth bound counts it."""
    span, _, below = _locate(node)
    before = [0, *accumulate(Tokens([span.doc]).is_word[span.start : span.end].tolist())]
    return embedding_depth(
        (before[b.start - span.start], before[b.end - span.start]) for b in below
    )


def constituents(node: Span | Token) -> Iterator[Span]:
    span, _, below = _locate(node)
    return iter([Span(span.doc, start, end, label) for start, end, label, _ in _nodes(span, below)])


def children(node: Span | Token) -> Iterator[Span]:
    span, _, below = _locate(node)
    found, covered = [], span.start
    for start, end, label, _ in _nodes(span, below)[1:]:
        if start >= covered:
            found.append(Span(span.doc, start, end, label))
            covered = end
    return iter(found)


def parent(node: Span | Token) -> Span | None:
    span, around, _ = _locate(node)
    if not around:
        return None
    start, end, label, _ = next(b for b in around if b[:2] == around[-1][:2])
    return Span(span.doc, start, end, label)


def labels(node: Span | Token) -> tuple[str, ...]:
    span, _, below = _locate(node)
    return tuple(b.label for b in below if b[:2] == (span.start, span.end))


def confidence(node: Span) -> float:
    """The posterior of a guessed span; 1 for a leaf, a sentence or a span of the user's."""
    _, _, below = _locate(node)
    return below[0].confidence if below and below[0].confidence is not None else 1.0
