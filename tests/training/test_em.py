import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_gi.models.dependencies.dmv import DMV
from spacy_gi.training.em import EM
from spacy_gi.training.workers import chunks

from ..helpers import corpus_of


def test_stops_at_convergence(gold):
    gains = np.diff(EM(iterations=500, tolerance=1e-3).train(DMV(), corpus_of(gold)))
    assert gains[-1] < 1e-3 <= gains[:-1].min()


def test_progress_shows_only_on_a_terminal(gold, capsys, monkeypatch):
    EM(iterations=2).train(DMV(), corpus_of(gold))
    assert "2/2" not in capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    EM(iterations=2).train(DMV(), corpus_of(gold))
    assert "2/2" in capsys.readouterr().err


@given(st.lists(st.integers(1, 150), max_size=100))
def test_chunks_hold_each_sentence_once(lengths):
    parts = chunks(np.array(lengths, np.int64))
    assert all(map(len, parts))
    assert sorted(i for part in parts for i in part) == list(range(len(lengths)))
