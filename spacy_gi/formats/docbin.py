"""spaCy's DocBin. Its Docs are used as they are, so nothing on them is lost."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import constituents
from ..annotations.tokens import Tokens
from ..errors import InputError
from .records import Trees


def read(path: Path, vocab: Vocab, trees: Trees) -> Iterator[Doc]:
    data = path.read_bytes()
    try:
        data = gzip.decompress(data) if path.suffix.lower() == ".gz" else data
        for doc in DocBin(store_user_data=True).from_bytes(data).get_docs(vocab):
            if not trees.heads and doc.has_annotation("DEP"):
                doc = _without_heads(doc)
            if not trees.brackets:
                doc.spans.pop(constituents.KEY, None)
            yield doc
    except (ValueError, KeyError, TypeError, AssertionError, EOFError, gzip.BadGzipFile):
        raise InputError(f"{path}: not a whole DocBin file") from None


def _without_heads(doc: Doc) -> Doc:
    boundaries = Tokens([doc]).sentence_flags()
    doc.from_array([HEAD, DEP], np.zeros((len(doc), 2), np.uint64))
    return doc.from_array([SENT_START], boundaries)


def to_bytes(docs: Iterable[Doc]) -> bytes:
    return DocBin(store_user_data=True, docs=docs).to_bytes()
