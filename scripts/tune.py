"""Fits the weights in spacy_gi/models/defaults to the dev splits of a folder of UD treebanks.

The rows of the tables stay; only their numbers change. `--hold-out` leaves treebanks out, to
measure the defaults on languages that they were not tuned on.
"""

import argparse
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import spacy_gi
from spacy_gi.annotations.tokens import Tokens
from spacy_gi.charts import dependency
from spacy_gi.charts.kernel import kernel
from spacy_gi.charts.layout import Layout
from spacy_gi.corpus import Corpus
from spacy_gi.formats import docs
from spacy_gi.forms import UPOS
from spacy_gi.models import defaults
from spacy_gi.models.classes import naming
from spacy_gi.models.classes.feature_hmm import FeatureHMM
from spacy_gi.models.classes.lexicon import commonest_tags, look_up
from spacy_gi.models.classes.profiles import ClassStatistics
from spacy_gi.models.dependencies import prior
from spacy_gi.models.dependencies.prior import arcs, rules

DEV_WORDS, MAX_LENGTH = 6_000, 35  # of each treebank, so that all weigh the same
STANDS_FOR = {"X": "NOUN", "SYM": "NOUN", "DET": "PRON", "INTJ": "ADV"}


class Treebank:
    """The words of train and dev, with their UPOS and classes, and the heads of dev alone."""

    def __init__(self, folder: Path) -> None:
        nlp = spacy_gi.blank()
        train, dev = (docs.read(next(folder.glob(f"{split}.*")), nlp) for split in ("train", "dev"))
        self.dev_docs = [doc for doc, _ in dev]
        self.tokens = [Tokens(doc for doc, _ in train), Tokens(self.dev_docs)]
        self.train, self.dev = (t.corpus("POS", np.flatnonzero(t.is_word)) for t in self.tokens)
        is_word, heads = self.tokens[1].is_word, self.tokens[1].heads
        self.heads = np.where(is_word[heads], is_word.cumsum()[heads] - 1, -1)[is_word]

    @cached_property
    def lexicon(self) -> dict[str, str]:
        return commonest_tags(self.tokens[0].words, self.tokens[0].layer("POS"), 100)

    def from_lexicon(self) -> "Treebank":
        """The same treebank with the tags that gi_tagger guesses from the lexicon alone."""
        tagger, rough = spacy_gi.blank().add_pipe("gi_tagger"), copy(self)
        tagger.use_tables(self.lexicon, None)
        corpora: list[Corpus] = []
        for gold in self.tokens:
            tokens = copy(gold)
            tokens.columns = gold.columns | {
                tag: 0 * gold.columns[tag] for tag in ("POS", "TAG", "CLASS")
            }
            if not corpora:
                tagger.fit(tokens)
            tagger.prepare(tokens)
            corpora.append(tokens.corpus("POS", np.flatnonzero(gold.is_word)))
        rough.train, rough.dev = corpora
        return rough

    @cached_property
    def classes(self) -> list[np.ndarray]:
        texts, model = [t.corpus("ORTH", np.arange(len(t))) for t in self.tokens], FeatureHMM()
        model.fit(texts[0], seed=0)
        return [
            model.predict(text)[t.is_word].astype(np.int32) for text, t in zip(texts, self.tokens)
        ]


def naming_examples(
    treebank: Treebank, names: list[str], lexicon: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Dev words as [words, features], measured from their means in train, and their tags."""
    corpora, words = (treebank.train, treebank.dev), naming.learn_words(treebank.train)
    entries = treebank.lexicon if lexicon else {}
    numbers = {tag: number + 1 for number, tag in enumerate(UPOS)}
    known = [look_up(entries, corpus.words).encode(numbers) - 1 for corpus in corpora]
    statistics = ClassStatistics(treebank.train, treebank.classes[0], FeatureHMM.classes + 1)
    profiles = statistics.profiles | statistics.lexicon_profiles(known[0])
    rows = []
    for corpus, classes, tags in zip(corpora, treebank.classes, known):
        columns = dict(zip(naming.WORD_FEATURES, naming.word_features(words, corpus).T))
        columns |= {name: values[classes] for name, values in profiles.items()}
        rows.append(np.column_stack([columns[name] for name in names])[tags < 0])
    gold = treebank.dev.tags.map(
        lambda tag: tag if tag in naming.GUESSES else STANDS_FOR.get(tag, "ADP")
    )
    tags = gold.encode({tag: number for number, tag in enumerate(naming.GUESSES)})[known[1] < 0]
    chosen = np.random.default_rng(0).permutation(len(tags))[: 1200 if lexicon else 2500]
    return (rows[1] - rows[0].mean(axis=0))[chosen], tags[chosen]


def tune_naming(table: str, treebanks: list[Treebank]) -> None:
    from sklearn.linear_model import LogisticRegression

    names = [row[0] for row in defaults.read_table(table)[1:]]
    examples = [naming_examples(treebank, names, "lexicon" in table) for treebank in treebanks]
    features, tags = map(np.concatenate, zip(*examples))
    # A class's statistics have far fewer independent examples than a word's, so they shrink more.
    spread = features.std(axis=0) / np.where(np.isin(names, naming.WORD_FEATURES), 4, 1)
    model = LogisticRegression(C=0.005).fit(features / spread, tags)
    rewrite(table, np.vstack([model.intercept_, (model.coef_ / spread).T]), decimals=2)


class Trees:
    """A treebank's dev trees, with every arc's cues."""

    def __init__(self, treebank: Treebank, universal: bool, cues: list[str]) -> None:
        dev, source = treebank.dev, prior.source_of(universal)[0]
        train_tags, tags = (
            [c.tags.values.astype(np.int32) for c in (treebank.train, dev)]
            if universal
            else treebank.classes
        )
        learnt, self.order = source.learn(treebank.train, train_tags, FeatureHMM.classes + 1)
        whole = np.minimum.reduceat(treebank.heads, dev.starts[:-1]) >= 0
        chosen = np.random.default_rng(0).permutation(
            np.flatnonzero(whole & (dev.lengths <= MAX_LENGTH))
        )
        chosen = chosen[dev.lengths[chosen].cumsum() <= DEV_WORDS]
        corpus: Corpus = dev.take(chosen)
        at, words = dev.word_indices(chosen), np.arange(corpus.starts[-1])
        self.layout = Layout.of(corpus.lengths)
        self.gold = self.layout.cell(treebank.heads[at] - at + words, words)
        roles, word_cues = source.describe(learnt, corpus, tags[at])
        self.values = arcs.cue_values(
            arcs.gather(cues, corpus, tags[at], roles, word_cues), self.layout
        )
        h, a = self.layout.pairs()
        self.kinds = (np.where(h == a, rules.ROOT, roles[h]) * 2 + (a >= h)) * rules.ROOT + roles[a]

    def posteriors(self, scores: np.ndarray) -> np.ndarray:
        symbols = np.zeros(len(self.gold), np.int32)
        flat = dependency.Grammar(np.ones(1), np.ones((1, 2, 1, 2)), np.ones((1, 2, 2)))
        sentences = dependency.Sentences(self.layout, symbols, symbols, np.exp(scores))
        return dependency.expect(flat, sentences, posteriors=True).posteriors

    def objective(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean of log(0.1 + a gold arc's posterior), which hopeless arcs cannot dominate, and
        its gradient by a finite difference, for `weights` [kinds of arc, cues]."""
        scores = np.einsum("ck,ck->c", weights[self.kinds], self.values).clip(-60, 60).astype(float)
        posteriors = self.posteriors(scores)
        padded = posteriors[self.gold] + 0.1
        scores[self.gold] += 1e-3 / padded
        slopes = (self.posteriors(scores) - posteriors) / 1e-3 / len(padded)
        return np.log(padded).mean(), _by_kind(self.values, self.kinds, slopes, len(weights))


@kernel
def _by_kind(values: np.ndarray, kinds: np.ndarray, slopes: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros((size, values.shape[1]))
    for cell in range(len(kinds)):
        for cue in range(values.shape[1]):
            totals[kinds[cell], cue] += slopes[cell] * values[cell, cue]
    return totals


def tune_rules(universal: bool, treebanks: list[Treebank]) -> np.ndarray:
    table = prior.source_of(universal)[1]
    rows = defaults.read_table(table)
    cues = rules.cue_names(rows)
    uses = np.array([[cue == row[2] for cue in cues] for row in rows], np.float32)  # [rules, cues]
    languages = [Trees(treebank, universal, cues) for treebank in treebanks]
    patterns = [
        np.array(
            [rules.pattern(h, d, factors, trees.order).ravel() for h, d, _, factors, *_ in rows],
            np.float32,
        )
        for trees in languages
    ]  # each [rules, kinds of arc]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 5e-5 * weights @ weights, 1e-4 * weights
        for trees, pattern in zip(languages, patterns):
            value, slopes = trees.objective(
                pattern.T @ (uses * weights[:, None].astype(np.float32))
            )
            total -= value / len(languages)
            gradient -= (pattern @ slopes * uses).sum(axis=1) / len(languages)
        return total, gradient

    # From zero, so that nothing of a held-out language remains.
    found = minimize(
        loss, np.zeros(len(rows)), jac=True, method="L-BFGS-B", options={"maxiter": 100}
    )
    return found.x


def rewrite(table: str, numbers: np.ndarray, decimals: int) -> None:
    """Replace the last columns of a table's rows, and align them."""
    path, fresh = defaults.FOLDER / f"{table}.txt", iter(numbers)
    lines = [line if line[:1] in "#" else line.split() for line in path.read_text().splitlines()]
    header, *rows = (line for line in lines if isinstance(line, list))
    for row, values in zip(rows, fresh):
        row[-len(values) :] = (f"{round(value, decimals) + 0.0:.{decimals}f}" for value in values)
    widths, text = (
        [max(map(len, column)) for column in zip(header, *rows)],
        len(header) - numbers.shape[1],
    )
    for line in (header, *rows):
        line[:] = (
            cell.ljust(w) if i < text else cell.rjust(w)
            for i, (cell, w) in enumerate(zip(line, widths))
        )
    path.write_text(
        "".join(f"{'  '.join(line) if isinstance(line, list) else line}\n" for line in lines)
    )


def chosen_folders(kind: str, description: str) -> list[Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that docs/results.md describes")
    parser.add_argument("--hold-out", nargs="+", default=[], metavar="TREEBANK")
    arguments = parser.parse_args()
    folders = sorted(path.parent for path in arguments.data.glob(f"{kind}/*/dev.*"))
    return [folder for folder in folders if folder.name not in arguments.hold_out]


if __name__ == "__main__":
    treebanks = list(map(Treebank, chosen_folders("ud", __doc__)))
    for name in "naming", "naming_with_lexicon":
        tune_naming(name, treebanks)
    rewrite("rules_classes", tune_rules(False, treebanks)[:, None], decimals=1)
    columns = tune_rules(True, treebanks), tune_rules(True, [t.from_lexicon() for t in treebanks])
    rewrite("rules_upos", np.column_stack(columns), decimals=1)
