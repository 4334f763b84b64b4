"""gi_tagger: induced word classes, and the user's tags where they are missing."""

from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc

from ..annotations import marks
from ..annotations.tokens import LAYERS, Tokens
from ..models.base import ClassModel
from ..models.classes.predictor import TagPredictor
from .component import Component


class Tagger(Component):
    """Gives every token a class, and fills each tag column that training had some of."""

    model_kind = ClassModel

    @property
    def summary(self) -> str:
        tags = [f" and predicts {LAYERS[field]}" for field in self.learnt["predictors"]]
        return f"induced word classes{''.join(tags)}"

    def _fit(self, model: ClassModel, tokens: Tokens) -> dict[str, Any]:
        words = np.flatnonzero(~tokens.is_space)
        text = tokens.corpus("ORTH", words)
        model.fit(text, self.seed)
        classes, predictors = model.predict(text), {}
        for field in filter(tokens.has_tags, ("POS", "TAG")):
            predictor = TagPredictor()
            predictor.fit(tokens.corpus(field, words), classes, self.seed)
            predictors[field] = predictor.parameters
        return {"predictors": predictors}

    def prepare(self, tokens: Tokens) -> None:
        self._fill(tokens)

    def _fill(self, tokens: Tokens) -> dict[str, np.ndarray]:
        """Fill the columns of `tokens`, and return the marks of each column that changed."""
        words = np.flatnonzero(~tokens.is_space)
        if not len(words):
            return {}
        text = tokens.corpus("ORTH", words)
        classes = np.zeros(len(tokens), np.uint64)
        classes[words] = found = self.model.predict(text)
        tokens.columns["CLASS"][words] = found + 1
        filled = {"CLASS": marks.pack(tokens.offsets, classes, 1.0, ~tokens.is_space)}
        for field, parameters in self.learnt["predictors"].items():
            missing, column = ~tokens.users(field) & ~tokens.is_space, tokens.columns[field]
            if missing.any():
                predictor, confidences = TagPredictor(), np.ones(len(tokens))
                predictor.parameters = parameters
                tags, confidences[words] = predictor.predict(text, found, upos=field == "POS")
                column[missing] = tokens.intern(tags.names)[tags.values[missing[words]]]
                filled[field] = marks.pack(tokens.offsets, column, confidences, missing)
        return filled

    def _annotate(self, docs: list[Doc], tokens: Tokens) -> None:
        filled = self._fill(tokens)
        changed = [field for field in filled if field != "CLASS"]
        attributes = [attrs.IDS[field] for field in changed]
        values = np.array([tokens.columns[field] for field in changed]).T
        for doc, rows in zip(docs, tokens.per_doc()):
            if changed:
                doc.from_array(attributes, values[rows])
            marks.store(doc, {field: found[rows].tobytes() for field, found in filled.items()})
