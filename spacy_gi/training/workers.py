"""Where work runs: threads over chunks that do not depend on the number of threads."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..charts.lanes import LANES

CHUNK_WORK = 3_000_000  # in cubed sentence lengths: a few milliseconds of chart time


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def chunks(lengths: np.ndarray) -> list[np.ndarray]:
    """Split sentence numbers into chunks of like length and about equal work, longest first."""
    order = (-lengths).argsort(kind="stable")
    chunk = (lengths[order] ** 2 * (lengths[order] + 20)).cumsum() // CHUNK_WORK
    if not len(chunk) or not chunk[-1]:
        return [order] if len(order) else []
    return np.split(order, LANES * (np.flatnonzero(np.diff(chunk[::LANES])) + 1))


@contextmanager
def mapper(threads: int, tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that keeps its order. `threads` = 0 means all cores.

    The pool lasts no longer than the block, so that the process can fork safely afterwards.
    """
    threads = min(threads or available_cores(), tasks)
    if threads <= 1:
        yield map
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
