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


def embedding_depth(tree):
    """The most phrases around any one that are left children of right children, plus one."""
    phrases = [(a, b) for a, b in tree if a < b]

    def parent(span):
        around = [(a, b) for a, b in phrases if a <= span[0] and span[1] <= b and (a, b) != span]
        return min(around, key=lambda other: other[1] - other[0], default=None)

    def depth(span):
        above = parent(span)
        if above is None:
            return 1
        is_right_child = parent(above) is not None and parent(above)[0] != above[0]
        return depth(above) + (span[0] == above[0] and is_right_child)

    return max(map(depth, phrases), default=1)


def labelled_trees(grammar, terminals, bias, depth=0):
    """{nodes (first, last, symbol), parents first: (weight, [(table, index) of each rule])}."""
    root, rules, emissions = grammar
    first_tag, found = len(root) - emissions.shape[1], {}
    for tree in binary_trees(0, len(terminals) - 1):
        if depth and embedding_depth(tree) > depth:
            continue
        options = [range(len(rules)) if a < b else range(first_tag, len(root)) for a, b in tree]
        for symbols in product(*options):
            label, weight, used = dict(zip(tree, symbols)), 1.0, [(0, symbols[0])]
            for a, b in tree:
                if a == b:
                    used.append((2, (terminals[a], label[a, a] - first_tag)))
                    continue
                k = max(d for c, d in tree if c == a and d < b)
                used.append((1, (label[a, b], label[a, k], label[k + 1, b])))
                weight *= bias[a, b]
            for table, index in used:
                weight *= grammar[table][index]
            found[tuple((*span, label[span]) for span in tree)] = weight, used
    return found
