"""Runs comparisons side by side, and shows how far they are."""

import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from processes import kill_running

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(work: Callable[[Item], Result], items: Sequence[Item], jobs: int) -> Generator[Result, None, None]:
    """The line of progress is cleared while the caller has a result, so that the caller may print."""
    pool = ThreadPoolExecutor(jobs)
    try:
        for done, result in enumerate(pool.map(work, items), 1):
            _show_progress("")
            yield result
            _show_progress(f"{done} of {len(items)}")
    finally:
        _show_progress("")
        pool.shutdown(wait=False, cancel_futures=True)
        kill_running()


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
