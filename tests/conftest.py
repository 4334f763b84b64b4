import pytest
from hypothesis import HealthCheck, settings

import spacy_gi
from spacy_gi.evaluation.comparison import inputs

from .helpers import TRAIN, cli, pipeline, read_docs

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def gold():
    return read_docs(TRAIN)


@pytest.fixture(scope="session")
def nlp(gold):
    """The default pipeline, trained on words and UPOS."""
    return spacy_gi.fit(pipeline(), inputs(gold, ["POS"]))


@pytest.fixture(scope="session")
def word_nlp(gold):
    """The default pipeline, trained on raw text."""
    return spacy_gi.fit(pipeline(), [doc.text for doc in gold])


@pytest.fixture(scope="session")
def model(nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def dependency_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dependency_model")
    cli("train", TRAIN, folder, "--task", "dependency")
    return folder


@pytest.fixture
def file(tmp_path):
    """Writes a file byte for byte and returns its path."""

    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write
