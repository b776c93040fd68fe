"""Makes mangled names comparable between compiles, and readable."""

import re
import shutil
import subprocess
from collections.abc import Sequence

LIBRARY_SYMBOL = re.compile(r"_ZN(?:3cub|6thrust|4cuda|18cooperative_groups|6nvcuda)(?:\d|B\d)")
# Its length, then a hash, the file's name with its length, and a last part that names the translation unit.
UNIT_NAME = re.compile(r"(\d+)(_GLOBAL__N_|_INTERNAL)_[0-9a-f]{8}_(\d+)_")


def stable_symbol(symbol: str) -> str:
    """Takes out the names that each compile makes up for anonymous namespaces and internal entities."""
    while found := UNIT_NAME.search(symbol):
        digits, start = found[1], found.start(2)
        least = found.end() + int(found[3]) - start
        # The name before may end in digits of its own, as in `2v129_GLOBAL__N_...`.
        width = next((n for n in range(1, len(digits)) if int(digits[-n:]) > least), len(digits))
        symbol = f"{symbol[: start - width]}{{{found[2]}}}{symbol[start + int(digits[-width:]) :]}"
    return symbol


def demangled(symbols: Sequence[str]) -> list[str]:
    """Gives the symbols as they are where c++filt is missing."""
    if not symbols or not (program := shutil.which("c++filt")):
        return list(symbols)
    printed = subprocess.run([program], input="\n".join(symbols), capture_output=True, text=True, check=False)
    names = printed.stdout.splitlines()
    if len(names) != len(symbols):
        return list(symbols)
    return [name.removeprefix("void ").replace("(anonymous namespace)", "{unnamed}") for name in names]
