"""The one way in which this package compiles a function."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_CHARTS = crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
# Wraps an index in a hot loop, which spares numba the test for a negative one.
unsigned: Any = np.uint64


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, to run without the GIL, with IEEE division and a disk cache.

    Kernels stay serial: numba's own thread pool does not survive the fork in `nlp.pipe`.
    """
    # numba's cache would miss a change to a kernel or a type in another file, and keeps its index
    # under the function's name. So the name carries a checksum of all that the kernel may use.
    source = Path(function.__code__.co_filename).read_bytes()
    function.__qualname__ += f"_{crc32(source, _CHARTS):x}"
    options.update(nogil=True, error_model="numpy")
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder that it may write to
        return numba.njit(**options)(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums the compiler may reorder, which lets it vectorise dot products."""
    return kernel(function, fastmath={"reassoc", "contract"})


class _CompileNotice(event.Listener):
    """Explains the pause when one of our kernels is not in the cache."""

    shown = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if not self.shown and module.startswith("spacy_gi."):
            self.shown = True
            print("spacy_gi: compiling kernels; later runs reuse them", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
