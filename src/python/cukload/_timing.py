"""Times any callable that queues work on the GPU."""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, overload

from . import _core
from ._conversion import active_torch, device_number
from ._errors import ArgumentError
from ._options import set_options

Work = Callable[[], object]


def run_on_stream(work: Work, device: int, stream: int) -> None:
    """Calls `work` with a stream of cukload's as the current stream of each framework."""
    with contextlib.ExitStack() as contexts:
        if torch := active_torch():
            contexts.enter_context(torch.cuda.stream(torch.cuda.ExternalStream(stream, device)))
        if cupy := sys.modules.get("cupy"):
            contexts.enter_context(cupy.cuda.Device(device))
            contexts.enter_context(_cupy_stream(stream, device))
        result = work()
    if isinstance(result, getattr(sys.modules.get("jax"), "Array", ())):
        raise ArgumentError("JAX queues its work on streams of its own, so cukload can't time it")


class _BorrowedStream:
    def __init__(self, handle: int) -> None:
        self._handle = handle

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._handle


def _cupy_stream(stream: int, device: int) -> Any:
    cuda = sys.modules["cupy"].cuda
    if hasattr(cuda.Stream, "from_external"):  # It replaces ExternalStream from CuPy 14 on.
        return cuda.Stream.from_external(_BorrowedStream(stream))
    return cuda.ExternalStream(stream, device)


@overload
def measure(work: Work, *, restore: Work | None = None, device: object = None, **options: object) -> _core.Timing: ...
@overload
def measure(
    work: Sequence[Work], *, restore: Work | None = None, device: object = None, **options: object
) -> list[_core.Timing]: ...
def measure(
    work: Work | Sequence[Work], *, restore: Work | None = None, device: object = None, **options: object
) -> _core.Timing | list[_core.Timing]:
    """Times the GPU work that a callable queues, without the host's time. Several callables are timed in turn.

    A callable may launch kernels, or call PyTorch or CuPy, but must not wait for the GPU. `restore` runs before each
    sample, and isn't timed. The options are `max_seconds`, `precision`, `min_samples`, `max_samples` and `cold_cache`.
    """
    works: list[Any] = list(work) if isinstance(work, (list, tuple)) else [work]
    if not all(map(callable, works)):
        raise ArgumentError("measure takes a callable, as in measure(lambda: kernel[grid, block](x, n))")
    settings = _core.TimingOptions()
    set_options(options, settings)
    number = device_number(device)
    queued = [functools.partial(run_on_stream, each, number) for each in works]
    timings = _core.measure(number, queued, restore and functools.partial(run_on_stream, restore, number), settings)
    return timings[0] if callable(work) else timings
