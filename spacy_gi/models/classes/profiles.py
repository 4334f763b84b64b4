"""Statistics that hint at what part of speech a class is, in any language.

Each is an array [classes]. The corpus has no punctuation, and `classes` is [words].
"""

from functools import cached_property

import numpy as np

from ...corpus import Corpus
from ...forms import UPOS, shape, suffix

NEARBY = 20  # words within which a repetition is a sign of topic, and so of a noun
Profiles = dict[str, np.ndarray]


def standardised(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    centred = values - np.average(values, weights=weights)
    return centred / np.sqrt(np.average(centred**2, weights=weights) + 1e-6)


def shape_flags(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """[words] is the word capitalised in mid-stretch, and does it have a digit?"""
    shapes = np.array(list(map(shape, corpus.words.names)))
    capitalised, number = shapes == "capitalised", (shapes == "number") | (shapes == "mixed")
    return capitalised[corpus.words.values] & ~corpus.opens, number[corpus.words.values]


def spelt_lengths(corpus: Corpus) -> np.ndarray:
    """[words] in letters, up to 30."""
    return np.array([len(suffix(word, 30)) for word in corpus.folded.names])[corpus.folded.values]


class ClassStatistics:
    def __init__(self, corpus: Corpus, classes: np.ndarray, size: int) -> None:
        self.corpus, self.classes, self.size = corpus, classes, size
        self.frequencies = corpus.folded.counts()[corpus.folded.values]
        self.tokens = self.total(np.ones(len(classes))) + 1e-6
        inner = np.flatnonzero(~corpus.before_pause)
        pairs = np.bincount(classes[inner] * size + classes[inner + 1], minlength=size * size)
        self.bigrams = pairs.reshape(size, size)
        self.by_chance = np.outer(self.bigrams.sum(1), self.bigrams.sum(0)) / max(len(inner), 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.classes, values, self.size)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return (self.total(values) + 10 * values.mean()) / (self.tokens + 10)

    def lift(self, flags: np.ndarray) -> np.ndarray:
        """The log of how much more often than other words the class's words have the flag."""
        return np.log((self.total(flags) + 3) / (self.tokens * flags.mean() + 3))

    @cached_property
    def cohesion(self) -> np.ndarray:
        """[class, next class] pointwise mutual information."""
        return np.log((self.bigrams + 2) / (self.by_chance + 2))

    @cached_property
    def contexts(self) -> np.ndarray:
        """[side, class, neighbouring class or pause] distributions."""
        pauses = self.total(self.corpus.after_pause), self.total(self.corpus.before_pause)
        counts = np.dstack([[self.bigrams.T, self.bigrams], pauses]) + 0.2
        return counts / counts.sum(axis=2, keepdims=True)

    def likeness(self, examples: np.ndarray, enough: float) -> np.ndarray:
        """How much the class's contexts are like those of the classes of some weighted words."""
        left, right = np.sqrt(self.contexts)
        weights = self.total(examples)
        alike = (left @ (left.T @ weights) + right @ (right.T @ weights)) / (weights.sum() + 1e-9)
        return standardised(alike, self.tokens) * weights.sum() / (weights.sum() + enough)

    def _shared_affix(self, affixes: np.ndarray) -> np.ndarray:
        """The log of how much more often than by chance two of its word types share an affix."""
        types = np.zeros((affixes.max() + 1, self.size))
        np.add.at(types, (affixes, self.classes), 1 / self.frequencies)
        chance, total = ((types.sum(axis=1) / types.sum()) ** 2).sum(), types.sum(axis=0)
        pairs = (types * (types - 1)).clip(0).sum(axis=0)
        return np.log((pairs + 1) / (total * (total - 1).clip(0) * chance + 1))

    def _repetition(self) -> np.ndarray:
        words = self.corpus.folded.values
        order, repeats = words.argsort(kind="stable"), np.zeros(len(words))
        repeats[order[1:]] = (np.diff(words[order]) == 0) & (np.diff(order) < NEARBY)
        by_chance = 1 - np.exp(-(self.frequencies - 1) * NEARBY / len(words))
        return np.log((self.total(repeats) + 3) / (self.total(by_chance) + 3))

    @cached_property
    def profiles(self) -> Profiles:
        corpus, (capitalised, number) = self.corpus, shape_flags(self.corpus)
        frequency = self.mean(standardised(np.log(self.frequencies)))
        usual = np.einsum("c,scd->sd", self.tokens / self.tokens.sum(), self.contexts)
        choosiness = (self.contexts * np.log(self.contexts / usual[:, None])).sum(axis=2)
        first = corpus.count_before(np.ones(len(self.classes))) == 0
        return {
            "frequency": frequency,
            "length": self.mean(standardised(spelt_lengths(corpus))),
            "capitalised": self.mean(capitalised),
            "number": self.mean(number),
            "opens": self.lift(corpus.after_pause),
            "closes": self.lift(corpus.before_pause),
            "opens_sentence": self.lift(first),
            "sentence_length": self.mean(
                standardised(np.log(corpus.lengths.repeat(corpus.lengths)))
            ),
            "follows_itself": np.diag(self.cohesion),
            "choosier_side": choosiness.max(axis=0),
            "freer_side": choosiness.min(axis=0),
            "frequency_before": self.contexts[0, :, :-1] @ frequency,
            "frequency_after": self.contexts[1, :, :-1] @ frequency,
            "like_names": self.likeness(capitalised, enough=30),
            "like_numbers": self.likeness(number, enough=30),
            "like_rare_words": self.likeness(self.frequencies == 1, enough=30),
            "after_number": self.lift(corpus.previous(number)),
            "before_name": self.lift(corpus.following(capitalised)),
            "shared_suffix": self._shared_affix(corpus.folded.map(lambda w: suffix(w, 2)).values),
            "repeats_nearby": self._repetition(),
        }

    def lexicon_profiles(self, known: np.ndarray) -> Profiles:
        """Statistics from the words whose tag is known: `known` [words] indexes UPOS, or is -1."""
        corpus, words = self.corpus, self.corpus.folded.values
        looks_right = (
            np.bincount(words, corpus.after_pause) >= np.bincount(words, corpus.before_pause)
        )[words]
        profiles, tagged = {}, {tag: known == number for number, tag in enumerate(UPOS)}
        for tag in "NOUN", "VERB", "ADJ", "ADV", "PRON", "AUX":
            profiles[f"has_{tag}"] = np.log1p(2 * self.total(tagged[tag] / self.frequencies))
        for tag in "NOUN", "VERB", "ADJ", "AUX":
            profiles[f"like_{tag}"] = self.likeness(tagged[tag] / self.frequencies, enough=1)
        for tag in "ADP", "DET", "AUX", "PRON", "PART":
            right, left = tagged[tag] & looks_right, tagged[tag] & ~looks_right
            profiles[f"hosts_{tag}"] = self.lift(corpus.previous(right) | corpus.following(left))
            profiles[f"behind_{tag}"] = self.lift(corpus.previous(left) | corpus.following(right))
        for tag in "NOUN", "VERB", "ADV", "NUM":
            beside = corpus.previous(tagged[tag]) | corpus.following(tagged[tag])
            profiles[f"beside_{tag}"] = self.lift(beside)
        return profiles
