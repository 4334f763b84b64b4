"""Lexicons and tag maps: a word or a tag, then its UPOS, on each line."""

import re
from pathlib import Path

from ..errors import InputError
from ..forms import as_upos
from .lines import BOM, LineError, read_lines

_HEADER = re.compile(r"(u|ud.?)?pos(.?tag)?|(u|ud.?)?tag|ud|part.of.speech|category", re.IGNORECASE)
_WITHOUT_TABS = re.compile(r"(.+?)\s*[,;\s]\s*([^,;\s]+)[,;\s]*")


def read_tag_table(path: Path) -> dict[str, str]:
    """A comma, semicolon or space may stand for the tab. After tabs, more columns may follow."""
    table: dict[str, str] = {}
    try:
        for number, line in read_lines(Path(path)):
            key, cell = _cells(line.lstrip(BOM).strip())
            tag = as_upos(cell)
            if not tag and (
                key.startswith("#") or not (key + cell).strip(",;") or _HEADER.fullmatch(cell)
            ):
                continue
            if not tag:
                raise LineError(
                    number, f"expected a tab and a UPOS tag after {key!r}, found {cell!r}"
                )
            if table.setdefault(key, tag) != tag:
                raise LineError(
                    number, f"{key!r} is both {table[key]} and {tag}; keep the commoner"
                )
    except LineError as error:
        raise InputError(f"{path}, {error}") from None
    if not table:
        raise InputError(f"{path} has no entries")
    return table


def _cells(line: str) -> tuple[str, str]:
    if "\t" in line:
        key, cell = line.split("\t")[:2]
    else:
        match = _WITHOUT_TABS.fullmatch(line)
        key, cell = match.groups() if match else (line, "")
    return _unquoted(key.strip()), _unquoted(cell.strip())


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell
