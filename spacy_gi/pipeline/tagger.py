"""gi_tagger: induced word classes, and the user's tags where they are missing."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import marks
from ..annotations.tokens import LAYERS, Tokens
from ..corpus import Corpus, Layer
from ..errors import InputError
from ..forms import as_upos, fold
from ..models.base import ClassModel, Vectors
from ..models.classes.exchange import ExchangeClasses
from ..models.classes.lexicon import commonest_tags, guess_the_rest, look_up
from ..models.classes.predictor import TagPredictor
from .component import Component

FEW_TAGS = 300  # tagged words; fewer are spread by their classes, as a lexicon's are
CLUSTERINGS = (16, 24, 48)  # sizes of the further sets of classes that spread a lexicon


@dataclass(eq=False)
class Tagger(Component):
    """Gives every token a class, and fills each tag column that training had some of.

    A missing UPOS comes from the tag map, else from the lexicon, else from a learnt predictor.
    """

    model_kind = ClassModel

    vocab: Vocab = field(repr=False)
    lexicon: dict[str, str] = field(default_factory=dict, init=False, repr=False)  # for `fit`
    tag_map: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    @property
    def summary(self) -> str:
        parts = [f"predicts {LAYERS[column]}" for column in self.learnt["predictors"]]
        parts += [
            f"{name} of {len(self.learnt[name])} entries"
            for name in ("lexicon", "tag_map")
            if self.learnt[name]
        ]
        if unmapped := self.learnt["unmapped"]:
            parts.append(f"guesses UPOS for tags that the map lacks: {' '.join(unmapped[:20])}")
        return "; ".join(["induced word classes", *parts]).replace("tag_map", "tag map")

    def use_tables(
        self, lexicon: Mapping[str, str] | None, tag_map: Mapping[str, str] | None
    ) -> None:
        """Set what the next `fit` knows of UPOS."""
        tables = [dict(sorted(table.items())) if table else {} for table in (lexicon, tag_map)]
        for key, tag in (entry for table in tables for entry in table.items()):
            if not as_upos(str(tag)):
                raise InputError(f"{key!r} is given the tag {tag!r}, which is not a UPOS tag")
        self.lexicon, self.tag_map = ({key: as_upos(tag) for key, tag in t.items()} for t in tables)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language,
        lexicon: dict[str, str] | None = None,
        tag_map: dict[str, str] | None = None,
    ) -> None:
        self.use_tables(lexicon, tag_map)
        super().initialize(get_examples, nlp=nlp)

    @property
    def _vectors(self) -> Vectors:
        return self._look_up_vectors if self.vocab.vectors.size else None

    def _look_up_vectors(self, forms: list[str]) -> np.ndarray:
        has, get = self.vocab.has_vector, self.vocab.get_vector
        return np.array([get(form if has(form) else fold(form)) for form in forms])

    def _fit(self, model: ClassModel, tokens: Tokens) -> dict[str, Any]:
        words = np.flatnonzero(~tokens.is_space)
        text = tokens.corpus("ORTH", words)
        model.fit(text, self.seed, self._vectors)
        classes = model.predict(text, self._vectors)
        learnt: dict[str, Any] = {
            "lexicon": self.lexicon,
            "tag_map": self.tag_map,
            "predictors": {},
        }
        own_tags = tokens.layer("TAG")[tokens.is_word].commonest() if self.tag_map else []
        mapped = look_up(self.tag_map, Layer.of(own_tags))
        learnt["unmapped"] = [tag for tag, i in zip(own_tags, mapped.values) if not mapped.names[i]]
        if self.tag_map and learnt["unmapped"] == own_tags:
            raise InputError("the training text has none of the tag map's tags")
        if self.lexicon and not look_up(self.lexicon, text.words).commonest():
            raise InputError("the training text has none of the lexicon's words")

        examples = {}
        if self.lexicon or self.tag_map or tokens.has_tags("POS"):
            examples["POS"], learnt["rough"] = self._upos_examples(tokens, text, classes)
        if tokens.has_tags("TAG"):
            examples["TAG"] = tokens.layer("TAG")[words]
        for column, tags in examples.items():
            predictor = TagPredictor()
            predictor.fit(replace(text, tags=tags), classes, self.seed)
            learnt["predictors"][column] = predictor.parameters
        return learnt

    def _upos_examples(
        self, tokens: Tokens, text: Corpus, classes: np.ndarray
    ) -> tuple[Layer, bool]:
        """The UPOS to learn from, for each token of `text`, and whether much was guessed."""
        tagged = tokens.layer("POS").otherwise(look_up(self.tag_map, tokens.layer("TAG")))
        is_word, kept = tokens.is_word, ~tokens.is_space
        tags = tagged.otherwise(look_up(self.lexicon, tokens.words))
        if tagged[is_word].is_set.sum() >= FEW_TAGS or tags[is_word].is_set.all():
            return tags[kept], False
        seen = commonest_tags(tokens.words[tagged.is_set], tagged[tagged.is_set], FEW_TAGS)
        tags = tags.otherwise(look_up(seen, tokens.words))
        clusterings = [classes]
        for size in CLUSTERINGS:
            model = ExchangeClasses(size)
            model.fit(text, self.seed + size, self._vectors)
            clusterings.append(model.predict(text, self._vectors))
        corpus = replace(tokens.corpus("POS", np.flatnonzero(is_word)), tags=tags[is_word])
        guessed = guess_the_rest(corpus, [found[is_word[kept]] for found in clusterings])
        values = np.full(len(tokens), guessed.names.index("PUNCT"))
        values[is_word] = guessed.values
        return tags.otherwise(Layer(values, guessed.names))[kept], True

    def prepare(self, tokens: Tokens) -> None:
        tokens.rough_upos = self.learnt.get("rough", False)
        self._fill(tokens)

    def _fill(self, tokens: Tokens) -> dict[str, np.ndarray]:
        """Fill the columns of `tokens`, and return the marks of each column that changed."""
        words = np.flatnonzero(~tokens.is_space)
        if not len(words):
            return {}
        text = tokens.corpus("ORTH", words)
        classes = np.zeros(len(tokens), np.uint64)
        classes[words] = found = self.model.predict(text, self._vectors)
        tokens.columns["CLASS"][words] = found + 1
        filled = {"CLASS": marks.pack(tokens.offsets, classes, 1.0, ~tokens.is_space)}
        for name, parameters in self.learnt["predictors"].items():
            missing, column = ~tokens.users(name) & ~tokens.is_space, tokens.columns[name]
            if missing.any():
                predictor, confidences = TagPredictor(), np.ones(len(tokens))
                predictor.parameters = parameters
                tags, confidences[words] = predictor.predict(text, found, upos=name == "POS")
                if name == "POS" and (self.learnt["tag_map"] or self.learnt["lexicon"]):
                    listed = self._listed(tokens)
                    tags, confidences[listed.is_set] = listed[words].otherwise(tags), 1.0
                column[missing] = tokens.intern(tags.names)[tags.values[missing[words]]]
                filled[name] = marks.pack(tokens.offsets, column, confidences, missing)
        return filled

    def _listed(self, tokens: Tokens) -> Layer:
        """The UPOS that the tag map gives the user's own tags, or else the lexicon the words."""
        mapped = look_up(self.learnt["tag_map"], tokens.layer("TAG")).where(tokens.users("TAG"))
        return mapped.otherwise(look_up(self.learnt["lexicon"], tokens.words))

    def _annotate(self, docs: list[Doc], tokens: Tokens) -> None:
        filled = self._fill(tokens)
        changed = [name for name in filled if name != "CLASS"]
        attributes = [attrs.IDS[name] for name in changed]
        values = np.array([tokens.columns[name] for name in changed]).T
        for doc, rows in zip(docs, tokens.per_doc()):
            if changed:
                doc.from_array(attributes, values[rows])
            marks.store(doc, {name: found[rows].tobytes() for name, found in filled.items()})
