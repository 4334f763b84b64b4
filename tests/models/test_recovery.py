"""Known grammars come back from their samples."""

import numpy as np

from spacy_gi.charts.decoders import spans_of_greatest_sum
from spacy_gi.charts.layout import Layout
from spacy_gi.corpus import Corpus, Layer
from spacy_gi.forms import Kind
from spacy_gi.models.constituents.baselines import Branching
from spacy_gi.models.constituents.ccm import CCM
from spacy_gi.models.dependencies.dmv import DMV
from spacy_gi.training.em import EM


def corpus_from(sentences, breaks=()):
    tags = Layer.of([tag for sentence in sentences for tag in sentence])
    marked = np.isin(np.arange(len(tags.values)), breaks) * Kind.PAUSE
    return Corpus(np.array(list(map(len, sentences))), tags, tags, False, marked)


def spans(model, corpus):
    found = spans_of_greatest_sum(model.posteriors(corpus), Layout.of(corpus.lengths))
    return set(map(tuple, found.tolist()))


def test_the_bare_dmv_recovers_its_parameters():
    rng = np.random.default_rng(0)
    # (head, side): its one kind of dependent, and the chances of stopping before and after one
    grammar = {
        ("v", 0): ("n", 0.3, 0.7),
        ("v", 1): ("m", 0.4, 0.8),
        ("n", 0): ("a", 0.2, 0.9),
        ("n", 1): ("b", 0.8, 0.9),
        ("m", 0): ("b", 0.7, 0.9),
        ("m", 1): ("a", 0.4, 0.9),
    }

    def phrase(head):
        sides = [], []
        for side, phrases in enumerate(sides):
            dependent, *stop = grammar.get((head, side), (None, 1.0, 1.0))
            while rng.random() >= stop[bool(phrases)]:
                phrases.append(phrase(dependent))
        return [*sum(reversed(sides[0]), []), head, *sum(sides[1], [])]

    corpus, em = corpus_from([phrase("v") for _ in range(5000)]), EM(100, tolerance=1e-5)
    runs = {DMV(universal_prior=False, start="random", smoothing=0.001): seed for seed in range(30)}
    model = max(runs, key=lambda run: em.train(run, corpus, runs[run])[-1])
    EM(2000, tolerance=1e-8).train(model, corpus, runs[model])
    number, found = model.parameters["tags"], model.grammar
    assert found.root[number["v"]] > 0.99
    for (head, side), (dependent, *stop) in grammar.items():
        assert abs(found.attach[number[head], side, number[dependent], 0] - (1 - stop[0])) < 0.03
        assert abs(found.stop[number[head], side, 0] - stop[0]) < 0.03


def test_the_ccm_recovers_noun_phrases():
    rng = np.random.default_rng(0)
    phrases = [["d", "n"], ["p"], ["d", "a", "n"]]
    pairs = [[phrases[i] for i in rng.integers(0, 3, 2)] for _ in range(500)]
    corpus, model = corpus_from([[*subject, "v", *thing] for subject, thing in pairs]), CCM()
    EM().train(model, corpus)
    wanted = set()
    for (subject, thing), start, end in zip(pairs, corpus.starts, corpus.starts[1:]):
        wanted |= {(start, start + len(subject) - 1), (end - len(thing), end - 1)}
    assert {(first, last) for first, last in wanted if first < last} <= spans(model, corpus)


def test_branching():
    corpus = corpus_from(["abcde"], breaks=[3])
    assert spans(Branching(punctuation=False), corpus) == {(0, 4), (1, 4), (2, 4), (3, 4)}
    assert spans(Branching(), corpus) == {(0, 4), (0, 2), (1, 2), (3, 4)}
    assert spans(Branching("left"), corpus) == {(0, 4), (0, 2), (0, 1), (3, 4)}
