"""Found constituents beside gold ones, as spans of words, and where the two differ."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..annotations import constituents
from ..annotations.tokens import Tokens
from ..bracketing import Bracket, crosses
from .protocols import Protocol

Labels = dict[tuple[int, int], str]  # by first word and end, for spans of two or more words


class Sentence(NamedTuple):
    tags: list[str]  # for each word, its gold XPOS, else its UPOS, else its form
    gold: Labels  # both with the whole sentence
    found: Labels

    def scored(self, whole_sentence: bool) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
        """The gold and the found spans that count."""
        ignored = set() if whole_sentence else {(0, len(self.tags))}
        return self.gold.keys() - ignored, self.found.keys() - ignored


def align(docs: Sequence[Doc], gold_docs: Sequence[Doc], protocol: Protocol) -> list[Sentence]:
    """The sentences that the protocol scores: of its lengths, and with a gold span that counts."""
    gold = Tokens(gold_docs)
    gold.forget_guesses()
    before = np.concatenate([[0], gold.is_word.cumsum()])
    starts, numbers = before[gold.sentence_starts].tolist(), gold.sentence_numbers.tolist()
    words_before = before.tolist()

    def by_sentence(docs: Sequence[Doc], *, guesses: bool) -> dict[int, Labels]:
        """A unary chain keeps its top label, and a label loses its function tags."""
        found: dict[int, Labels] = {}
        for doc, first in zip(docs, gold.doc_starts.tolist()):
            for start, end, label, confidence in constituents.read(doc):
                if guesses or confidence is None:
                    number = numbers[first + start]
                    low, high = (words_before[first + i] - starts[number] for i in (start, end))
                    labels = found.setdefault(number, {})
                    if high - low > 1:
                        labels.setdefault((low, high), re.sub(r"(?<=.)[-=].*", "", label))
        return found

    layer = gold.layer(next(filter(gold.has_tags, ("TAG", "POS")), "ORTH"))
    tags = [layer.names[value] for value in layer.values[gold.is_word].tolist()]
    found, sentences = by_sentence(docs, guesses=True), []
    for number, wanted in by_sentence(gold_docs, guesses=False).items():
        own = tags[starts[number] : starts[number + 1]]
        whole = {(0, len(own)): ""}
        sentence = Sentence(own, whole | wanted, whole | found.get(number, {}))
        if len(own) in protocol.bracket_lengths and sentence.scored(protocol.whole_sentence)[0]:
            sentences.append(sentence)
    return sentences


def breakdown(
    docs: Sequence[Doc], gold_docs: Sequence[Doc], protocol: Protocol, limit: int = 10
) -> dict[str, Any]:
    """Recall for each gold label, and the commonest tag sequences among the found spans that are
    not gold (over-proposed) and among those that cross a gold span. Commonest first throughout."""
    totals, recalled, wrong, crossing = (Counter[str]() for _ in range(4))
    for sentence in align(docs, gold_docs, protocol):
        wanted, found = sentence.scored(protocol.whole_sentence)
        totals.update(sentence.gold[span] for span in sorted(wanted))
        recalled.update(sentence.gold[span] for span in wanted & found)
        for start, end in sorted(found - wanted):
            sequence = " ".join(sentence.tags[start:end])
            wrong[sequence] += 1
            if any(crosses(Bracket(start, end), Bracket(*span)) for span in wanted):
                crossing[sequence] += 1
    by_label = {
        label: {"gold": count, "recall": recalled[label] / count}
        for label, count in totals.most_common()
        if label
    }
    return {
        "recall_by_label": by_label,
        "over_proposed": dict(wrong.most_common(limit)),
        "crossing": dict(crossing.most_common(limit)),
    }
