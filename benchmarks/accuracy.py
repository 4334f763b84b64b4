"""Prints the accuracy tables of docs/results.md."""

import argparse
from pathlib import Path
from statistics import mean

from treebanks import folders, gold, of_length, trained

from spacy_gi.cli.tables import table
from spacy_gi.evaluation.comparison import compare
from spacy_gi.evaluation.protocols import PROTOCOLS


def by_language(title: str, treebanks: list[Path], rows: dict[str, list[float]]) -> str:
    header = [title, *(folder.name.partition("_")[0] for folder in treebanks), "Mean"]
    return table(
        header,
        [[name, *(f"{100 * x:.1f}" for x in [*row, mean(row)])] for name, row in rows.items()],
    )


def dependencies(data: Path, split: str) -> str:
    treebanks, rows = folders(data, "ud"), {}
    for folder in treebanks:
        found = {}
        for name, tags in ("words", []), ("UPOS", ["POS"]):
            nlp = trained(gold(folder, "train"), tags, task="dependency")
            scores, baselines = compare(nlp, gold(folder, split), PROTOCOLS["standard"], tags)
            found[f"From {name}"] = scores["uas"]
        found["From UPOS, punctuation counted"] = scores["uas_with_punctuation"]
        found["Better chain"] = max(
            baselines[f"{side} word"]["uas"] for side in ("next", "previous")
        )
        for name, score in found.items():
            rows.setdefault(name, []).append(score)
    return by_language("UAS", treebanks, rows)


def brackets(data: Path, split: str) -> str:
    treebanks, rows = folders(data, "brackets"), {}
    for folder in treebanks:
        found = {}
        for name, tags in ("words", []), ("tags", ["TAG"]):
            nlp = trained(gold(folder, "train"), tags, task="constituency")
            scores, baselines = compare(nlp, gold(folder, split), PROTOCOLS["standard"], tags)
            found[f"From {name}"] = scores["sentence_f1"]
        found["Right-branching"] = baselines["right-branching"]["sentence_f1"]
        found["Better branching with punctuation"] = max(
            baselines[f"{side}-branching, punctuation"]["sentence_f1"] for side in ("left", "right")
        )
        for name, score in found.items():
            rows.setdefault(name, []).append(score)
    return by_language("Sentence F1", treebanks, rows)


def wsj10(data: Path, split: str) -> str:
    """The papers' setting trains and scores on the short sentences of all splits."""
    splits = (gold(data / "brackets" / "en_wsj", name) for name in ("train", "dev", "test"))
    sentences = of_length([doc for docs in splits for doc in docs], 3, 10)
    nlp = trained(sentences, ["TAG"], "ccm")
    scores, baselines = compare(nlp, sentences, PROTOCOLS["wsj10"], ["TAG"])
    systems = {"ccm.cfg": scores, "Right-branching": baselines["right-branching"]}
    rows = [[name, f"{100 * found['corpus_f1']:.1f}"] for name, found in systems.items()]
    return table([f"WSJ10, {len(sentences)} sentences", "F1"], rows)


TABLES = {function.__name__: function for function in (dependencies, brackets, wsj10)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--tables", nargs="+", default=list(TABLES), choices=list(TABLES))
    arguments = parser.parse_args()
    for name in arguments.tables:
        print(TABLES[name](arguments.data, arguments.split), end="\n\n", flush=True)
