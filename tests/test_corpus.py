import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_gi.corpus import Corpus, Layer
from spacy_gi.forms import Kind


def numbered_corpus(lengths, breaks=(), **constraints):
    words = Layer.of([str(i) for i in range(sum(lengths))])
    marked = np.isin(np.arange(sum(lengths)), breaks) * Kind.PAUSE
    return Corpus(np.array(lengths), words, words, False, marked, **constraints)


def test_take_moves_words_and_brackets():
    corpus = numbered_corpus([2, 3, 2], given_brackets=np.array([[0, 1], [3, 4]]))
    taken = corpus.take(np.array([2, 1]))
    assert [taken.words.names[i] for i in taken.words.values] == list("56234")
    assert taken.given_brackets.tolist() == [[3, 4]]


def test_pieces_are_cut_at_punctuation():
    assert numbered_corpus([3, 25], breaks=[11]).pieces(10).lengths.tolist() == [3, 8, 10, 7]


@given(st.lists(st.integers(1, 60), min_size=1, max_size=30), st.integers(1, 20))
def test_a_sample_is_short_bounded_and_never_empty(lengths, max_length):
    sample = numbered_corpus(lengths).sample(max_length, 50, seed=0)
    assert len(sample) and sample.lengths.max() <= max_length
    assert sample.lengths.sum() < 50 + max_length
    assert len(set(sample.words.values)) == sample.lengths.sum()
