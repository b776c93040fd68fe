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
from sources import Source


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

    def cubin(self, source: Source, flags: Sequence[str]) -> Path:
        key = json.dumps([self.version, list(flags), str(source.path), source.digest])
        return self.folder / f"{source.path.stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.cubin"

    def kept(self, source: Source, flags: Sequence[str]) -> Run | None:
        cubin = self.cubin(source, flags)
        try:
            result = Run(**json.loads(cubin.with_suffix(".json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
        return result if result.status != 0 or cubin.exists() else None

    def compile(self, source: Source, flags: Sequence[str]) -> Run:
        cubin = self.cubin(source, flags)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            made = Path(scratch, cubin.name)
            result = run([self.nvcc, "-cubin", "-x", "cu", *flags, str(source.path), "-o", str(made)], self.timeout_s)
            if result.status == 0:
                made.replace(cubin)
        # A time-out or a kill says nothing about the file.
        if result.status >= 0:
            replace_json(cubin.with_suffix(".json"), asdict(result))
        return result
