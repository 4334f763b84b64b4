"""gi_dependency: heads, relation labels and confidences."""

from dataclasses import replace
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, SENT_START
from spacy.tokens import Doc

from ..annotations import marks
from ..annotations.tokens import Tokens
from ..charts.decoders import heads_of_greatest_sum
from ..charts.layout import Layout
from ..corpus import ANY_HEAD, ANY_WORD, Corpus
from ..errors import InputError, SentenceError
from ..models import habits
from ..models.base import ArcModel, TreeModel
from ..models.constraints import barred_arcs
from .attachment import UNATTACHED, attach_the_rest, restore_given
from .parser import Parser
from .relations import LABELS, relations


class DependencyParser(Parser):
    """Keeps the user's heads and labels, and finds the tree of greatest summed posterior."""

    model_kind = ArcModel
    labels = LABELS

    def _habits(self, model: TreeModel, sample: Corpus) -> dict[str, Any]:
        return {"attachments": habits.attachments(model, sample)}

    def _annotate(self, docs: list[Doc], tokens: Tokens) -> None:
        if not len(tokens):
            return
        positions = np.arange(len(tokens))
        own_head = tokens.users("HEAD") & (not self.overwrite)
        own_label = tokens.users("DEP") & (not self.overwrite)
        given = np.where(own_head, tokens.heads, UNATTACHED)
        says_root = own_label & np.isin(tokens.columns["DEP"], tokens.intern(["ROOT", "root"]))
        given[says_root & ~own_head] = positions[says_root & ~own_head]
        # A head that the user moved makes nonsense of the label ROOT, whoever wrote it.
        own_label &= ~says_root | (given == positions)
        may_be_root = ~own_label | says_root

        heads, confidences = self._guess(tokens, given, may_be_root)
        constrained = (given != UNATTACHED) | ~may_be_root
        if constrained.any():
            guessed, heads = heads, _restore(docs, tokens, heads, given, may_be_root)
            confidences[heads != guessed] = 0.0

        found = relations(heads, tokens.columns["POS"], tokens.is_punctuation)
        labels = np.where(own_label, tokens.columns["DEP"], tokens.intern(LABELS)[found])
        confidences[given != UNATTACHED] = 1.0
        values = np.column_stack([(heads - positions).astype(np.uint64), labels])
        head_marks = marks.pack(tokens.offsets, tokens.offsets[heads], confidences, ~own_head)
        label_marks = marks.pack(tokens.offsets, labels, confidences, ~own_label)
        for doc, rows in zip(docs, tokens.per_doc()):
            doc.from_array([HEAD, DEP], values[rows])
            marks.store(
                doc, {"HEAD": head_marks[rows].tobytes(), "DEP": label_marks[rows].tobytes()}
            )
        if constrained.any():  # spaCy can misplace the boundaries of a very non-projective tree
            flags = tokens.sentence_flags()
            for doc, rows in zip(docs, tokens.per_doc()):
                doc.from_array([SENT_START], flags[rows])

    def _guess(
        self, tokens: Tokens, given: np.ndarray, may_be_root: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A projective tree that has as many of the given heads as it can, and its confidences."""
        words, corpus = self._words(tokens)
        if (given != UNATTACHED).any() or not may_be_root.all():
            word_at = np.full(len(tokens) + 1, UNATTACHED)  # the last entry is for UNATTACHED
            word_at[words] = np.arange(len(words))
            head = word_at[given[words]]
            free = np.where(may_be_root[words], ANY_HEAD, ANY_WORD)
            offsets = np.where(head == UNATTACHED, free, head - word_at[words])
            corpus = replace(corpus, given_heads=offsets)
        heads, confidences = np.full(len(tokens), UNATTACHED), np.ones(len(tokens))
        if len(words):
            arcs, posteriors = self._decode(corpus.pieces(self.max_length), self._best_arcs)
            head, dependent = words[arcs].T
            heads[dependent], confidences[dependent] = head, posteriors.clip(0.0, 1.0)
        attach_the_rest(heads, confidences, tokens.kinds, tokens.sentence_starts)
        return heads, confidences

    def _best_arcs(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        layout, posteriors = Layout.of(corpus.lengths), self.model.posteriors(corpus)
        posteriors[barred_arcs(corpus, layout)] = -self.max_length
        heads = heads_of_greatest_sum(posteriors, layout)
        words = np.arange(len(heads))
        return np.column_stack([heads, words]), posteriors[layout.cell(heads, words)]


def _restore(
    docs: list[Doc], tokens: Tokens, guessed: np.ndarray, given: np.ndarray, may_be_root: np.ndarray
) -> np.ndarray:
    """Mend the sentences whose guessed tree goes against the user's own annotation."""
    heads, is_root = guessed.copy(), guessed == np.arange(len(tokens))
    conflicts = ((given != UNATTACHED) & (given != guessed)) | (is_root & ~may_be_root)
    for sentence in np.unique(tokens.sentence_numbers[conflicts]):
        start, end = tokens.sentence_starts[sentence : sentence + 2]
        own = np.where(given[start:end] == UNATTACHED, UNATTACHED, given[start:end] - start)
        local = guessed[start:end] - start, own, may_be_root[start:end]
        try:
            tree = restore_given(*(array.tolist() for array in local))
        except InputError as error:
            doc = docs[tokens.doc_numbers[start]]
            raise SentenceError(str(error), tokens.sentence_text(start), doc) from None
        heads[start:end] = start + np.array(tree)
    return heads
