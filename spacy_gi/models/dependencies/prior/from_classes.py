"""Word order and word cues for a text whose tags have no known meaning, such as induced classes.

Each word is taken for a function word, a verb or a noun, by the guess of `classes.naming`.
"""

from typing import Any

import numpy as np

from ....corpus import Corpus
from ....forms import UPOS
from ...classes import naming
from ...classes.profiles import ClassStatistics
from .rules import Order

VERB_SHARE = 0.14  # of the words; the likeliest are taken for verbs


def _guesses(learnt: dict[str, Any], corpus: Corpus, tags: np.ndarray) -> tuple[dict, np.ndarray]:
    features = naming.word_features(learnt["naming"]["words"], corpus)
    probabilities = naming.softmax(naming.log_odds(learnt["naming"], tags, features))
    return dict(zip(naming.GUESSES, probabilities.T)), features


def learn(corpus: Corpus, tags: np.ndarray, size: int) -> tuple[dict[str, Any], Order]:
    statistics = ClassStatistics(corpus, tags, size)
    profiles, everywhere = statistics.profiles, np.ones(len(tags), bool)
    learnt: dict[str, Any] = {
        "naming": naming.estimate("naming", corpus, tags, profiles, everywhere),
        "cohesion": statistics.cohesion,
        "by_class": {
            "leads": np.tanh(profiles["opens"] - profiles["closes"]),
            "opens": np.tanh(profiles["opens"]),
            "closes": np.tanh(profiles["closes"]),
        },
    }
    word = corpus.folded.encode(learnt["naming"]["words"]["index"])
    opens, closes = (
        np.bincount(word, at * (word > 0)) + 2 for at in (corpus.after_pause, corpus.before_pause)
    )
    guess, _ = _guesses(learnt, corpus, tags)
    learnt.update(
        word_leads=np.tanh(np.log(opens / closes)),
        verb_cut=float(np.quantile(guess["VERB"], 1 - VERB_SHARE)),
    )

    last = corpus.starts[1:] - 1
    leads, frequency = learnt["by_class"]["leads"][tags], profiles["frequency"][tags]
    return learnt, {
        "function_first": np.tanh(3 * np.average(leads, weights=guess["ADP"])),
        "common_first": np.tanh(
            2 * (frequency[corpus.after_pause].mean() - frequency[corpus.before_pause].mean())
        ),
        "verb_last": np.tanh(1.5 * np.log(guess["VERB"][last].mean() / guess["VERB"].mean())),
    }


def describe(
    learnt: dict[str, Any], corpus: Corpus, tags: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each word's role, and its cues."""
    guess, features = _guesses(learnt, corpus, tags)
    function, weak = guess["ADP"], guess["PRON"] + guess["ADV"]
    is_function = function + weak / 2 > 0.4
    is_verb = (guess["VERB"] > learnt["verb_cut"]) & ~is_function
    roles = np.select(
        [is_function, is_verb], [UPOS.index("ADP"), UPOS.index("VERB")], UPOS.index("NOUN")
    )
    cues = {cue: table[tags] for cue, table in learnt["by_class"].items()}
    cohesion = learnt["cohesion"][corpus.previous(tags), tags] * ~corpus.after_pause
    return roles, cues | {
        "function": function,
        "weak": weak,
        "verb": guess["VERB"],
        "adjective": guess["ADJ"],
        "number": guess["NUM"],
        "capitalised": features[:, naming.WORD_FEATURES.index("word_capitalised")],
        "word_leads": learnt["word_leads"][
            corpus.folded.encode(learnt["naming"]["words"]["index"])
        ],
        "function_leads": function * cues["leads"],
        "has_function_before": corpus.previous(function * (cues["leads"] > 0)),
        "has_function_after": corpus.following(function * (cues["leads"] < 0)),
        "cohesion_before": cohesion,
        "after_pause": corpus.after_pause,
        "before_pause": corpus.before_pause,
        "VERB": is_verb,
    }
