import json

from ..helpers import TEST, cli


def test_evaluate_prints_and_saves_the_breakdown(model, tmp_path):
    printed = cli("evaluate", model, TEST, "--output", tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    labels = scores["recall_by_label"].values()
    recalled = sum(label["gold"] * label["recall"] for label in labels)
    assert abs(recalled / sum(label["gold"] for label in labels) - scores["recall"]) < 1e-9
    assert "recall_homogeneity" in printed and "Gold label" in printed
    assert all(sequence in printed for sequence in [*scores["over_proposed"], *scores["crossing"]])
