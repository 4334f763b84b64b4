"""What a trained model tends to do, counted on its own analyses of some training sentences.

This works for any model or ensemble, and takes in priors and constraints as well as tables.
"""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ..charts.layout import Layout
from ..corpus import Corpus, numbered
from .base import TreeModel
from .constituents.phrases import Phrases

MAX_LENGTH, MAX_WORDS = 20, 5000  # of the sample
TAGS, PHRASES, LONGEST_PHRASE = 100, 5, 6


def sample(corpus: Corpus, max_length: int, seed: int) -> Corpus:
    return corpus.sample(min(max_length, MAX_LENGTH), MAX_WORDS, seed)


def attachments(model: TreeModel, corpus: Corpus) -> dict[str, Any]:
    """Expected counts [dependent tag, head tag, head on the left | is root | head on the right].

    Tag 0 stands for the rarest tags, and `tags` names the others.
    """
    names = corpus.tags.commonest(TAGS)
    tags, (head, dependent) = corpus.tags.encode(numbered(names)), Layout.of(corpus.lengths).pairs()
    counts = np.zeros((len(names) + 1, len(names) + 1, 3))
    arcs = tags[dependent], tags[head], np.sign(head - dependent) + 1
    np.add.at(counts, arcs, model.posteriors(corpus))
    return {"tags": names, "counts": counts.astype(np.float32)}


def typical_phrases(phrases: Phrases, corpus: Corpus) -> list[dict[str, Any]]:
    """Each category's share of the phrases, and the phrases of most summed posterior in it.

    Short phrases come first. The commonest category is the first.
    """
    words = [corpus.words.names[word] for word in corpus.words.values.tolist()]
    found: defaultdict[int, Counter] = defaultdict(Counter)
    for (first, last), posterior, category in zip(*(column.tolist() for column in phrases)):
        text = " ".join(words[first : last + 1])
        found[category][last - first >= LONGEST_PHRASE, text] += posterior
    return [
        {
            "category": category,
            "share": count / len(phrases.categories),
            "phrases": [text for _, text in ranked[:PHRASES]],
        }
        for category, count in Counter(phrases.categories.tolist()).most_common()
        for ranked in [sorted(found[category], key=lambda key: (key[0], -found[category][key]))]
    ]
