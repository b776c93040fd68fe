"""Judges what cukload makes of one source by what nvcc makes of it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reference import WIDE_SHARED_POINTERS, Reference
from results import FileResult
from sources import Build
from subject import Cukload

from kernels import Kernel, compare_kernels, listing, user_kernels


@dataclass(frozen=True)
class Oracle:
    reference: Reference
    cukload: Cukload
    arch: str  # What is timed. For a real target such as sm_90, its PTX is compiled besides, to be compared.
    keep: Path | None  # Where the normalised code of each file that differs is written.

    def compare(self, build: Build, compilers: Sequence[str]) -> FileResult:
        source = build.source
        virtual = self.arch.replace("sm_", "compute_")
        nvcc, output = self.reference.compile(build, self.arch)
        result = FileResult(source.name, str(source.path), build.flags, nvcc.wall_s)
        if nvcc.status == 0 and virtual != self.arch:
            nvcc, output = self.reference.compile(build, virtual)
        if nvcc.status != 0:
            result.nvcc_error = nvcc.first_error()
            return result
        expected = _kernels(output.read_bytes())
        result.kernels = len(expected)

        @functools.cache
        def with_wide_shared_pointers() -> list[Kernel]:
            second, output = self.reference.compile(build, virtual, WIDE_SHARED_POINTERS)
            return _kernels(output.read_bytes()) if second.status == 0 else []

        for compiler in compilers:
            attempt, made = self.cukload.compile(build, self.arch, compiler)
            if attempt.error is None and virtual != self.arch:
                timed = attempt
                attempt, made = self.cukload.compile(build, virtual, compiler)
                attempt.wall_s = timed.wall_s
            result.attempts[compiler] = attempt
            if attempt.error is not None:
                continue
            actual = _kernels(made)
            differences = compare_kernels(expected, actual)
            wide: list[Kernel] = []
            # What cukload had nvcc compile must be plain nvcc's code.
            if differences.code and not attempt.went_to_nvcc() and any(each.uses_shared for each in expected):
                wide = with_wide_shared_pointers()
                attempt.wide_shared_pointers = bool(wide)
                differences = compare_kernels(expected, actual, wide)
            attempt.judge(differences, tests_nvrtc=source.tests_nvrtc)
            if self.keep and attempt.outcome.is_silent_difference():
                kept = self.keep / source.name
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.with_suffix(f".{compiler}.expected.txt").write_text(listing(wide or expected), encoding="utf-8")
                kept.with_suffix(f".{compiler}.actual.txt").write_text(listing(actual), encoding="utf-8")
        return result


def _kernels(ptx: bytes) -> list[Kernel]:
    return user_kernels(ptx.rstrip(b"\0").decode(errors="replace"))
