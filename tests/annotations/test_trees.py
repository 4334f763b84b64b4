import nltk
import pytest
from spacy.tokens import Span

from spacy_gi.bracketing import embedding_depth

from .. import brute_force
from ..brute_force import binary_trees
from ..helpers import assert_well_formed, sentence


@pytest.fixture
def doc(nlp):
    doc = sentence(nlp, ["a", "(b)", "c d", "."], tags=["D", "", "N", ""])
    doc.spans["gi"] = [Span(doc, 1, 3, "NB"), Span(doc, 0, 4, "S"), Span(doc, 0, 3, "NP")]
    return doc


def test_getters(doc):
    wanted = "(S (NP (D a) (NB (X -LRB-b-RRB-) (N c_d))) (PUNCT .))"
    assert doc[:]._.gi_parse_string == wanted
    assert [span.text for span in doc[0:3]._.gi_children] == ["a", "(b) c d"]
    assert [len(span) for span in doc[:]._.gi_constituents] == [4, 3, 1, 2, 1, 1, 1]
    assert (doc[1]._.gi_parent.label_, doc[1:3]._.gi_parent.label_) == ("NB", "NP")
    assert doc[:]._.gi_parent is None and not list(doc[0]._.gi_children)
    assert (doc[0:3]._.gi_labels, doc[0]._.gi_labels) == (("NP",), ())


def test_only_constituents_have_a_tree(doc, nlp):
    with pytest.raises(ValueError, match="not a constituent"):
        _ = doc[0:2]._.gi_parse_string
    with pytest.raises(ValueError, match="run it through gi_constituency"):
        _ = nlp.make_doc("a b")[:]._.gi_parse_string


def test_the_getters_agree_with_nltk(nlp):
    def walk(span, tree):
        assert len(span) == len(tree.leaves()) and 0 <= span._.gi_confidence <= 1
        for child, subtree in zip(span._.gi_children, tree if len(span) > 1 else [], strict=True):
            assert child._.gi_parent[:].text == span.text
            walk(child, subtree)

    for sent in nlp("She saw the  old goat (near a river). We sang, and they slept.").sents:
        walk(sent, nltk.Tree.fromstring(sent._.gi_parse_string))


@pytest.mark.parametrize("edit", ["merge", "split", "both"])
def test_retokenising_asks_for_a_new_parse(nlp, edit):
    doc = nlp("The old goat saw a river. She slept today.")
    with doc.retokenize() as retokenizer:
        if edit != "split":
            retokenizer.merge(doc[1:3])
        if edit != "merge":
            retokenizer.split(doc[9], ["to", "day"], heads=[(doc[9], 1), doc[8]])
    for sent in doc.sents:
        with pytest.raises(ValueError, match="parse it again"):
            _ = sent._.gi_parse_string
    assert_well_formed(nlp(doc))


def test_embedding_depth_of_every_binary_tree():
    for tree in binary_trees(0, 7):
        assert embedding_depth((a, b + 1) for a, b in tree) == brute_force.embedding_depth(tree)


@pytest.mark.parametrize(
    ("extents", "depth"),
    [([(0, 2), (2, 6)], 1), ([(1, 3)], 2), ([(1, 7), (1, 3)], 2), ([(1, 7), (4, 6)], 1)],
)
def test_depth_counts_words_only(nlp, extents, depth):
    doc = sentence(nlp, "a b c d e f .")
    doc.spans["gi"] = [Span(doc, start, end, "P") for start, end in extents]
    assert doc[:]._.gi_depth == depth
