"""Reading CoNLL-U. Each record keeps its lines, so that the writer can leave them as they are."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..bracketing import Bracket, is_induced
from . import brackets
from .conllu_marks import DEPREL, FEATS, FORM, HEAD, ID, LEMMA, MISC, UPOS, XPOS, read_marks
from .lines import BOM, LineError, Lines
from .records import Record, Trees, Word

TREE_COMMENT = re.compile(r"#\s*gi_tree\s*=")
_RANGE_OR_EMPTY_NODE = re.compile(r"\d+([-.])(\d+)", re.ASCII)


class Block(NamedTuple):
    """A sentence's lines: those before it, its own, and the blank line after it."""

    lines: list[str]
    word_lines: list[int]  # indices into `lines`
    empty_nodes: list[int]
    heads_were_read: bool


def read(lines: Lines, trees: Trees) -> Iterator[Record]:
    block: list[str] = []
    has_words = False
    for number, line in lines:
        block.append(line)
        has_words = has_words or line.lstrip(BOM + " ")[:1].isdigit()
        if has_words and line.isspace():
            yield _record(block, number - len(block) + 1, trees)
            block, has_words = [], False
    if block:
        yield _record(block, number - len(block) + 1, trees)


def _value(cell: str) -> str:
    return "" if (cell := cell.strip()) == "_" else cell


def _record(lines: list[str], first_line: int, trees: Trees) -> Record:
    block, tree = Block(lines, [], [], trees.heads), None
    words: list[Word] = []
    token_end, token_space = 0, True  # of the last multiword token
    for index, line in enumerate(lines):
        line = line.lstrip(BOM + " ").rstrip("\r\n")
        if trees.brackets and (comment := TREE_COMMENT.match(line)):
            tree = first_line + index, line[comment.end() :]
        if not line.strip() or line[0] == "#" or line[:7].upper() == "ID\tFORM":
            continue
        number, cells = first_line + index, line.split("\t")
        if len(cells) < 10 or "".join(cells[10:]).strip():
            raise LineError(number, f"expected 10 tab-separated columns, found {len(cells)}")
        space, word_id = "spaceafter=no" not in cells[MISC].lower(), cells[ID].strip()
        if word_id != str(len(words) + 1):
            special = _RANGE_OR_EMPTY_NODE.fullmatch(word_id)
            if not special:
                hint = "; is a blank line missing?" if word_id == "1" else ""
                raise LineError(number, f"expected ID {len(words) + 1}, found {word_id!r}{hint}")
            if special[1] == "-":
                token_end, token_space = int(special[2][:9]), space
            else:
                block.empty_nodes.append(index)
            continue
        if not cells[FORM].strip():
            raise LineError(number, "FORM is empty")
        word = Word(
            cells[FORM].strip(),
            token_space if len(words) + 1 == token_end else space,
            _value(cells[LEMMA]),
            _value(cells[UPOS]),
            _value(cells[XPOS]),
            _value(cells[FEATS]),
            guesses=read_marks(cells),
        )
        if trees.heads:
            word.head = _head(_value(cells[HEAD]), len(words), number)
            word.deprel = _value(cells[DEPREL])
        words.append(word)
        block.word_lines.append(index)
    for word, index in zip(words, block.word_lines):
        if word.head is not None and word.head >= len(words):
            raise LineError(first_line + index, f"HEAD {word.head + 1} is not in the sentence")
    labelled = _labelled_brackets(*tree, len(words)) if tree else []
    return Record(first_line + (block.word_lines or [0])[0], words, brackets=labelled, source=block)


def _labelled_brackets(line: int, tree: str, length: int) -> list[Bracket]:
    """In the tree comment, X, X0, X1 and so on are guesses. Other labels are the user's."""
    records = list(brackets.read(iter([(line, tree)]), Trees()))
    labelled = [b for record in records for b in record.brackets if not is_induced(b.label)]
    if labelled and [len(record.words) for record in records] != [length]:
        raise LineError(line, f"gi_tree must be one tree over the sentence's {length} words")
    return labelled


def _head(cell: str, position: int, line: int) -> int | None:
    if not cell:
        return None
    if not (cell.isdecimal() and len(cell) < 10):
        raise LineError(line, f"HEAD must be a number or _, not {cell!r}")
    if int(cell) == position + 1:
        raise LineError(line, "the word is its own HEAD")
    return int(cell) - 1 if int(cell) else position
