import pytest

import spacy_gi
from spacy_gi.evaluation.comparison import inputs

from ..helpers import pipeline, sentence


def accuracy(nlp, gold, attribute="pos_"):
    pairs = [pair for doc in gold for pair in zip(doc, nlp(doc.text))]
    return sum(wanted.pos_ == getattr(found, attribute) for wanted, found in pairs) / len(pairs)


def test_raw_text_gets_the_tags_that_were_learnt(nlp, gold):
    assert accuracy(nlp, gold[:50]) > 0.98
    assert not nlp("The goat slept.").has_annotation("TAG")


def test_tags_are_never_overwritten(nlp):
    doc = nlp(sentence(nlp, "the goat slept", pos=["", "INTJ", ""]))
    assert [token.pos_ for token in doc] == ["DET", "INTJ", "VERB"]
    doc[0].pos_ = "SYM"
    assert nlp(doc)[0].pos_ == "SYM"


def test_a_few_tagged_sentences_seed_the_rest(gold):
    nlp = spacy_gi.fit(pipeline(), inputs(gold[:30], ["POS"]) + inputs(gold[30:], []))
    assert accuracy(nlp, gold[-50:]) > 0.9


def test_the_users_own_tag_set(gold):
    docs = inputs(gold, [])
    for doc, tagged in zip(docs, gold):
        for token in doc:
            token.tag_ = tagged[token.i].pos_
    nlp = spacy_gi.fit(pipeline(), docs)
    assert nlp.get_pipe("gi_dependency").layer == "XPOS"
    assert accuracy(nlp, gold[:50], "tag_") > 0.98 and not nlp("A goat.").has_annotation("POS")


@pytest.mark.parametrize("source", ["all X", "our guesses"])
def test_tags_that_count_as_absent(nlp, gold, source):
    docs = inputs(gold, [])
    if source == "all X":
        for token in (token for doc in docs for token in doc):
            token.pos_ = "X"
    else:
        docs = list(nlp.pipe(docs))
    assert spacy_gi.fit(pipeline(), docs).get_pipe("gi_dependency").layer == "induced classes"


def test_classes_from_words(word_nlp):
    doc = word_nlp("The goat saw the  river.")
    assert doc[0]._.gi_class == doc[3]._.gi_class != doc[1]._.gi_class
    assert (doc[4]._.gi_class, doc[-1]._.gi_class) == (None, 0)
    assert not doc.has_annotation("POS")
