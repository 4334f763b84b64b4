"""Word order and word cues for a text with UPOS. Orders run from -1 to 1; shares from 0 to 1."""

from typing import Any

import numpy as np

from ....charts.kernel import kernel
from ....corpus import Corpus, Layer, numbered
from ....forms import UPOS, suffix
from .rules import OTHER, ROOT, Order, members

_ROLES = {tag: number + 1 for number, tag in enumerate(UPOS)}


def _roles(corpus: Corpus) -> np.ndarray:
    roles = corpus.tags.encode(_ROLES) - 1
    return np.where(roles < 0, OTHER, roles)


def _log_ratio(these: Any, those: Any, *, smoothing: float) -> Any:
    return np.log((these + smoothing) / (those + smoothing))


def _word_order(corpus: Corpus, roles: np.ndarray, unhosted: tuple[np.ndarray, ...]) -> Order:
    verb, name = members("VERB")[roles], members("NAME")[roles]
    verbs_before = corpus.count_before(verb)
    verbs = np.add.reduceat(verb, corpus.starts[:-1]).repeat(corpus.lengths)
    early, late = (np.sum(name & (verbs > 0) & (verbs_before == n)) for n in (0, verbs))
    verb_last = np.tanh(6 * ((early + 3) / (early + late + 6) - 0.62))

    def comes_first(tag: str) -> float:
        """Does a pair of this tag and a noun, just after a pause, begin with this tag?"""
        this, opens = members(tag)[roles], corpus.after_pause
        ahead, behind = opens & this & corpus.following(name), opens & name & corpus.following(this)
        return np.tanh(2 * _log_ratio(ahead.sum(), behind.sum(), smoothing=3))

    # A word that goes with what follows opens a stretch more often than it closes one.
    opens, closes = (
        np.bincount(roles, at, ROOT) for at in (corpus.after_pause, corpus.before_pause)
    )
    leads = _log_ratio(opens, closes, smoothing=2).clip(-2, 2) / 2
    none_before, none_after = (np.sum(flags & members("ADP")[roles]) for flags in unhosted)
    adp, adj, det, num, sconj = map(UPOS.index, ("ADP", "ADJ", "DET", "NUM", "SCONJ"))
    leads[adp] = np.tanh(2 * _log_ratio(none_before, none_after, smoothing=3) - 1.2 * verb_last)
    leads[adj], leads[num] = comes_first("ADJ"), comes_first("NUM")
    leads[det] = (leads[det] + comes_first("DET")) / 2

    # Names beside common nouns are mostly their possessors or modifiers.
    proper, noun = members("PROPN")[roles], members("NOUN")[roles]
    pairs = (np.sum(one & corpus.following(two)) for one, two in [(proper, noun), (noun, proper)])
    noun_last = np.tanh(
        0.8 * _log_ratio(*pairs, smoothing=5) + 0.4 * leads[adj] - 0.6 * leads[adp] + 0.2
    )
    # Clauses come before their heads where nouns come last and no word opens a clause.
    relative = members("PRON")[roles] & corpus.previous(name) & corpus.following(verb)
    openers = np.sum((roles == sconj) | relative) * (leads[sconj] > 0) / max(verb.sum(), 1)
    return {
        "leads": leads,
        "verb_last": verb_last,
        "noun_last": noun_last,
        "adjective_first": leads[adj],
        "postpositions": -leads[adp],
        "if_verb_last": (1 + verb_last) / 2,
        "if_noun_last": (1 + noun_last) / 2,
        "if_noun_first": (1 - noun_last) / 2,
        "if_clause_first": (1 + noun_last) / 2 * np.exp(-openers / 0.03),
    }


def _endings(corpus: Corpus) -> Layer:
    return corpus.folded.map(lambda word: suffix(word, 2))


def learn(corpus: Corpus, tags: np.ndarray, size: int) -> tuple[dict[str, Any], Order]:
    """The word order, and tables [word or ending, role] of how each behaves beside its tag."""
    roles = _roles(corpus)
    host = members("NONVERB DET")[roles]
    unhosted = ~corpus.previous(host), ~corpus.following(host)
    order = _word_order(corpus, roles, unhosted)
    words, endings = (
        numbered(layer.commonest(min_count=2)) for layer in (corpus.folded, _endings(corpus))
    )
    word, ending = corpus.folded.encode(words), _endings(corpus).encode(endings)

    def total(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
        table = np.zeros((keys.max() + 1, ROOT))
        np.add.at(table, (keys, roles), values * (keys > 0))
        return table

    def lift(keys: np.ndarray, flags: np.ndarray) -> np.ndarray:
        usual = np.bincount(roles, flags, ROOT) / (np.bincount(roles, minlength=ROOT) + 4)
        return _log_ratio(total(keys, flags), total(keys, usual[roles]), smoothing=2)

    opens, closes = corpus.after_pause, corpus.before_pause
    lean = 1.2 * order["leads"] + 0.7 * _log_ratio(
        total(word, opens), total(word, closes), smoothing=1
    )
    lean += (
        0.7
        * members("ADP")[:ROOT]
        * _log_ratio(*(total(word, flags) for flags in unhosted), smoothing=2)
    )
    name, verb = (corpus.following(members(group)[roles]) for group in ("NAME", "VERB"))
    by_word = {
        "leads": np.tanh(lean),
        "leads_for_its_tag": (lift(word, opens) - lift(word, closes)) / 2,
        "frequency": np.log1p(1e4 * total(word, np.ones(len(word))) / len(word)) / 4,
    }
    learnt = {
        "words": words,
        "endings": endings,
        "by_word": {cue: table.astype(np.float16) for cue, table in by_word.items()},
        "by_ending": (lift(ending, name) - lift(ending, verb)).astype(np.float16),
        "adjective_first": bool(order["adjective_first"] > 0),
    }
    return learnt, order


def describe(
    learnt: dict[str, Any], corpus: Corpus, tags: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each word's role, and its cues."""
    roles, word = _roles(corpus), corpus.folded.encode(learnt["words"])
    cues = {cue: table[word, roles] for cue, table in learnt["by_word"].items()}
    leads = cues["leads"] > 0

    def marked(markers: str, step: int, over: str, facing: Any = True) -> np.ndarray:
        """Is a marker found by going from the word in direction `step`, past only some tags?"""
        stop = corpus.after_pause if step < 0 else corpus.before_pause
        return _scan(members(markers)[roles] & facing, members(over)[roles], stop, step)

    first = learnt["adjective_first"]
    preposition = marked("ADP", -1, "MODIFIER ADV" + " NOUN PROPN" * first, leads)
    postposition = marked("ADP PART", 1, "MODIFIER" * (not first), ~leads)
    subordinator = (
        marked("SCONJ", -1, "NONVERB FUNCTION WEAK", leads)
        | marked("SCONJ", 1, "AUX PART", ~leads)
        | marked("PART ADP", -1, "ADV", leads)
    )
    auxiliary = marked("AUX", -1, "MODIFIER ADV PART", leads) | marked("AUX", 1, "PART ADV", ~leads)
    groups = {
        name: members(name)[roles] for name in ("VERB", "NAME", "ADP", "PRON", "CCONJ", "SCONJ")
    }
    return roles, cues | groups | {
        "has_adposition": preposition | postposition,
        "has_postposition": postposition,
        "has_subordinator": subordinator,
        "has_auxiliary": auxiliary,
        "has_conjunction": marked("CCONJ", -1, "MODIFIER ADV ADP AUX PART PRON"),
        "ending_precedes_nouns": learnt["by_ending"][
            _endings(corpus).encode(learnt["endings"]), roles
        ],
        "after_name": corpus.previous(groups["NAME"]),
        "before_name": corpus.following(groups["NAME"]),
        "after_pause": corpus.after_pause,
        "before_pause": corpus.before_pause,
        "no_verb_before": corpus.count_before(groups["VERB"]) == 0,
        "no_verb_or_auxiliary_before": corpus.count_before(members("VERB AUX")[roles]) == 0,
    }


@kernel
def _scan(is_marker: np.ndarray, passable: np.ndarray, stop: np.ndarray, step: int) -> np.ndarray:
    found = np.zeros(len(stop), np.bool_)
    for i in range(len(stop)):
        word = i if step < 0 else len(stop) - 1 - i
        if not stop[word]:
            found[word] = is_marker[word + step] or (passable[word + step] and found[word + step])
    return found
