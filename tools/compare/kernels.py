"""Says how the user's kernels in one PTX module differ from those in another."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from normalise import NormalisedKernel
from symbols import LIBRARY_SYMBOL, demangled, stable_symbol

from ptx import Statement, parse

SCALAR_TYPE = re.compile(r"\.[bsuf](\d+)")
MOST_QUOTED = 100  # Characters of a line of code.


@dataclass(frozen=True)
class Kernel:
    symbol: str
    signature: str
    params: tuple[tuple[int, int], ...]  # Offset and size.
    shared_bytes: int
    code: tuple[str, ...] = ()
    uses_shared: bool = False


@dataclass
class Differences:
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # In the symbol, the parameters or the shared bytes.
    extra: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)

    def in_interface(self) -> bool:
        return bool(self.missing or self.changed or self.extra)


def user_kernels(text: str) -> list[Kernel]:
    """Takes PTX. The kernels that the toolkit's libraries launch for themselves are left out."""
    module = parse(text)
    entries = [each for each in module.definitions.values() if each.is_kernel() and not LIBRARY_SYMBOL.match(each.name)]
    kernels = []
    for entry, signature in zip(entries, demangled([entry.name for entry in entries]), strict=True):
        normalised = NormalisedKernel(module, entry)
        shared = [each.head for each in normalised.used if ".shared" in each.head and not each.is_function()]
        shared_bytes = sum(_size(head) for head in shared if ".extern" not in head)
        # An address may be converted to shared memory's where the kernel names no shared variable.
        uses_shared = any(".shared" in line for line in normalised.lines)
        code = tuple(normalised.lines)
        kernels.append(Kernel(entry.name, signature, _parameter_layout(entry.head), shared_bytes, code, uses_shared))
    return kernels


def _size(declaration: Statement) -> int:
    bits = next((int(found[1]) for token in declaration if (found := SCALAR_TYPE.fullmatch(token))), 64)
    lengths = [int(declaration[at + 1]) for at, token in enumerate(declaration) if token == "["]
    return bits // 8 * math.prod(lengths)


def _parameter_layout(head: Statement) -> tuple[tuple[int, int], ...]:
    listed = " ".join(head[head.index("(") + 1 : head.index(")")]) if "(" in head else ""
    layout = []
    end = 0
    for parameter in (tuple(text.split()) for text in listed.split(",") if text):
        size = _size(parameter)
        # After `.ptr`, an alignment is that of the memory pointed to.
        has_alignment = ".align" in parameter and ".ptr" not in parameter
        alignment = int(parameter[parameter.index(".align") + 1]) if has_alignment else size
        offset = -(-end // alignment) * alignment
        layout.append((offset, size))
        end = offset + size
    return tuple(layout)


def compare_kernels(
    expected: Iterable[Kernel], actual: Iterable[Kernel], alternatives: Iterable[Kernel] = ()
) -> Differences:
    """A kernel's code may also be that of its twin in `alternatives`, which is another build by nvcc."""
    other_code = {stable_symbol(kernel.symbol): kernel.code for kernel in alternatives}
    unmatched: dict[str, list[Kernel]] = defaultdict(list)
    for kernel in actual:
        unmatched[stable_symbol(kernel.symbol)].append(kernel)
    differences = Differences()
    absent = []
    for kernel in expected:
        symbol = stable_symbol(kernel.symbol)
        if not unmatched[symbol]:
            absent.append(kernel)
            continue
        twin = unmatched[symbol].pop(0)
        differences.changed += _changes(kernel, twin)
        nearest = other_code.get(symbol, kernel.code)
        if twin.code not in (kernel.code, nearest):
            differences.code.append(f"{kernel.signature}: {_first_difference(nearest, twin.code)}")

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


def listing(kernels: Iterable[Kernel]) -> str:
    """The normalised code as text, in an order that lets `diff` compare two listings."""
    named = sorted((stable_symbol(kernel.symbol), kernel.code) for kernel in kernels)
    return "".join(f"// {symbol}\n" + "\n".join(code) + "\n\n" for symbol, code in named)


def _name(kernel: Kernel) -> str:
    return kernel.signature.partition("(")[0]


def _changes(expected: Kernel, actual: Kernel) -> list[str]:
    changes = []
    if actual.params != expected.params:
        changes.append(f"parameters (offset, size) {list(actual.params)}, nvcc's are {list(expected.params)}")
    if actual.shared_bytes != expected.shared_bytes:
        changes.append(f"{actual.shared_bytes} shared bytes, nvcc's has {expected.shared_bytes}")
    return [f"{expected.signature}: {change}" for change in changes]


def _first_difference(expected: Sequence[str], actual: Sequence[str]) -> str:
    theirs, ours = next(pair for pair in zip_longest(expected, actual, fillvalue="") if pair[0] != pair[1])
    # A table is one long line, and may differ far from its start.
    at = next(at for at, pair in enumerate(zip_longest(theirs, ours)) if pair[0] != pair[1])
    start = max(0, at - MOST_QUOTED // 2)
    return f"`{ours[start : start + MOST_QUOTED]}`, nvcc's has `{theirs[start : start + MOST_QUOTED]}`"
