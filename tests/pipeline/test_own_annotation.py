"""What the user entered stays, and the guesses give way."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

import spacy_gi
from spacy_gi.bracketing import Bracket, first_crossing
from spacy_gi.errors import InputError

from ..helpers import assert_well_formed, pipeline, sentence

WORDS = "The goat , near a river , saw us .".split()


@given(st.permutations(range(len(WORDS))), st.randoms(use_true_random=False))
def test_any_part_of_any_tree_is_kept(nlp, order, random):
    tree = {word: random.choice(order[:i] or [word]) for i, word in enumerate(order)}
    heads = [tree[word] if random.random() < 0.5 else None for word in range(len(WORDS))]
    deps = [None if h is None else "ROOT" if h == i else "mine" for i, h in enumerate(heads)]
    doc = sentence(nlp, WORDS, heads=heads, deps=deps)
    doc.from_array("SENT_START", sentence(nlp, WORDS).to_array("SENT_START"))
    doc = nlp(doc)
    assert_well_formed(doc)
    assert len(list(doc.sents)) == 1
    for token, head, dep in zip(doc, heads, deps):
        assert head is None or (token.head.i, token.dep_, token._.gi_confidence) == (head, dep, 1)


def test_a_given_root_does_not_split_the_sentence(nlp):
    doc = nlp(sentence(nlp, "the goat slept", heads=[None, None, 2], deps=[None, None, "ROOT"]))
    assert [token.head.i for token in doc] == [1, 2, 2]


def test_a_correction_survives_a_docbin_and_guesses_are_redone(nlp, gold):
    doc = nlp("The goat saw a river.")
    doc[3].head, doc[3].dep_ = doc[2], "mine"
    (doc,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    chain = {"model": {"@architectures": "spacy_gi.Chain.v1", "head": "previous"}}
    doc = spacy_gi.fit(pipeline("gi_dependency", gi_dependency=chain), gold)(doc)
    assert [token.head.i for token in doc] == [0, 0, 1, 2, 3, 0] and doc[3].dep_ == "mine"


def test_overwrite(gold):
    nlp = pipeline("gi_dependency", gi_dependency={"overwrite": True})
    doc = sentence(nlp, "a goat", pos=["DET", "NOUN"], heads=[0, 0], deps=["ROOT", "mine"])
    assert [token.head.i for token in spacy_gi.fit(nlp, gold)(doc)] == [1, 1]


def test_a_cycle_is_reported(nlp):
    with pytest.raises(InputError, match="cycle.*a goat slept"):
        nlp(sentence(nlp, "a goat slept", heads=[1, 0, None], deps=["x", "x", None]))


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 6)), max_size=3))
def test_given_spans_are_kept_or_their_crossing_is_reported(nlp, extents):
    extents = {(start, min(start + width, 10)) for start, width in extents}
    doc = sentence(nlp, WORDS)
    doc.spans["gi"] = [Span(doc, *extent, "NP", span_id="mine") for extent in extents]
    if first_crossing(Bracket(*extent) for extent in extents):
        with pytest.raises(InputError, match="crosses"):
            nlp(doc)
    else:
        spans = nlp(nlp(doc)).spans["gi"]
        assert {(s.start, s.end) for s in spans if s.label_ == "NP" and s.id_ == "mine"} == extents
        assert len({(s.start, s.end) for s in spans}) == len(spans)
        assert not first_crossing(Bracket(s.start, s.end) for s in spans)
