"""UPOS for a whole text from the UPOS of a few of its words."""

from collections.abc import Mapping

import numpy as np

from ...corpus import Corpus, Layer, numbered
from ...forms import UPOS, fold
from . import naming
from .profiles import ClassStatistics

VERB_ODDS = 1.3  # a missed verb costs a parser more than a false one


def look_up(lexicon: Mapping[str, str], words: Layer) -> Layer:
    """Each word's tag, or none. An exact match comes before one in another case or Unicode form."""
    folded = {fold(word): tag for word, tag in sorted(lexicon.items())}  # lower case sorts last
    return words.map(lambda word: lexicon.get(word) or folded.get(fold(word), ""))


def guess_the_rest(corpus: Corpus, clusterings: list[np.ndarray]) -> Layer:
    """The corpus's UPOS with its gaps filled, by the mean evidence of several sets of classes."""
    known = corpus.tags.encode({tag: number + 1 for number, tag in enumerate(UPOS)}) - 1
    unknown = known < 0
    if not unknown.any():
        return corpus.tags
    odds = np.zeros((len(known), len(naming.GUESSES)))
    for classes in clusterings:
        statistics = ClassStatistics(corpus, classes, classes.max() + 1)
        profiles = statistics.profiles | statistics.lexicon_profiles(known)
        found = naming.estimate("naming_with_lexicon", corpus, classes, profiles, unknown)
        features = naming.word_features(found["words"], corpus)
        odds += naming.log_odds(found, classes, features) / len(clusterings)
    odds[:, naming.GUESSES.index("VERB")] += np.log(VERB_ODDS)
    guesses = np.array(list(map(UPOS.index, naming.GUESSES)))[odds.argmax(axis=1)]
    return Layer(np.where(unknown, guesses, known), list(UPOS))


def commonest_tags(words: Layer, tags: Layer, size: int) -> dict[str, str]:
    """A lexicon of the commonest of some tagged words, each with its commonest tag."""
    folded = words.map(fold)
    index = numbered(folded.commonest(size))
    counts = np.zeros((len(index) + 1, len(tags.names)))
    np.add.at(counts, (folded.encode(index), tags.values), 1)
    return {word: tags.names[counts[number].argmax()] for word, number in index.items()}
