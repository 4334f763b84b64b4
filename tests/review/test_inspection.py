import re

import pytest

import spacy_gi
from spacy_gi.review.inspection import describe

from ..helpers import TEST, cli, pipeline, refusal, sentence


def test_inspect_shows_heads_and_sides(model):
    printed = cli("inspect", model)
    assert re.search(r"DET +left +\d%, right +(9\d|100)%:  NOUN to the right", printed)
    assert re.search(r"VERB .*:  the root", printed) and "phrases: " in printed
    assert "no such folder" in refusal("inspect", model / "missing")


@pytest.mark.parametrize("name", ["ExchangeClasses", "FeatureHMM"])
def test_a_class_shows_its_words(gold, name):
    config = {"model": {"@architectures": f"spacy_gi.{name}.v1", "classes": 10}}
    nlp = spacy_gi.fit(pipeline("gi_tagger", gi_tagger=config), [doc.text for doc in gold])
    number = nlp("We heard the song.")[2]._.gi_class
    assert re.search(rf"^ +{number} .* the\b", describe(nlp), re.MULTILINE)


def test_a_category_shows_its_rules_and_phrases():
    model = {"@architectures": "spacy_gi.PCFG.v1", "categories": 1, "preterminals": 2}
    nlp = pipeline("gi_constituency", gi_constituency={"model": model})
    assert describe(nlp) == "gi_constituency: not trained"
    printed = describe(spacy_gi.fit(nlp, [sentence(nlp, "dogs bark") for _ in range(50)]))
    left, right = re.search(r"X0 -> (T\d) (T\d) 100%", printed).groups()
    assert f"{left}   100%:  dogs 100%" in printed and f"{right}   100%:  bark 100%" in printed
    assert "phrases:  dogs bark" in printed


def test_baselines_have_nothing_to_show(tmp_path):
    cli("train", TEST, tmp_path, "--config", "random")
    assert len(cli("inspect", tmp_path).split("\n\n")) == 2
