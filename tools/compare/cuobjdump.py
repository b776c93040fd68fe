"""Checks that `cukload inspect` and cuobjdump list the same kernels, parameter layouts and resources.

cukload's figures differ from those of `cuobjdump -res-usage` by these rules, and by no others:
  shared_bytes    SHARED, less the 1 KiB that the system reserves in linked code for sm_90 and later.
  local_bytes     LOCAL + STACK. Before linking, or with recursion, the stack is unknown and the kernel's frame counts.
  constant_bytes  The sum of the kernel's CONSTANT banks.
  arch            An "f" is left out, since cuobjdump's ELF header doesn't always show it.
The kernels that the device runtime adds for its own use are left out.

Exit status: 0 they agree; 1 they differ, or a file can't be read; 3 cuobjdump or a file is missing.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from processes import ToolError

ROOT = Path(__file__).resolve().parents[2]
RESERVED_SHARED_BYTES = 1024
MOST_DIFFERENCES_SHOWN = 10


class Kernel(NamedTuple):
    symbol: str
    arch: str
    registers: int
    shared_bytes: int
    local_bytes: int
    constant_bytes: int
    params: tuple[tuple[int, int], ...]  # Offsets and sizes.


def output_of(command: list[str | Path], folder: Path | None = None) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise ToolError(f"can't run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        reason = (done.stderr or done.stdout).decode(errors="replace").strip()[:500]
        raise ToolError(f"{' '.join(map(str, command))} ended with status {done.returncode}: {reason}")
    return done.stdout.decode(errors="replace")


def listed_by_cukload(cukload: Path, file: Path) -> list[Kernel]:
    return [
        Kernel(
            kernel["symbol"],
            kernel["arch"].removesuffix("f"),
            kernel["registers"],
            kernel["shared_bytes"],
            kernel["local_bytes"],
            kernel["constant_bytes"],
            tuple((param["offset"], param["size"]) for param in kernel["params"]),
        )
        for kernel in json.loads(output_of([cukload, "inspect", "--json", file]))["kernels"]
        if kernel["arch"].startswith("sm_")
    ]


def parameter_layouts(dump: str) -> dict[str, tuple[tuple[int, int], ...]]:
    layouts = {}
    for section in dump.split("\n.nv.info.")[1:]:
        symbol, _, rest = section.partition("\n")
        found = re.findall(r"Ordinal\s*: (\w+)\s+Offset\s*: (\w+)\s+Size\s*: (\w+)", rest.partition("\n.")[0])
        records = sorted([int(number, 16) for number in record] for record in found)
        layouts[symbol.strip()] = tuple((offset, size) for _, offset, size in records)
    return layouts


def read_dump(dump: str) -> list[Kernel]:
    """The kernels in what `cuobjdump -elf -res-usage` prints for one cubin."""
    header = re.search(r"type=(\w+), abi=\d+, sm=(\d+)(a?)", dump, re.IGNORECASE)
    if not header:
        raise ToolError(f"can't find the ELF header in cuobjdump's output: {dump[:200]}")
    is_linked = header[1] in ("ET_EXEC", "2")
    layouts = parameter_layouts(dump)
    frames = dict(re.findall(r"function: (\S+)\(0x\w+\)\s+frame size: (\w+)", dump))
    kernels = []
    for symbol, line in re.findall(r" Function (\S+):\n(.*)", dump):
        usage = dict(field.split(":") for field in line.split())
        # Only a kernel has the bank for parameters.
        if "CONSTANT[0]" not in usage or "_cuda_device_runtime_cu_" in symbol:
            continue
        shared = int(usage["SHARED"])
        if is_linked and int(header[2]) >= 90 and shared >= RESERVED_SHARED_BYTES:
            shared -= RESERVED_SHARED_BYTES
        stack = int(usage["STACK"]) if is_linked and usage["STACK"].isdigit() else int(frames[symbol], 16)
        local = stack + int(usage["LOCAL"])
        constant = sum(int(size) for name, size in usage.items() if name.startswith("CONSTANT"))
        arch = f"sm_{header[2]}{header[3]}"
        kernels.append(Kernel(symbol, arch, int(usage["REG"]), shared, local, constant, layouts[symbol]))
    return kernels


def listed_by_cuobjdump(cuobjdump: Path, cubin: Path) -> list[Kernel]:
    # A full dump of a cubin that holds only tables is large, and says nothing.
    if " Function " not in output_of([cuobjdump, "-res-usage", cubin]):
        return []
    return read_dump(output_of([cuobjdump, "-elf", "-res-usage", cubin]))


def differences(ours: list[Kernel], theirs: list[Kernel]) -> list[str]:
    only = [(kernel, "cukload  ") for kernel in (Counter(ours) - Counter(theirs)).elements()]
    only += [(kernel, "cuobjdump") for kernel in (Counter(theirs) - Counter(ours)).elements()]
    return [f"only {who} {kernel}" for kernel, who in sorted(only)]


def compare(file: Path, listed: Future[list[Kernel]], cuobjdump: Path, pool: Executor) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        output_of([cuobjdump, "-xelf", "all", file.absolute()], Path(folder))
        cubins = sorted(Path(folder).iterdir(), key=lambda cubin: -cubin.stat().st_size)
        dumps = [pool.submit(listed_by_cuobjdump, cuobjdump, cubin) for cubin in cubins]
        theirs = [kernel for dump in dumps for kernel in dump.result()]
    lines = differences(listed.result(), theirs)
    targets = sorted({kernel.arch for kernel in theirs}, key=lambda arch: (int(arch[3:].rstrip("a")), arch))
    params = sum(len(kernel.params) for kernel in theirs)
    print(
        f"{file}: {len(lines):,} differences in {len(theirs):,} kernels with "
        f"{params:,} parameters, in {len(cubins):,} cubins for {' '.join(targets)}",
        *lines[:MOST_DIFFERENCES_SHOWN],
        sep="\n  ",
        flush=True,
    )
    return bool(theirs) and not lines


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tools/dev compare-cuobjdump", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path, help="a cubin, fatbin, library or program")
    parser.add_argument("--cukload", type=Path, default=ROOT / "build/bin/cukload")
    parser.add_argument("--toolkit", type=Path, default=os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    folders = [options.toolkit / "bin", ROOT / ".deps/cuda-programs", *os.get_exec_path()]
    cuobjdump = shutil.which("cuobjdump", path=os.pathsep.join(map(str, folders)))
    if cuobjdump is None:
        print("can't compare: there is no cuobjdump. `tools/dev compare-cuobjdump` installs it", file=sys.stderr)
        return 3
    if missing := [str(file) for file in options.files if not file.is_file()]:
        print(f"can't compare: there is no {' or '.join(missing)}", file=sys.stderr)
        return 3
    try:
        with ProcessPoolExecutor(max(options.jobs, 1)) as pool:
            listings = {file: pool.submit(listed_by_cukload, options.cukload, file) for file in options.files}
            agree = [compare(file, listed, Path(cuobjdump).absolute(), pool) for file, listed in listings.items()]
    except ToolError as error:
        print(f"can't compare: {error}", file=sys.stderr)
        return 1
    return 0 if all(agree) else 1


if __name__ == "__main__":
    sys.exit(main())
