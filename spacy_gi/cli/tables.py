"""Tables for the terminal, which are also Markdown."""

from collections.abc import Sequence
from typing import Any


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = (
        [row[0].ljust(widths[0]), *(cell.rjust(width) for cell, width in zip(row[1:], widths[1:]))]
        for row in (header, rule, *rows)
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def score_tables(systems: dict[str, dict[str, float]]) -> str:
    """A table for each kind of score that the first system has, in percent."""
    kinds = {
        "Dependencies": ["uas", "undirected", "las", "uas_with_punctuation"],
        "Brackets": ["sentence_f1", "corpus_f1", "precision", "recall", "recall_homogeneity"],
        "Word classes": ["many_to_one", "v_measure"],
    }
    tables = []
    for kind, names in kinds.items():
        rows = [
            [system, *(f"{100 * scores[name]:.1f}" for name in names)]
            for system, scores in systems.items()
            if names[0] in scores
        ]
        if rows:
            tables.append(table([kind, *names], rows))
    return "\n\n".join(tables)


def breakdown_tables(breakdown: dict[str, Any], labels: int = 10) -> str:
    """The results of `brackets.breakdown`, with the commonest gold labels only."""
    recall = [
        [label, f"{found['gold']:,}", f"{100 * found['recall']:.1f}"]
        for label, found in breakdown["recall_by_label"].items()
    ]
    tables = [(["Gold label", "spans", "recall"], recall[:labels])]
    for title, key in ("Over-proposed", "over_proposed"), ("Crossing", "crossing"):
        rows = [[sequence, f"{count:,}"] for sequence, count in breakdown[key].items()]
        tables.append(([title, "spans"], rows))
    return "\n\n".join(table(header, rows) for header, rows in tables if rows)
