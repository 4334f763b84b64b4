"""Induced categories, flat phrases and a grammar's answers, as a user meets them."""

import re
from collections import Counter

import nltk
import pytest
import spacy
from spacy.tokens import Span

import spacy_gi
from spacy_gi.annotations import constituents
from spacy_gi.cli import pipelines
from spacy_gi.evaluation.comparison import inputs

from ..brute_force import subtree
from ..helpers import TEST, cli, pipeline, read_docs, sentence

TEXT = "We heard every song, and that heavy drum laughed today."


def fitted(gold, model, **settings):
    config = {
        "model": {"@architectures": f"spacy_gi.{model}.v1", **settings},
        "training": {"@misc": "spacy_gi.EM.v1", "iterations": 10},
    }
    nlp = pipeline("gi_constituency", gi_constituency=config)
    return spacy_gi.fit(nlp, inputs(gold[:100], []))


@pytest.fixture(scope="module")
def pcfg(gold):
    return fitted(gold, "PCFG", categories=6)


def test_spans_carry_a_category_and_a_posterior(pcfg):
    doc = pcfg(TEXT)
    assert len(doc.spans["gi"]) == 9
    assert all(re.fullmatch("X[0-5]", span.label_) for span in doc.spans["gi"])
    assert all(0 < span._.gi_confidence <= 1 for span in doc.spans["gi"])
    assert doc[:]._.gi_nltk_tree == nltk.Tree.fromstring(doc[:]._.gi_parse_string)
    assert doc[:]._.gi_nltk_tree.leaves() == [token.text for token in doc]


def test_a_labelled_guess_is_redone_and_a_relabelled_one_is_kept(pcfg):
    doc = pcfg(TEXT)
    assert not constituents.users_spans(doc)
    doc.spans["gi"][2] = own = Span(doc, doc.spans["gi"][2].start, doc.spans["gi"][2].end, "NP")
    assert doc[own.start : own.end]._.gi_confidence == 1
    assert [span.label_ for span in constituents.users_spans(pcfg(doc))] == ["NP"]


@pytest.mark.parametrize("suffix", ["conllu", "jsonl", "spacy"])
def test_labelled_guesses_stay_guesses_in_files(pcfg, file, tmp_path, suffix):
    pcfg.to_disk(tmp_path / "model")
    cli("parse", tmp_path / "model", file("a.txt", TEXT), tmp_path / f"a.{suffix}")
    (doc,) = read_docs(tmp_path / f"a.{suffix}")
    assert not constituents.users_spans(doc)


def test_sampled_trees_have_the_posteriors_of_the_spans(pcfg):
    doc, parser = (
        pcfg("She slept. That heavy drum laughed today."),
        pcfg.get_pipe("gi_constituency"),
    )
    _, second = doc.sents
    printed = parser.sample_trees(second, 2000, seed=1)
    assert printed == parser.sample_trees(second, 2000, seed=1) != parser.sample_trees(second, 2000)
    trees = list(map(nltk.Tree.fromstring, printed))
    seen = Counter(" ".join(node.leaves()) for tree in trees for node in tree.subtrees())
    for span in second._.gi_constituents:
        share = seen[" ".join(token.text for token in span)] / len(trees)
        assert share == pytest.approx(span._.gi_confidence, abs=0.04)


def test_log_probability(pcfg):
    score = pcfg.get_pipe("gi_constituency").log_probability
    usual = score(pcfg("The drum sold a song."))
    assert score(pcfg("Song a sold drum the.")) < usual < 0
    assert usual == pytest.approx(score(list(pcfg("We sang. The drum sold a song.").sents)[1]))
    for wrong in pcfg("We sang. We slept."), pcfg("We sang it.")[1:], pcfg("..."), pcfg(""):
        with pytest.raises(ValueError, match="one whole sentence"):
            score(wrong)


def test_only_a_grammar_has_probabilities(gold):
    nlp = fitted(gold, "CCM")
    with pytest.raises(ValueError, match="no trained PCFG"):
        nlp.get_pipe("gi_constituency").sample_trees(nlp("We sang."))


@pytest.mark.parametrize("decoder", ["spans", "viterbi", "splits"])
def test_every_decoder_keeps_the_users_spans(gold, decoder):
    nlp = fitted(gold, "DepthBoundedPCFG", categories=4, depth=1, decoder=decoder)
    doc = sentence(nlp, "a b c d e f g h")
    doc.spans["gi"] = [Span(doc, 1, 7, "A"), Span(doc, 2, 6, "B"), Span(doc, 3, 5, "C")]
    tree = nlp(doc)[:]._.gi_nltk_tree
    assert [node.label() for node in tree.subtrees() if node.label() in "ABC"] == list("ABC")
    assert all(len(nlp(text).spans["gi"]) == 1 for text in ("Yes", "?"))


def test_pooled_runs_leave_uncertain_phrases_flat(gold):
    def phrases(flatten):
        run = {"@architectures": "spacy_gi.DepthBoundedPCFG.v1", "decoder": "splits"}
        nlp = fitted(gold, "Ensemble", members={"run": run | {"flatten": flatten}}, restarts=3)
        docs = nlp.pipe(inputs(gold[:30], []))
        return {(n, span.start, span.end) for n, doc in enumerate(docs) for span in doc.spans["gi"]}

    assert phrases(0.3) < phrases(0.0)


def test_the_products_heads_and_spans_agree(gold, tmp_path):
    spacy_gi.fit(pipelines.from_config("dmv-ccm", None, 0, []), inputs(gold[:60], ["POS"])).to_disk(
        tmp_path
    )
    shuffled = [[token for token in doc if not token.is_punct] for doc in read_docs(TEST)]
    nlp = spacy.load(tmp_path)
    for tokens in (order for words in shuffled for order in (words, words[1::2] + words[::2])):
        doc = nlp(sentence(nlp, [t.text for t in tokens], pos=[t.pos_ for t in tokens]))
        heads, found = [t.head.i for t in doc], {(s.start, s.end - 1) for s in doc.spans["gi"]}
        below = [subtree(heads, head) for head in range(len(doc))]
        assert {(words[0], words[-1]) for words in below if len(words) > 1} <= found
        for first, last in found:
            assert (
                sum(
                    not first <= h <= last or h == w
                    for w, h in enumerate(heads)
                    if first <= w <= last
                )
                == 1
            )
