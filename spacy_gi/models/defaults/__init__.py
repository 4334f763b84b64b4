"""Tables of weights that serve every language. `scripts/tune.py` fits them on dev splits."""

from pathlib import Path

FOLDER = Path(__file__).parent


def read_table(name: str) -> list[list[str]]:
    """The rows of a table, without its comments and its header."""
    lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith("#")][1:]
