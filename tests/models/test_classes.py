from itertools import product

import numpy as np
import pytest
from sklearn.metrics import v_measure_score

from spacy_gi.corpus import Layer
from spacy_gi.models.classes.exchange import ExchangeClasses
from spacy_gi.models.classes.feature_hmm import FeatureHMM
from spacy_gi.models.classes.lexicon import look_up

from ..helpers import corpus_of
from .test_recovery import corpus_from

STEMS = ["".join(letters) for letters in product("bdgkpt", "aeiou", "lmnrs")]
every_model = pytest.mark.parametrize("kind", [ExchangeClasses, FeatureHMM])


@every_model
def test_the_parts_of_speech_are_recovered(kind, gold):
    corpus, model = corpus_of(gold), kind(classes=10)
    model.fit(corpus, seed=0)
    assert v_measure_score(corpus.tags.values, model.predict(corpus)) > 0.85


@every_model
def test_a_language_of_suffixes(kind):
    """No word comes twice, and none is a function word."""
    model = kind(classes=3)
    model.fit(corpus_from([[f"{stem}ak", f"{stem}ren", f"{stem}zuen"] for stem in STEMS]), seed=0)
    seen, unseen = model.predict(
        corpus_from([["balak", "balren", "balzuen", "!"], "xiak xiren xizuen ?".split()])
    ).reshape(2, 4)
    assert len(set(seen)) == 4 and seen[3] == 0 and seen.tolist() == unseen.tolist()


@every_model
def test_static_vectors_class_words_that_nothing_else_tells_apart(kind):
    rng = np.random.default_rng(0)
    words = rng.permutation(STEMS).reshape(2, -1).tolist()
    table = {word: np.eye(2)[i] + rng.normal(0, 0.01, 2) for i in (0, 1) for word in words[i]}
    corpus, scores = corpus_from([["the", a, "will", b] for a, b in zip(*words)]), []
    for vectors in None, lambda forms: np.array([table.get(form, np.zeros(2)) for form in forms]):
        model = kind(classes=4)
        model.fit(corpus.take(np.arange(60)), 0, vectors)
        alone = corpus_from([[word] for side in words for word in side[60:]])
        scores.append(v_measure_score(np.arange(30) // 15, model.predict(alone, vectors)))
    assert scores[0] < 0.3 and scores[1] > 0.7


def test_a_lexicon_matches_exactly_before_it_folds():
    found = look_up(
        {"May": "PROPN", "may": "AUX", "É": "X"}, Layer.of(["May", "MAY", "e\u0301", "x"])
    )
    assert [found.names[i] for i in found.values] == ["PROPN", "AUX", "X", ""]
