"""Plain text."""

from collections.abc import Iterator

from ..forms import Kind, kind
from .lines import BOM, MAX_LINE, LineError, Lines
from .records import Record, Trees


def read(lines: Lines, trees: Trees) -> Iterator[Record]:
    """A sentence on each line."""
    for number, line in lines:
        if text := line.lstrip(BOM).strip():
            yield Record(number, text=text)


def read_running(lines: Lines, trees: Trees) -> Iterator[Record]:
    """Prose, hard-wrapped or not. Only blank lines and final punctuation end a sentence."""
    passage: list[str] = []
    first = size = 0
    for number, line in lines:
        words = line.lstrip(BOM).split()
        if passage and (not words or _ends_before(passage[-1], words[0])):
            yield Record(first, text=" ".join(passage), starts=None)
            passage = []
        if not passage:
            first, size = number, 0
        passage += words
        size += len(line) + 1
        if size > MAX_LINE:
            raise LineError(first, f"a paragraph longer than the limit of {MAX_LINE:,} characters")
    if passage:
        yield Record(first, text=" ".join(passage), starts=None)


def _ends_before(word: str, following: str) -> bool:
    """Would a sentence end between the two anyway? Cutting there keeps the Docs small."""
    return bool(kind(word[-1]) & Kind.FINAL) and following[0].isalnum()
