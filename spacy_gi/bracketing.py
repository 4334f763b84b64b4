"""Trees as nested brackets over token positions, and their one-line Penn notation."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from .forms import is_punctuation

UNLABELLED = "X"  # the label of a constituent that has no category, and of a word without a tag
_INDUCED = re.compile(rf"{UNLABELLED}\d*", re.ASCII)


class Bracket(NamedTuple):
    start: int
    end: int  # exclusive
    label: str = UNLABELLED
    confidence: float | None = None  # only a guess has one


def category_label(category: int) -> str:
    """X0, X1 and so on for the induced categories, and X for a negative number."""
    return f"{UNLABELLED}{category}" if category >= 0 else UNLABELLED


def is_induced(label: str) -> bool:
    """Could a model have written this label? A bracket with any other is the user's."""
    return _INDUCED.fullmatch(label) is not None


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


def embedding_depth(extents: Iterable[tuple[int, int]]) -> int:
    """How deeply a tree of (start, end) phrases is centre-embedded, the whole tree being at 1.

    A phrase is one deeper than its parent if it does not end that parent, unless it begins a parent
    that is itself such a phrase, or the root. Branching to one side alone thus has depth 1.
    """
    around: list[tuple[int, int, int, bool]] = []  # start, end, depth, does it end its parent?
    deepest = 1
    for start, end in sorted(set(extents), key=lambda extent: (extent[0], -extent[1])):
        if end - start < 2:
            continue
        while around and around[-1][1] <= start:
            around.pop()
        outer_start, outer_end, depth, outer_is_last = (around or [(start, -1, 1, False)])[-1]
        depth += end != outer_end and (outer_is_last or start != outer_start)
        around.append((start, end, depth, end == outer_end))
        deepest = max(deepest, depth)
    return deepest


@lru_cache(maxsize=2**16)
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
