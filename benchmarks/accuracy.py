"""Prints the accuracy tables of docs/results.md."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from spacy.tokens import Doc
from treebanks import folders, gold, of_length, trained

from spacy_gi.annotations.tokens import Tokens
from spacy_gi.cli.tables import table
from spacy_gi.evaluation import metrics
from spacy_gi.evaluation.comparison import compare, inputs
from spacy_gi.evaluation.protocols import PROTOCOLS
from spacy_gi.models.classes.lexicon import commonest_tags


def by_language(title: str, treebanks: list[Path], rows: dict[str, list[float]]) -> str:
    header = [title, *(folder.name.partition("_")[0] for folder in treebanks), "Mean"]
    return table(
        header,
        [[name, *(f"{100 * x:.1f}" for x in [*row, mean(row)])] for name, row in rows.items()],
    )


def confident_half(docs: list[Doc], sentences: list[Doc]) -> float:
    """The UAS of the more confident half of the words."""
    found, wanted = Tokens(docs), Tokens(sentences)
    correct = (found.heads == wanted.heads)[wanted.is_word]
    ranking = (-found.confidences("HEAD")[wanted.is_word]).argsort(kind="stable")
    return correct[ranking[: len(ranking) // 2]].mean()


def dependencies(treebanks: list[Path], split: str) -> str:
    rows: dict[str, list[float]] = defaultdict(list)
    for folder in treebanks:
        train, sentences = gold(folder, "train"), gold(folder, split)
        tokens = Tokens(train)
        lexicon = commonest_tags(tokens.words, tokens.layer("POS"), 100)
        for name, tags, entries in (
            ("UPOS", ["POS"], None),
            ("100 words", [], lexicon),
            ("Words", [], None),
        ):
            nlp = trained(train, tags, task="dependency", lexicon=entries)
            docs = list(nlp.pipe(inputs(sentences, tags)))
            scores = metrics.dependency_scores(docs, sentences, PROTOCOLS["standard"])
            rows[name].append(scores["uas"])
            rows[f"{name}, with punctuation"].append(scores["uas_with_punctuation"])
            rows[f"{name}, confident half"].append(confident_half(docs, sentences))
        scores, baselines = compare(nlp, sentences, PROTOCOLS["standard"], [])
        rows["Better chain"].append(
            max(baselines[f"{side} word"]["uas"] for side in ("next", "previous"))
        )
        rows["Classes: many-to-one"].append(scores["many_to_one"])
    return by_language("UAS", treebanks, rows)


def brackets(treebanks: list[Path], split: str) -> str:
    rows: dict[str, list[float]] = {}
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


def wsj10(treebanks: list[Path], split: str) -> str:
    """The papers' setting trains and scores on the short sentences of all splits."""
    splits = (gold(treebanks[0].with_name("en_wsj"), name) for name in ("train", "dev", "test"))
    sentences = of_length([doc for docs in splits for doc in docs], 3, 10)
    nlp = trained(sentences, ["TAG"], "ccm")
    scores, baselines = compare(nlp, sentences, PROTOCOLS["wsj10"], ["TAG"])
    systems = {"ccm.cfg": scores, "Right-branching": baselines["right-branching"]}
    rows = [[name, f"{100 * found['corpus_f1']:.1f}"] for name, found in systems.items()]
    return table([f"WSJ10, {len(sentences)} sentences", "F1"], rows)


TABLES = {
    "dependencies": (dependencies, "ud"),
    "brackets": (brackets, "brackets"),
    "wsj10": (wsj10, "brackets"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--tables", nargs="+", default=list(TABLES), choices=list(TABLES))
    parser.add_argument("--only", nargs="+", metavar="TREEBANK")
    arguments = parser.parse_args()
    for make, kind in map(TABLES.get, arguments.tables):
        chosen = [
            f for f in folders(arguments.data, kind) if f.name in (arguments.only or [f.name])
        ]
        print(make(chosen, arguments.split), end="\n\n", flush=True)
