from dataclasses import replace

import numpy as np
import pytest

from spacy_gi.charts.layout import Layout
from spacy_gi.models.dependencies.prior import arcs, from_upos, rules
from spacy_gi.models.dependencies.udp import UDP

from ..helpers import corpus_of
from .test_recovery import corpus_from


def upos(*sentences, breaks=()):
    return replace(corpus_from([s.split() for s in sentences], breaks), universal=True)


def test_every_cue_of_every_arc(gold):
    corpus, rng = corpus_of(gold[:20]), np.random.default_rng(0)
    tags, layout = corpus.tags.values.astype(np.int32), Layout.of(corpus.lengths)
    cue, roles = rng.random(len(tags)), rng.integers(0, rules.ROOT, len(tags))
    names = [*rules.ARC_CUES, *(f"{use}:x" for use in rules.WORD_CUE_USES)]
    words = arcs.gather(names, corpus, tags, roles, {"x": cue})
    weights = rng.normal(size=(rules.ROOT + 1, 2, rules.ROOT, len(names))).astype(np.float32)
    found = zip(*layout.pairs(), arcs.cue_values(words, layout), arcs.score(weights, words, layout))
    for h, a, values, score in found:
        low, high = sorted([h, a])
        between, length = slice(low + 1, high), high - low
        pause = corpus.breaks[low + 1 : high + 1].any()
        wanted = [1, np.log(max(length, 1)), length == 1, pause, pause, 0, tags[a] in tags[between]]
        wanted += [
            cue[h] * (h != a),
            cue[a],
            cue[between].max(initial=0),
            cue[high] * (length == 1),
        ]
        wanted += [cue[high] * (h != a and tags[h] == tags[a])]
        np.testing.assert_allclose(values, wanted, rtol=1e-6)
        row = weights[rules.ROOT if h == a else roles[h], int(a >= h), roles[a]]
        assert score == pytest.approx(row @ values, abs=1e-4)


@pytest.mark.parametrize(
    ("sentences", "sign"),
    [
        (["ADJ NOUN PROPN NOUN ADP NOUN VERB", "NOUN ADP PROPN NOUN ADP VERB AUX"], 1),
        (["VERB NOUN ADJ ADP NOUN PROPN", "NOUN ADJ VERB ADP NOUN PROPN NOUN NOUN PROPN"], -1),
    ],
)
def test_word_order_is_read_from_the_text(sentences, sign):
    corpus = upos(*sentences * 50)
    _, order = from_upos.learn(corpus, corpus.tags.values, 20)
    for name in "verb_last", "noun_last", "adjective_first", "postpositions":
        assert sign * order[name] > 0.5, name


def test_udp_on_a_plain_sentence():
    corpus, model = upos("PRON ADV VERB DET ADJ NOUN ADP DET NOUN", "ADP NOUN", "ADP NOUN"), UDP()
    model.initialise(corpus, 0)
    heads = model.posteriors(corpus)[:81].reshape(9, 9).argmax(axis=0)
    assert heads.tolist() == [2, 2, 2, 5, 5, 2, 8, 8, 5]
