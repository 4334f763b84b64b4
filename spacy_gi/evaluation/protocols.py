"""Which sentences and spans count. Punctuation never counts towards a sentence's length."""

import sys
from typing import NamedTuple

from ..errors import InputError

_ANY = range(1, sys.maxsize)


class Protocol(NamedTuple):
    dependency_lengths: range
    bracket_lengths: range
    whole_sentence: bool  # does the span of the whole sentence count as a bracket?


PROTOCOLS = {
    "standard": Protocol(_ANY, range(1, 41), whole_sentence=False),
    "max40": Protocol(range(1, 41), range(1, 41), whole_sentence=False),
    "all-lengths": Protocol(_ANY, _ANY, whole_sentence=False),
    "wsj10": Protocol(range(3, 11), range(3, 11), whole_sentence=True),
}


def named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise InputError(f"unknown protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
