"""Trees as nested brackets over token positions, and their one-line Penn notation."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .forms import is_punctuation

UNLABELLED = "X"  # the label of a constituent that has no category, and of a word without a tag


class Bracket(NamedTuple):
    start: int
    end: int  # exclusive
    label: str = UNLABELLED
    confidence: float | None = None  # only a guess has one


def parents_first(brackets: Iterable[Bracket]) -> list[Bracket]:
    return sorted(brackets, key=lambda bracket: (bracket.start, -bracket.end))


def crosses(one: Bracket, other: Bracket) -> bool:
    return one.start < other.start < one.end < other.end or (
        other.start < one.start < other.end < one.end
    )


def first_crossing(brackets: Iterable[Bracket]) -> tuple[Bracket, Bracket] | None:
    """Two brackets that overlap without nesting, if there are any."""
    around: list[Bracket] = []
    for bracket in parents_first(brackets):
        while around and around[-1].end <= bracket.start:
            around.pop()
        if around and crosses(around[-1], bracket):
            return around[-1], bracket
        around.append(bracket)
    return None


def escape(text: str) -> str:
    return re.sub(r"\s", "_", text).replace("(", "-LRB-").replace(")", "-RRB-")


def unescape(text: str) -> str:
    return text.replace("-LRB-", "(").replace("-RRB-", ")")


def leaf_tag(form: str, xpos: str, upos: str) -> str:
    return xpos or upos or ("PUNCT" if is_punctuation(form) else "")


def to_penn(leaves: Sequence[tuple[str, str]], brackets: Iterable[Bracket], start: int = 0) -> str:
    """Print (tag, form) leaves, the first of which is token `start`, inside nested brackets."""
    parts = [f"({escape(tag or UNLABELLED)} {escape(form)})" for tag, form in leaves]
    for bracket in reversed(parents_first(brackets)):
        first, last = bracket.start - start, bracket.end - 1 - start
        parts[first] = f"({escape(bracket.label or UNLABELLED)} {parts[first]}"
        parts[last] += ")"
    return " ".join(parts)
