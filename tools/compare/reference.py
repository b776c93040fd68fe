"""Compiles with nvcc, and keeps each result so that it is paid for once."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from processes import Run, ToolError, run
from sources import Build

# NVRTC addresses shared memory with 64 bits, and nvcc with 32. This makes nvcc's back end do as NVRTC's does.
WIDE_SHARED_POINTERS = ("-Xcicc", "--sharedmem32=0")
NVCC_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS")


def output_kind(arch: str) -> str:
    return "ptx" if arch.startswith("compute_") else "cubin"


def replace_json(path: Path, value: object) -> None:
    """Another run may be reading the same folder."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False, encoding="utf-8") as file:
        json.dump(value, file, indent=1)
    Path(file.name).replace(path)


class Reference:
    def __init__(self, nvcc: str, folder: Path, timeout_s: float) -> None:
        self.nvcc = nvcc
        self.folder = folder
        self.timeout_s = timeout_s
        self.version = run([nvcc, "--version"], timeout_s).stdout
        folder.mkdir(parents=True, exist_ok=True)

    def system_folders(self) -> list[Path]:
        """Where nvcc finds headers with no flags: the toolkit's folders and the host compiler's."""
        probe = run([self.nvcc, "-E", "-Xcompiler", "-v", "-x", "cu", os.devnull], self.timeout_s)
        listed = re.search(r"<\.\.\.>.*\n((?: .*\n)+)", probe.stderr)
        if not listed:
            raise ToolError(f"{self.nvcc} didn't list its include folders: {probe.first_error()}")
        return [Path(line.strip()) for line in listed[1].splitlines()]

    def compile(self, build: Build, arch: str, extra_flags: Sequence[str] = ()) -> tuple[Run, Path]:
        """Gives how nvcc ran, now or in an earlier pass, and where its output is if it succeeded."""
        source = build.source
        flags = [f"-{output_kind(arch)}", f"-arch={arch}", *build.flags, *extra_flags]
        environment = {name: os.environ[name] for name in NVCC_VARIABLES if name in os.environ} | build.environment
        key = json.dumps([self.version, flags, environment, str(source.path), source.digest])
        stem = f"{source.path.stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
        output = self.folder / f"{stem}.{output_kind(arch)}"
        if kept := _kept(output):
            return kept, output
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            made = Path(scratch, output.name)
            command = [self.nvcc, "-x", "cu", *flags, str(source.path), "-o", str(made)]
            result = run(command, self.timeout_s, environment)
            if result.status == 0:
                made.replace(output)
        # A time-out or a kill says nothing about the file.
        if result.status >= 0:
            replace_json(output.with_suffix(".json"), asdict(result))
        return result, output


def _kept(output: Path) -> Run | None:
    try:
        result = Run(**json.loads(output.with_suffix(".json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
    return result if result.status != 0 or output.exists() else None
