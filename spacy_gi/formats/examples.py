"""The corpus reader for `spacy train`."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from ..errors import InputError
from . import docs
from .records import NO_TREES


def create_reader(
    path: Path | None, gold: bool = False, running_text: bool = False
) -> Callable[[Language], Iterator[Example]]:
    """Examples whose predicted Doc has the file's words, tags and sentences, and never its trees.

    gold: put the file's trees on the reference, for scoring.
    """

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise InputError("no corpus was given; pass --paths.train FILE")
        inputs = docs.read(Path(path), nlp, NO_TREES, running_text=running_text)
        references = docs.read(Path(path), nlp, running_text=running_text)
        for doc, _ in inputs:
            yield Example(doc, next(references)[0] if gold else doc)

    return read
