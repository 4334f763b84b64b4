import pytest
from sklearn.metrics import v_measure_score
from sklearn.metrics.cluster import contingency_matrix

from spacy_gi.evaluation import metrics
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
    assert scores == pytest.approx({"sentence_f1": sentence_f1, "corpus_f1": corpus_f1})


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
