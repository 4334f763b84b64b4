from dataclasses import replace

import numpy as np

from spacy_gi.charts.layout import Layout
from spacy_gi.models.constituents import span_cues
from spacy_gi.models.constituents.from_heads import SpansFromHeads
from spacy_gi.models.dependencies.baselines import certain_heads
from spacy_gi.training.em import EM

from ..brute_force import dependency_trees
from ..helpers import corpus_of
from .test_recovery import corpus_from


def test_span_cues_count_the_arcs_of_every_tree():
    corpus, edges = corpus_from(["abcde"]), dict.fromkeys(["verb", "tags_cohere"], np.zeros((2, 5)))
    layout = Layout.of(corpus.lengths)
    for tree in dependency_trees(5):
        arcs = certain_heads(np.array(tree), layout)
        cues = span_cues.span_cues(arcs, edges, corpus, layout, "right").reshape(5, 5, -1)
        for first, last in zip(*np.triu_indices(5, 1)):
            inside = range(first, last + 1)
            extra = sum(tree[a] not in inside or tree[a] == a for a in inside) - 1
            lead, tail = (
                sum(tree[a] in inside for a in side) for side in (range(first), range(last + 1, 5))
            )
            wanted = [
                *np.exp(-2 * np.array([extra, extra + lead + tail, extra + tail])),
                *np.log1p([lead, tail]),
            ]
            np.testing.assert_allclose(cues[first, last, :5], wanted, atol=1e-6)


def test_the_branching_direction_is_read_from_the_text():
    rng = np.random.default_rng(0)

    def phrase():
        return [rng.choice(["to", "of", "the"]), f"n{rng.integers(300)}"]

    sentences = [[*phrase(), f"v{rng.integers(60)}", *phrase(), *phrase()] for _ in range(400)]
    for direction, step in ("right", 1), ("left", -1):
        corpus, model = corpus_from([words[::step] for words in sentences]), SpansFromHeads()
        EM().train(model, replace(corpus, tags=corpus.words.map(lambda word: word[0])))
        assert model.parameters["cues"]["direction"] == direction


def test_flattening_drops_the_doubtful_spans_and_categories_are_head_tags(gold):
    corpus, model = corpus_of(gold), SpansFromHeads(flatten=0.0)
    EM().train(model, corpus)
    binary = model.phrases(corpus)
    assert len(binary.spans) == (corpus.lengths - 1).sum()
    names = np.array(["", *model.parameters["tags"]])
    tags = names[model.tag_symbols(corpus)][binary.spans]
    is_noun_phrase = (np.diff(binary.spans).ravel() == 1) & (tags == ["DET", "NOUN"]).all(axis=1)
    assert set(names[binary.categories[is_noun_phrase]]) == {"NOUN"}
    model.flatten = 0.6
    assert model.phrases(corpus).spans.tolist() == binary.spans[binary.posteriors >= 0.6].tolist()
