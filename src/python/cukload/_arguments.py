"""Arguments that have to be made before a call."""

from __future__ import annotations

from collections.abc import Sequence

from . import _core
from ._errors import ArgumentError


def tensor_map(
    array: object,
    box: Sequence[int],
    *,
    steps: Sequence[int] = (),
    swizzle: int = 0,
    l2_promotion_bytes: int = 0,
    fill_with_nan: bool = False,
) -> _core.TensorMap:
    """Describes an array to the Tensor Memory Accelerator, for a `CUtensorMap` parameter.

    `box` is the shape of one copy, in the order of the array's own shape. `swizzle` is 0, 32, 64 or 128 bytes. The map
    keeps the array alive.
    """
    mode = getattr(_core.Swizzle, f"bytes_{swizzle}", None)
    if mode is None:
        raise ArgumentError(f"a swizzle is 0, 32, 64 or 128 bytes, not {swizzle!r}", "bad_argument")
    return _core.map_array(array, list(box), list(steps), mode, l2_promotion_bytes, fill_with_nan)
