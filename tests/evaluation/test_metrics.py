import pytest
from sklearn.metrics import homogeneity_score, v_measure_score
from sklearn.metrics.cluster import contingency_matrix

from spacy_gi.evaluation import metrics
from spacy_gi.evaluation.brackets import breakdown
from spacy_gi.evaluation.comparison import inputs
from spacy_gi.evaluation.protocols import PROTOCOLS

from ..helpers import conllu, read_docs

STANDARD = PROTOCOLS["standard"]


def test_dependencies(file):
    gold = conllu("a/DET/2/det b/NOUN/3/nsubj:pass c/VERB/0/root d/ADV/3/advmod ./PUNCT/3/punct")
    found = conllu("a/_/3/det b/_/1/nsubj c/_/0/root d/_/3/dep ./_/4/punct")
    docs = [read_docs(file("a.conllu", text)) for text in (found, gold)]
    wanted = {"uas": 0.5, "undirected": 0.75, "las": 0.25, "uas_with_punctuation": 0.4}
    assert metrics.dependency_scores(*docs, STANDARD) == wanted


@pytest.mark.parametrize(
    ("protocol", "sentence_f1", "corpus_f1"),
    [("standard", (1 / 2 + 1) / 2, 4 / 6), ("wsj10", (4 / 6 + 1 + 2 / 3) / 3, 10 / 13)],
)
def test_brackets(file, protocol, sentence_f1, corpus_f1):
    gold = "(S (P (P a b) (PUNCT ,)) (P c d)) (S (P a b) c .) (S a b c) (S a b)"
    found = "(S a (P b (PUNCT ,) (P c d))) (S (P (P a b) c) .) (S (P a b) c) (S a b)"
    docs = [read_docs(file("a.mrg", text)) for text in (found, gold)]
    scores = metrics.bracket_scores(*docs, PROTOCOLS[protocol])
    assert [scores["sentence_f1"], scores["corpus_f1"]] == pytest.approx([sentence_f1, corpus_f1])


def test_precision_recall_and_the_breakdown(file):
    gold = """(S (NP-SBJ (Q (D a) (N b))) (VP (V c) (NP (D d) (A e) (N f))) (PUNCT .))
              (S (NP=1 (D a) (N b)) (VP (V c) (N d)))"""
    found = "(X0 (X1 a b) (X2 (X1 c d) (X1 e f)) .) (X0 (X2 a b) (X2 c d))"
    docs = [read_docs(file("a.mrg", text)) for text in (found, gold)]
    scores = metrics.bracket_scores(*docs, STANDARD)
    homogeneity = homogeneity_score("S NP VP S NP VP".split(), [0, 1, 2, 0, 2, 2])
    assert [
        scores[name] for name in ("precision", "recall", "recall_homogeneity")
    ] == pytest.approx([4 / 6, 4 / 5, 6 / 7 * homogeneity])
    assert breakdown(*docs, STANDARD) == {
        "recall_by_label": {"NP": {"gold": 3, "recall": 2 / 3}, "VP": {"gold": 2, "recall": 1.0}},
        "over_proposed": {"V D": 1, "A N": 1},
        "crossing": {"V D": 1},
    }


def test_classes_against_scikit_learn(word_nlp, gold):
    docs = list(word_nlp.pipe(inputs(gold, [])))
    tags = [token.pos_ for doc in gold for token in doc]
    classes = [token._.gi_class for doc in docs for token in doc]
    many_to_one = contingency_matrix(tags, classes).max(axis=0).sum() / len(tags)
    wanted = {"many_to_one": many_to_one, "v_measure": v_measure_score(tags, classes)}
    assert metrics.class_scores(docs, gold, STANDARD) == pytest.approx(wanted)


def test_guesses_are_not_gold(nlp):
    docs = [nlp("The old goat saw a river.")]
    for metric in metrics.dependency_scores, metrics.bracket_scores, metrics.class_scores:
        assert metric(docs, docs, STANDARD) == {}
