"""Independent answers: every tree of a short sentence, written out."""

from functools import cache
from itertools import product


def is_tree(heads):
    """Does every word reach the one word that heads itself?"""
    roots = [word for word, head in enumerate(heads) if head == word]
    reached = list(heads)
    for _ in heads:
        reached = [heads[word] for word in reached]
    return len(roots) == 1 and set(reached) == set(roots)


def subtree(heads, head):
    below = [word for word, h in enumerate(heads) if h == head != word]
    return sorted([head, *(word for child in below for word in subtree(heads, child))])


def is_projective(heads):
    subtrees = (subtree(heads, head) for head in range(len(heads)))
    return all(words[-1] - words[0] + 1 == len(words) for words in subtrees)


@cache
def dependency_trees(n):
    return [
        heads for heads in product(range(n), repeat=n) if is_tree(heads) and is_projective(heads)
    ]


@cache
def binary_trees(first, last):
    """Each tree is its (first, last) spans, single words included."""
    if first == last:
        return [((first, last),)]
    return [
        ((first, last), *left, *right)
        for k in range(first, last)
        for left in binary_trees(first, k)
        for right in binary_trees(k + 1, last)
    ]
