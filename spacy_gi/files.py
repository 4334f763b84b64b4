"""Writing files and folders so that a failure leaves what was there before."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A path on the same file system as `path`, which is cleared away afterwards."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{path.name[:40]}-", dir=path.parent) as folder:
        yield Path(folder, "draft")


@contextmanager
def replacing_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content becomes the file once the block has ended without an error."""
    path = path.resolve()
    with _draft(path) as draft:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `path` once the block has ended without an error."""
    path = path.resolve()
    with _draft(path) as draft:
        draft.mkdir()
        yield draft
        previous = draft.with_name("previous")
        try:
            if path.exists():
                shutil.copymode(path, draft)
                path.rename(previous)
            draft.rename(path)
        finally:
            if previous.exists() and not path.exists():
                previous.rename(path)
