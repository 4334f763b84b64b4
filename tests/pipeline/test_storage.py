import pickle

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin

from spacy_gi.errors import InputError

from ..helpers import annotation, pipeline

TEXTS = ["The old goat saw k'iche' near a river, and she slept. We sang!", "", "Zyx."]


@pytest.mark.parametrize("way", ["disk", "bytes", "pickle"])
@pytest.mark.parametrize("which", ["nlp", "word_nlp"])
def test_a_pipeline_comes_back(way, which, request, tmp_path):
    nlp = request.getfixturevalue(which)
    nlp.to_disk(tmp_path)
    loaded = {
        "disk": lambda: spacy.load(tmp_path),
        "bytes": lambda: pipeline().from_bytes(nlp.to_bytes()),
        "pickle": lambda: pickle.loads(pickle.dumps(nlp)),
    }[way]()
    assert list(map(annotation, loaded.pipe(TEXTS))) == list(map(annotation, nlp.pipe(TEXTS)))


def test_docs_come_back(nlp):
    docs = list(nlp.pipe(TEXTS))
    wanted, vocab = list(map(annotation, docs)), spacy.blank("xx").vocab
    from_docbin = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(vocab)
    assert list(map(annotation, from_docbin)) == wanted
    assert [annotation(Doc(vocab).from_bytes(doc.to_bytes())) for doc in docs] == wanted
    assert list(map(annotation, nlp.pipe(TEXTS, n_process=2, batch_size=1))) == wanted


def test_memory_zones(model):
    nlp = spacy.load(model)
    for _ in range(2):
        with nlp.memory_zone():
            assert nlp("The goat slept.")[0].dep_ == "det"


def test_damaged_and_newer_models_are_refused(nlp):
    data, parser = nlp.get_pipe("gi_dependency").to_bytes(), pipeline().get_pipe("gi_dependency")
    for damaged in (
        b"",
        data[:-9],
        data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
        pickle.dumps({}),
    ):
        with pytest.raises(InputError, match="damaged"):
            parser.from_bytes(damaged)
    with pytest.raises(InputError, match="format 99; upgrade"):
        parser.from_bytes(srsly.msgpack_dumps({**srsly.msgpack_loads(data), "format": 99}))
