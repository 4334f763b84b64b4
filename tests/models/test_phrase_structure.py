"""What each model of phrases promises beyond the contract."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from spacy_gi.charts.layout import Layout
from spacy_gi.errors import InputError
from spacy_gi.models.constituents.chunker import CascadedChunker
from spacy_gi.models.constituents.decoding import decode
from spacy_gi.models.constituents.depth_bounded import DepthBoundedPCFG
from spacy_gi.models.constituents.dmv_ccm import DMVxCCM
from spacy_gi.models.constituents.feature_ccm import FeatureCCM
from spacy_gi.models.constituents.pcfg import PCFG
from spacy_gi.models.constituents.posterior_inference import infer_spans, tally
from spacy_gi.models.constituents.yields import edge_tags, number_yields, repeated_yields
from spacy_gi.training.em import EM

from ..brute_force import embedding_depth
from ..helpers import corpus_of
from .test_recovery import corpus_from, spans


@pytest.fixture(scope="module")
def clauses():
    """Nine equally likely sentences of subject, verb and object."""
    phrases = ["dn", "p", "dan"]
    return corpus_from([f"{subject}v{thing}" for subject in phrases for thing in phrases] * 50)


@pytest.mark.parametrize("size", [2, 3])
def test_brackets_in_training_decide_the_grammar(size):
    """The words alone fit both bracketings equally well."""
    corpus, model = corpus_from(["abcde"] * 20), PCFG(6, preterminals=8)
    given = np.column_stack([corpus.starts[:-1], corpus.starts[:-1] + size - 1])
    given = np.concatenate([given, np.column_stack([given[:, 1] + 1, corpus.starts[1:] - 1])])
    EM(30).train(model, replace(corpus, given_brackets=given))
    assert set(map(tuple, given.tolist())) <= spans(model, corpus)


@pytest.mark.parametrize("model", [PCFG(12), DepthBoundedPCFG(12)], ids=["EM", "Gibbs"])
def test_the_best_run_comes_close_to_the_true_probabilities(model, clauses):
    def fit(seed):
        EM(100, tolerance=0).train(model, clauses, seed)
        return model.log_probabilities(clauses).mean()

    assert np.log(1 / 9) - 0.7 < max(map(fit, range(4))) < np.log(1 / 9) + 0.05


def test_the_probabilities_of_all_short_sentences_add_up():
    """With one category, sentences of n words have Catalan(n - 1) * p^(n - 1) * (1 - p)^n."""
    model = PCFG(1, terminals="tags")
    EM(5).train(model, corpus_from(["ab", "a", "b"]))
    p = model.grammars[0].rules.sum()
    every = corpus_from(list(product("ab?", repeat=4)))
    assert np.exp(model.log_probabilities(every)).sum() == pytest.approx(
        5 * p**3 * (1 - p) ** 4, 1e-5
    )


def test_the_sampler_keeps_evenly_spaced_sweeps(clauses):
    def after(sweeps):
        model = DepthBoundedPCFG(3, kept=3, thinning=4)
        EM(sweeps, tolerance=0).train(model, clauses)
        return [grammar.rules for grammar in model.grammars]

    np.testing.assert_array_equal(after(14), [after(sweep)[-1] for sweep in (8, 12, 14)])


def test_sampled_trees_keep_the_bound_and_ignore_the_batch(gold):
    corpus, model = corpus_of(gold[:40]), DepthBoundedPCFG(4, depth=1)
    EM(2).train(model, corpus)
    alone = model.sample_trees(corpus.take(np.array([0])), 20, seed=1)
    np.testing.assert_array_equal(
        alone, model.sample_trees(corpus, 20, seed=1)[:, : alone.shape[1]]
    )
    assert {embedding_depth([(a, b) for a, b, _ in nodes]) for nodes in alone.tolist()} == {1}


@pytest.mark.parametrize(
    ("votes", "flatten", "inner"),
    [
        ((6, 4), 0.0, {(2, 3)}),
        ((4, 6), 0.1, {(3, 4)}),
        ((6, 4), 0.3, set()),
        ((7, 3), 0.3, {(2, 3)}),
    ],
)
def test_posterior_inference(votes, flatten, inner):
    layout, common = Layout.of(np.array([5])), [(0, 4), (0, 1), (2, 4), *zip(range(5), range(5))]
    samples = np.array([[*common, (2, 3)]] * votes[0] + [[*common, (3, 4)]] * votes[1])
    found = infer_spans(tally(samples, layout), layout, flatten, np.zeros(25))
    assert set(map(tuple, found.tolist())) == {(0, 4), (0, 1), (2, 4), *inner}


def test_edge_tags():
    tags, layout = np.array([3, 1, 2, 3, 1, 0], np.int32), Layout.of(np.array([6]))
    trie, (rows, columns) = repeated_yields(tags, layout.starts, 4, 1), layout.pairs()
    numbers = number_yields(trie, 4, tags, layout)[rows <= columns] - 1
    for found, words in zip(edge_tags(trie, 4), (rows, columns)):
        np.testing.assert_array_equal(found[numbers], tags[words[rows <= columns]])


def test_the_log_linear_ccm_tends_to_relative_frequencies(clauses):
    """With a feature for every yield and next to no regularisation."""
    corpus, model = clauses, FeatureCCM(min_count=1, regularisation=1e-6, steps=500)
    model.initialise(corpus, 0)
    seen = model.parameters["seen"]
    constituents = seen * np.random.default_rng(0).uniform(0.2, 0.8, len(seen))
    model.maximise((constituents,))
    for table in np.split(np.arange(len(seen)), [model._yields]):
        used = table[seen[table] > 0]
        true, false = (
            counts[used] / counts[used].sum() for counts in (constituents, seen - constituents)
        )
        np.testing.assert_allclose(model.parameters["odds"][used], true / false, rtol=0.02)


@pytest.mark.parametrize("right_linear", [True, False])
def test_the_chunker_finds_noun_phrases(right_linear):
    rng = np.random.default_rng(0)

    def noun_phrase():
        return [rng.choice(["the", "a"]), f"noun{rng.integers(30)}"]

    sentences = [[*noun_phrase(), f"verb{rng.integers(30)}", *noun_phrase()] for _ in range(300)]
    corpus = corpus_from(sentences + [noun_phrase() for _ in range(100)])
    model = CascadedChunker(levels=1, right_linear=right_linear)
    EM().train(model, corpus)
    found = decode(model, [model], corpus.take(np.array([0]))).spans
    assert found.tolist() == [[0, 1], [0, 4], [3, 4]]
    broken = corpus_from(sentences[:1], breaks=[1])
    assert [0, 1] not in decode(model, [model], broken).spans.tolist()
    given = replace(corpus.take(np.array([0])), given_brackets=np.array([[1, 2]]))
    assert model.posteriors(given).reshape(5, 5)[[1, 3], [2, 4]] == pytest.approx([1, 1])


def test_the_product_refuses_what_would_not_fit_in_memory(clauses):
    model = DMVxCCM()
    EM(1).train(model, clauses)
    with pytest.raises(InputError, match="max_length"):
        model.posteriors(corpus_from(["dn" * 100]))
