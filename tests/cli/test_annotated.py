import json

from ..helpers import TEST, TRAIN, cli, refusal


def test_brackets_teach_a_pcfg(file, tmp_path):
    cli("convert", TRAIN, tmp_path / "trees.mrg")
    scores = []
    for extra in [], ["--annotated", tmp_path / "trees.mrg"]:
        printed = cli("train", TEST, tmp_path / "model", "--config", "pcfg", *extra)
        assert ("brackets in 300 sentences" in printed) == bool(extra)
        cli("evaluate", tmp_path / "model", TEST, "--output", tmp_path / "scores.json")
        scores.append(json.loads((tmp_path / "scores.json").read_text())["recall"])
    assert scores[1] > max(0.85, scores[0] + 0.1)


def test_annotation_that_would_teach_nothing_is_refused(file, tmp_path):
    train = "train", TEST, tmp_path / "model", "--annotated"
    assert "only a PCFG or CCM" in refusal(*train, TRAIN)
    assert "no brackets" in refusal(*train, file("a.txt", "No trees."), "--config", "pcfg")
