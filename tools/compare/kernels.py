"""Says how the user's kernels in one cubin differ from those in another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

LIBRARY_SYMBOL = re.compile(r"_ZN(?:3cub|6thrust|4cuda|18cooperative_groups|6nvcuda)(?:\d|B\d)")
# Its length, then a hash, the file's name with its length, and a last part that names the translation unit.
UNIT_NAME = re.compile(r"(\d+)(_GLOBAL__N_|_INTERNAL)_[0-9a-f]{8}_(\d+)_")


@dataclass(frozen=True)
class Kernel:
    symbol: str
    signature: str
    params: tuple[tuple[int, int], ...]  # Offset and size.
    shared_bytes: int


@dataclass
class Differences:
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)


def user_kernels(inspected: Mapping[str, Any]) -> list[Kernel]:
    """Takes what `cukload inspect --json` prints."""
    return [
        Kernel(
            kernel["symbol"],
            kernel.get("signature") or kernel["name"],
            tuple((param["offset"], param["size"]) for param in kernel["params"]),
            kernel["shared_bytes"],
        )
        for kernel in inspected["kernels"]
        if not LIBRARY_SYMBOL.match(kernel["symbol"])
    ]


def stable_symbol(symbol: str) -> str:
    """Takes out the names that each compile makes up for anonymous namespaces and internal entities."""
    while found := UNIT_NAME.search(symbol):
        digits, start = found[1], found.start(2)
        least = found.end() + int(found[3]) - start
        # The name before may end in digits of its own, as in `2v129_GLOBAL__N_...`.
        width = next((n for n in range(1, len(digits)) if int(digits[-n:]) > least), len(digits))
        symbol = f"{symbol[: start - width]}{{{found[2]}}}{symbol[start + int(digits[-width:]) :]}"
    return symbol


def compare_kernels(expected: Iterable[Kernel], actual: Iterable[Kernel]) -> Differences:
    unmatched: dict[str, list[Kernel]] = defaultdict(list)
    for kernel in actual:
        unmatched[stable_symbol(kernel.symbol)].append(kernel)
    differences = Differences()
    absent = []
    for kernel in expected:
        if twins := unmatched[stable_symbol(kernel.symbol)]:
            differences.changed += _changes(kernel, twins.pop(0))
        else:
            absent.append(kernel)

    extra = [kernel for twins in unmatched.values() for kernel in twins]
    for kernel in absent:
        name = _name(kernel)
        rivals = [other for other in extra if _name(other) == name]
        if len(rivals) == 1 and sum(_name(other) == name for other in absent) == 1:
            extra.remove(rivals[0])
            differences.changed.append(f"{kernel.signature}: symbol {rivals[0].symbol}, nvcc's is {kernel.symbol}")
            differences.changed += _changes(kernel, rivals[0])
        else:
            differences.missing.append(kernel.signature)
    differences.extra = [kernel.signature for kernel in extra]
    return differences


def _name(kernel: Kernel) -> str:
    return kernel.signature.partition("(")[0]


def _changes(expected: Kernel, actual: Kernel) -> list[str]:
    changes = []
    if actual.params != expected.params:
        changes.append(f"parameters (offset, size) {list(actual.params)}, nvcc's are {list(expected.params)}")
    if actual.shared_bytes != expected.shared_bytes:
        changes.append(f"{actual.shared_bytes} shared bytes, nvcc's has {expected.shared_bytes}")
    return [f"{expected.signature}: {change}" for change in changes]
