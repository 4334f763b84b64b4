"""The `._.gi_*` attributes. Their getters are imported when one is first read."""

from functools import partial
from importlib import import_module
from typing import Any

from spacy.tokens import Span, Token

_TREE_GETTERS = (
    "parse_string",
    "constituents",
    "children",
    "parent",
    "labels",
    "depth",
    "nltk_tree",
)


def _get(module: str, function: str, node: Span | Token) -> Any:
    return getattr(import_module(module, __package__), function)(node)


def register() -> None:
    for name in _TREE_GETTERS:
        Span.set_extension(f"gi_{name}", getter=partial(_get, ".trees", name), force=True)
        Token.set_extension(f"gi_{name}", getter=partial(_get, ".trees", name), force=True)
    Span.set_extension("gi_confidence", getter=partial(_get, ".trees", "confidence"), force=True)
    for name, function in ("gi_confidence", "head_confidence"), ("gi_class", "token_class"):
        Token.set_extension(name, getter=partial(_get, ".marks", function), force=True)
