"""How MISC marks a guess: `GiHead=3|GiHeadConf=0.92`, and so on for each column that we fill."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
COLUMNS = {"upos": UPOS, "xpos": XPOS, "head": HEAD, "deprel": DEPREL}
_KEYS = {name: f"Gi{name.capitalize()}" for name in COLUMNS}
_OURS = {"GiClass", *_KEYS.values(), *(f"{key}Conf" for key in _KEYS.values())}


def read_marks(cells: list[str]) -> dict[str, float]:
    """The confidence of each column whose value equals its mark."""
    if "Gi" not in cells[MISC]:
        return {}
    items = dict(item.strip().partition("=")[::2] for item in cells[MISC].split("|"))
    return {
        name: _confidence(items.get(f"{key}Conf", ""))
        for name, key in _KEYS.items()
        if key in items and unquote(items[key]) == cells[COLUMNS[name]].strip()
    }


def _confidence(text: str) -> float:
    return float(text) if re.fullmatch(r"0\.\d+|1(\.0+)?", text) else 0.0


def with_marks(cells: list[str], guesses: dict[str, float], word_class: int | None) -> str:
    """MISC with marks for these guesses in place of any earlier marks."""
    if not guesses and "Gi" not in cells[MISC]:
        return cells[MISC]
    ours = [] if word_class is None else [f"GiClass={word_class}"]
    for name, column in COLUMNS.items():
        if name in guesses:
            ours.append(f"{_mark(name, cells[column])}{guesses[name]:.3f}")
    return "|".join([*_users_items(cells[MISC]), *ours]) or "_"


@lru_cache(maxsize=2**10)
def _users_items(misc: str) -> tuple[str, ...]:
    items = (item for item in misc.split("|") if item.strip() not in ("", "_"))
    return tuple(item for item in items if item.partition("=")[0] not in _OURS)


@lru_cache(maxsize=2**12)
def _mark(name: str, value: str) -> str:
    """A mark up to its confidence."""
    escaped = re.sub(r"[|%=\s]", lambda match: quote(match[0]), value)
    return f"{_KEYS[name]}={escaped}|{_KEYS[name]}Conf="
