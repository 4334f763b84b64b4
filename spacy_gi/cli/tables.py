"""Tables for the terminal, which are also Markdown."""

from collections.abc import Sequence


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
        "Brackets": ["sentence_f1", "corpus_f1"],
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
