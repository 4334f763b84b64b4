"""JSON Lines, with the keys of spaCy's `Doc.to_json`. Other keys pass through."""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from ..bracketing import UNLABELLED, Bracket, parents_first
from .lines import BOM, LineError, Lines
from .records import GUESSABLE, Record, Trees, Word

_KEYS = {
    "lemma": "lemma",
    "upos": "pos",
    "xpos": "tag",
    "feats": "morph",
    "head": "head",
    "deprel": "dep",
}


def read(lines: Lines, trees: Trees) -> Iterator[Record]:
    for number, line in lines:
        if not (line := line.lstrip(BOM).strip()):
            continue
        try:
            data = json.loads(line)
            json.dumps(data, ensure_ascii=False).encode()  # refuses half a surrogate pair
            record = _record(data, number, trees)
        except json.JSONDecodeError as error:
            raise LineError(number, f"not JSON: {error.msg} at column {error.colno}") from None
        except KeyError as error:
            raise LineError(number, f"the key {error} is missing") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise LineError(number, str(error)) from None
        yield record


def _typed(value: Any, kind: type, name: str) -> Any:
    if type(value) is not kind:
        wanted = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}[kind]
        raise TypeError(f"{name} must be {wanted}, not {json.dumps(value)[:30]}")
    return value


def _objects(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [_typed(item, dict, f'each of "{key}"') for item in _typed(data.get(key, []), list, key)]


def _record(data: Any, line: int, trees: Trees) -> Record:
    if "tokens" not in _typed(data, dict, "the line"):
        return Record(line, text=_typed(data["text"], str, '"text"'), starts=None, source=data)
    items = _typed(data["tokens"], list, '"tokens"')
    data["tokens"] = [{"text": item} if isinstance(item, str) else item for item in items]
    tokens, text = _objects(data, "tokens"), _typed(data.get("text", ""), str, '"text"')
    words = [_word(token, text, trees) for token in tokens]
    if any(not 0 <= (word.head or 0) < len(words) for word in words):
        raise ValueError('a "head" is not the number of a token')
    offsets = _locate(words, text)
    token_at = {offset: position for position, offset in enumerate(offsets)}
    begins = [sentence["start"] for sentence in _objects(data, "sents")]
    if any(offset not in token_at for offset in begins):
        raise ValueError('a sentence in "sents" does not start at a token')
    starts = sorted({0, *map(token_at.__getitem__, begins)})
    spans = _objects(data, "constituents") if trees.brackets else []
    brackets = parents_first(_bracket(span, len(words)) for span in spans)
    return Record(line, words, starts=starts, brackets=brackets, source=data)


def _word(token: dict[str, Any], text: str, trees: Trees) -> Word:
    form = token["text"] if "text" in token else text[token["start"] : token["end"]]
    if not _typed(form, str, "a token's text"):
        raise ValueError("a token is empty")
    word, guesses = Word(form), _typed(token.get("guesses", {}), dict, '"guesses"')
    for name, key in _KEYS.items():
        if token.get(key) is not None and (trees.heads or name not in ("head", "deprel")):
            setattr(word, name, _typed(token[key], int if name == "head" else str, f'"{key}"'))
            if name in GUESSABLE and key in guesses and guesses[key]["value"] == token[key]:
                word.guesses[name] = float(guesses[key]["confidence"])
    return word


def _locate(words: list[Word], text: str) -> list[int]:
    """Find each word in the text, if there is one, and note whether a space follows it."""
    if not text:
        return list(accumulate((len(word.form) + 1 for word in words), initial=0))[:-1]
    offsets, end = [], 0
    for word in words:
        offsets.append(text.find(word.form, end))
        if offsets[-1] < 0:
            raise ValueError(f'the token {word.form!r} is not in "text"')
        end = offsets[-1] + len(word.form)
        word.space_after = text[end : end + 1].isspace()
    for word, start, next_start in zip(words, offsets, offsets[1:]):
        word.space_after = next_start > start + len(word.form)
    return offsets


def _bracket(span: dict[str, Any], length: int) -> Bracket:
    start, end = (_typed(span[key], int, f'"{key}"') for key in ("token_start", "token_end"))
    if not 0 <= start <= end < length:
        raise ValueError(f"the constituent {start}-{end} is not within the tokens")
    label = _typed(span.get("label", UNLABELLED), str, '"label"')
    guess = span.get("guess")
    if guess is not None and guess["value"] == [start, end, label]:
        return Bracket(start, end + 1, label, float(guess["confidence"]))
    return Bracket(start, end + 1, label)


def write(records: Iterable[Record]) -> Iterator[str]:
    for record in records:
        data = dict(record.source) if isinstance(record.source, dict) else {}
        words = record.words
        data["text"] = data.get("text") or "".join(w.form + " " * w.space_after for w in words)
        tokens = data.get("tokens") or [{}] * len(words)
        offsets = _locate(words, data["text"])
        data["tokens"] = [
            _token(word, {**token, "id": i, "start": start, "end": start + len(word.form)})
            for i, (word, token, start) in enumerate(zip(words, tokens, offsets))
        ]
        for key in "lemma", "pos", "tag", "morph":  # Doc.from_json wants them on all tokens or none
            if any(key in token for token in data["tokens"]):
                data["tokens"] = [token | {key: token.get(key, "")} for token in data["tokens"]]
        data["sents"] = data.get("sents") or [
            {"start": offsets[positions[0]], "end": data["tokens"][positions[-1]]["end"]}
            for positions, _ in record.sentences()
        ]
        if record.brackets:
            data["constituents"] = list(map(_span, record.brackets))
        yield json.dumps(data, ensure_ascii=False) + "\n"


def _token(word: Word, token: dict[str, Any]) -> dict[str, Any]:
    """The source's token, with every missing or guessed value filled in."""
    token["text"], earlier, guesses = word.form, token.pop("guesses", {}), {}
    for name, key in _KEYS.items():
        value = getattr(word, name)
        is_free = token.get(key) in (None, "") or key in earlier or name in ("head", "deprel")
        if value not in (None, "") and is_free:
            token[key] = value
            if name in word.guesses:
                guesses[key] = {"value": value, "confidence": round(word.guesses[name], 3)}
    if word.word_class is not None:
        token["class"] = word.word_class
    return {**token, "guesses": guesses} if guesses else token


def _span(bracket: Bracket) -> dict[str, Any]:
    start, last, label = bracket.start, bracket.end - 1, bracket.label
    span: dict[str, Any] = {"token_start": start, "token_end": last, "label": label}
    if bracket.confidence is not None:
        span["guess"] = {"value": [start, last, label], "confidence": round(bracket.confidence, 3)}
    return span
