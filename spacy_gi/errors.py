"""The error that users can put right themselves."""


class InputError(ValueError):
    """A file, Doc or setting cannot be used. The message is one line that names the cause."""


class SentenceError(InputError):
    """The user's own annotation of a sentence contradicts itself."""

    def __init__(self, cause: str, text: str, doc: object = None) -> None:
        super().__init__(cause, text)
        self.doc = doc  # lets the caller say where in a file the sentence came from

    def __str__(self) -> str:
        return f"{self.args[0]}, in the sentence {self.args[1][:60]!r}"

    def __reduce__(self) -> tuple:
        return type(self), self.args


def check_range(owner: object, low: float, high: float = float("inf"), **settings: float) -> None:
    """Refuse settings outside [low, high]. spaCy checks only their types."""
    for name, value in settings.items():
        if not low <= value <= high:
            wanted = f"at least {low:g}" if high == float("inf") else f"from {low:g} to {high:g}"
            raise InputError(f"{type(owner).__name__}: {name} must be {wanted}, not {value}")
