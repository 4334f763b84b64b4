"""Writing CoNLL-U: the input's own lines with our guesses filled in, or new and valid lines."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import count

from ..bracketing import Bracket
from ..forms import is_punctuation
from .brackets import tree_line
from .conllu_marks import COLUMNS, DEPREL, DEPS, HEAD, MISC, UPOS, read_marks, with_marks
from .conllu_reader import TREE_COMMENT, Block
from .lines import BOM
from .records import Record, Word


def write(records: Iterable[Record]) -> Iterator[str]:
    sentence_ids = count(1)
    for record in records:
        if isinstance(record.source, Block):
            yield _patched(record.source, record.words, record.brackets)
            continue
        for positions, brackets in record.sentences():
            words, brackets = _without_spaces(record.words, positions, brackets)
            if words:
                _hold_together(words)
                block = _new_block(words, next(sentence_ids))
                yield unicodedata.normalize("NFC", _patched(block, words, brackets))


def _without_spaces(
    words: list[Word], positions: range, brackets: list[Bracket]
) -> tuple[list[Word], list[Bracket]]:
    """One sentence, its words renumbered in place from 0. CoNLL-U has no whitespace tokens."""
    kept = [i for i in positions if not words[i].form.isspace()]
    number = {position: new for new, position in enumerate(kept)}
    sentence = [words[i] for i in kept]
    for i, word in zip(kept, sentence):
        word.form, word.space_after = (
            " ".join(word.form.split()),
            word.space_after or i + 1 not in number,
        )
        word.head = None if word.head is None else number.get(word.head)
    moved = [
        b._replace(start=bisect_left(kept, b.start), end=bisect_left(kept, b.end)) for b in brackets
    ]
    return sentence, [bracket for bracket in moved if bracket.start < bracket.end]


def _hold_together(words: list[Word]) -> None:
    """Valid CoNLL-U needs a tree. Lacking any, write a flat one as a guess without confidence."""
    if all(word.head is None for word in words):
        for position, word in enumerate(words):
            word.head, word.deprel = 0, "dep" if position else "root"
            word.guesses = {**word.guesses, "head": 0.0, "deprel": 0.0}


def _cell(word: Word, name: str, position: int) -> str:
    if name == "head":
        return "_" if word.head is None else "0" if word.head == position else str(word.head + 1)
    value = getattr(word, name)
    return "root" if name == "deprel" and value == "ROOT" else "_".join(value.split()) or "_"


def _new_block(words: list[Word], sentence_id: int) -> Block:
    """The user's own annotation, to which `_patched` adds the guesses."""
    text = "".join(word.form + " " * word.space_after for word in words).rstrip()
    lines = [f"# sent_id = {sentence_id}\n", f"# text = {text}\n"]
    for position, word in enumerate(words):
        own = ("_" if name in word.guesses else _cell(word, name, position) for name in COLUMNS)
        upos, xpos, head, deprel = own
        lemma, misc = (
            " ".join(word.lemma.split()) or "_",
            "_" if word.space_after else "SpaceAfter=No",
        )
        cells = (
            position + 1,
            word.form,
            lemma,
            upos,
            xpos,
            word.feats or "_",
            head,
            deprel,
            "_",
            misc,
        )
        lines.append("\t".join(map(str, cells)) + "\n")
    return Block([*lines, "\n"], list(range(2, len(lines))), [], heads_were_read=True)


def _patched(block: Block, words: list[Word], brackets: list[Bracket]) -> str:
    lines = block.lines.copy()
    for position, (word, index) in enumerate(zip(words, block.word_lines)):
        line = lines[index].rstrip("\r\n")
        cells = line.split("\t")
        if not block.heads_were_read:  # the old tree goes, and its enhanced graph with it
            cells[HEAD] = cells[DEPREL] = cells[DEPS] = "_"
        _fill(cells, word, position)
        lines[index] = "\t".join(cells) + lines[index][len(line) :]
    if not block.heads_were_read:
        for index in block.empty_nodes:
            lines[index] = ""
    if brackets:
        _set_tree_comment(lines, tree_line(words, brackets))
    return "".join(lines)


def _fill(cells: list[str], word: Word, position: int) -> None:
    """Write the word's guesses to the cells that are empty or hold an earlier guess."""
    marks = read_marks(cells)
    free = [name for name, i in COLUMNS.items() if name in marks or cells[i].strip() in ("", "_")]
    if "upos" not in free and "xpos" in free and "xpos" not in marks:
        free.remove("xpos")  # XPOS is optional, so a word that has the user's UPOS is complete
    if "deprel" in word.guesses and cells[DEPREL] == "root" and word.head != position:
        free.append("deprel")  # the user moved the root's head and left its label
    for name in free:
        if name in word.guesses:
            cells[COLUMNS[name]], marks[name] = _cell(word, name, position), word.guesses[name]
    untagged = "upos" in free and not word.upos and cells[UPOS].strip() in ("", "_", "X", "PUNCT")
    if untagged:
        punctuation = word.xpos == "PUNCT" or is_punctuation(word.form)
        cells[UPOS], marks["upos"] = ("PUNCT", 1.0) if punctuation else ("X", 0.0)
    cells[MISC] = with_marks(cells, marks, word.word_class if untagged else None)


def _set_tree_comment(lines: list[str], tree: str) -> None:
    """Replace the comment, or add it after the sentence's other comments."""
    bom = BOM if lines[0].startswith(BOM) else ""
    lines[0] = lines[0].removeprefix(bom)
    first = next(i for i, line in enumerate(lines) if line.lstrip()[:1].isdigit())
    ending = lines[first][len(lines[first].rstrip("\r\n")) :] or "\n"
    old = next((i for i in range(first) if TREE_COMMENT.match(lines[i])), None)
    lines[slice(first, first) if old is None else slice(old, old + 1)] = [
        f"# gi_tree = {tree}{ending}"
    ]
    lines[0] = bom + lines[0]
