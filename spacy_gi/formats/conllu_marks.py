"""How MISC marks a guess: `GiHead=3|GiHeadConf=0.92`, and so on for each column that we fill."""

import re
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
    items = cells[MISC].split("|")
    kept = [item for item in items if item.partition("=")[0] not in _OURS]
    if not guesses and kept == items:
        return cells[MISC]
    kept = [item for item in kept if item.strip() not in ("", "_")]
    if word_class is not None:
        kept.append(f"GiClass={word_class}")
    for name, key in _KEYS.items():
        if name in guesses:
            value = re.sub(r"[|%=\s]", lambda match: quote(match[0]), cells[COLUMNS[name]])
            kept.append(f"{key}={value}|{key}Conf={guesses[name]:.3f}")
    return "|".join(kept) or "_"
