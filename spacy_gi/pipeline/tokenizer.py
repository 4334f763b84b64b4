"""A tokenizer for languages that spaCy lacks."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby

import spacy
from spacy.language import Language
from spacy.tokenizer import Tokenizer

from ..forms import HYPHENS, is_mark

APOSTROPHES = "'’"  # letters in many orthographies: glottal stops and ejectives
# Length marks, clicks, glottal stops, glosses, abbreviations, addresses
JOINERS = ":.!?/_·‧*" + "׳״"


@cache
def _marks() -> str:
    """A pattern for the next punctuation token in a string without spaces."""
    runs = (list(run) for kept, run in groupby(map(chr, range(0x20000)), is_mark) if kept)
    marks = "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in runs)  # none lie beyond

    def any_of(characters: str) -> str:
        return f"[{re.escape(characters)}]"

    mark, letter = f"[{marks}]", f"[^{marks}]"
    edge = any_of(APOSTROPHES + HYPHENS + "׳")
    part_of_a_word = [
        f"(?<={letter}){edge}(?!(?<=-)-)",  # k'iche', ŋa-, but not a dash typed as --
        f"(?<!-){edge}{letter}",  # 'a, -ku
        f"(?<={letter}){any_of(JOINERS)}{letter}",  # a:ma
        f"(?<={letter}{edge})(?<!--){edge}{letter}",  # k'-a
        f"(?<={letter}{edge}){any_of(JOINERS)}{letter}",  # k':a
        f"(?<={letter}){any_of(JOINERS)}{edge}{letter}",  # a:-ma
        f"(?<={letter}{any_of(JOINERS)}){edge}{letter}",
        f"^!{letter}",  # !Xóõ
        r"(?<=\d),\d",
    ]
    return f"(?={mark})(?!{'|'.join(part_of_a_word)})(?P<mark>.)(?P=mark)*"


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    """Splits at whitespace and splits off punctuation, except where it may be part of a word."""
    return _tokenizer


def _tokenizer(nlp: Language) -> Tokenizer:
    prefix, infix = re.compile(f"^{_marks()}"), re.compile(_marks())
    return Tokenizer(
        nlp.vocab, rules={}, prefix_search=prefix.search, infix_finditer=infix.finditer
    )


def blank(lang: str = "xx") -> Language:
    """An empty pipeline with this tokenizer."""
    return spacy.blank(
        lang, config={"nlp": {"tokenizer": {"@tokenizers": "spacy_gi.Tokenizer.v1"}}}
    )
