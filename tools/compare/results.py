"""What came of each file, and its summary, as data and as text."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from kernels import Differences

MOST_LISTED = 6
TARGET_SHARES = {"auto": 1.0, "nvrtc": 0.95}  # Of the files that nvcc compiles.


class Outcome(StrEnum):
    SAME = "same code"
    REFUSED = "refused"
    CRASHED = "crashed or hung"
    DIFFERENT_INTERFACE = "different interface"
    DIFFERENT_CODE = "different code"
    FOR_NVRTC = "written for NVRTC"  # It differs, but it tests __CUDACC_RTC__ and was compiled as written.

    def is_silent_difference(self) -> bool:
        """A warning doesn't excuse a difference: only a refusal does."""
        return self in (Outcome.DIFFERENT_INTERFACE, Outcome.DIFFERENT_CODE)

    def fails(self, compiler: str) -> bool:
        return self.is_silent_difference() or self is Outcome.CRASHED or (self, compiler) == (Outcome.REFUSED, "auto")


@dataclass
class Attempt:
    """One compile by cukload."""

    wall_s: float
    outcome: Outcome = Outcome.SAME
    error: str | None = None
    compiled_by: str | None = None
    compiler_reason: str | None = None
    dialect: str | None = None
    wide_shared_pointers: bool = False  # Whether it took nvcc's build with 64-bit shared pointers to compare the code.
    risks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    differences: Differences = field(default_factory=Differences)

    def went_to_nvcc(self) -> bool:
        return (self.compiled_by or "").startswith("nvcc")

    def judge(self, differences: Differences, *, tests_nvrtc: bool) -> None:
        self.differences = differences
        if differences == Differences():
            self.outcome = Outcome.SAME
        elif self.dialect == "nvrtc" and tests_nvrtc:
            self.outcome = Outcome.FOR_NVRTC
        else:
            self.outcome = Outcome.DIFFERENT_INTERFACE if differences.in_interface() else Outcome.DIFFERENT_CODE


@dataclass
class FileResult:
    name: str
    path: str
    flags: list[str]
    nvcc_wall_s: float
    nvcc_error: str | None = None
    kernels: int = 0
    attempts: dict[str, Attempt] = field(default_factory=dict)  # By the value of --compiler.

    def fails(self) -> bool:
        return any(attempt.outcome.fails(compiler) for compiler, attempt in self.attempts.items())


@dataclass(frozen=True)
class Ratios:
    median: float
    p90: float

    @staticmethod
    def of(values: Sequence[float]) -> "Ratios | None":
        return Ratios(statistics.median(values), sorted(values)[math.ceil(0.9 * len(values)) - 1]) if values else None


@dataclass(frozen=True)
class Score:
    files: int
    compiled: int
    outcomes: dict[Outcome, int]
    silent_differences: int
    as_written: int
    wide_shared_pointers: int
    with_risks: int
    given_to_nvcc: int
    wall_ratio: Ratios | None


@dataclass(frozen=True)
class Summary:
    files: int
    nvcc_compiles: int
    with_kernels: int
    kernels: int
    scores: dict[str, Score]


def score(results: Sequence[FileResult], compiler: str) -> Score:
    tried = [(result, result.attempts[compiler]) for result in results if compiler in result.attempts]
    # A quick failure must not pass for a quick compile.
    timed = [(result, attempt) for result, attempt in tried if attempt.error is None]
    compiled = [attempt for _, attempt in timed]
    counts = Counter(attempt.outcome for _, attempt in tried)
    return Score(
        files=len(tried),
        compiled=len(compiled),
        outcomes={outcome: counts[outcome] for outcome in Outcome},
        silent_differences=sum(attempt.outcome.is_silent_difference() for attempt in compiled),
        as_written=sum(attempt.dialect == "nvrtc" for attempt in compiled),
        wide_shared_pointers=sum(attempt.wide_shared_pointers for attempt in compiled),
        with_risks=sum(bool(attempt.risks) for attempt in compiled),
        given_to_nvcc=sum(attempt.went_to_nvcc() for attempt in compiled),
        wall_ratio=Ratios.of([attempt.wall_s / result.nvcc_wall_s for result, attempt in timed]),
    )


def summarise(results: Sequence[FileResult], compilers: Sequence[str]) -> Summary:
    return Summary(
        files=len(results),
        nvcc_compiles=sum(result.nvcc_error is None for result in results),
        with_kernels=sum(result.kernels > 0 for result in results),
        kernels=sum(result.kernels for result in results),
        scores={compiler: score(results, compiler) for compiler in compilers},
    )


def file_lines(result: FileResult) -> Iterator[str]:
    if result.nvcc_error is not None:
        yield f"{result.name}: skipped, as nvcc fails: {result.nvcc_error}"
    for compiler, attempt in result.attempts.items():
        if attempt.outcome is not Outcome.SAME or attempt.dialect == "nvrtc":
            yield f"{result.name} [{compiler}] {attempt.outcome}{_remark(attempt)}"
        findings = {
            "missing": attempt.differences.missing,
            "changed": attempt.differences.changed,
            "extra": attempt.differences.extra,
            "code": attempt.differences.code,
            "risk": attempt.risks,
        }
        for kind, items in findings.items():
            if items:
                more = f"; and {len(items) - MOST_LISTED} more" if len(items) > MOST_LISTED else ""
                yield f"{result.name} [{compiler}] {kind}: {'; '.join(items[:MOST_LISTED])}{more}"


def _remark(attempt: Attempt) -> str:
    if attempt.error is not None:
        return f": {attempt.error}"
    as_written = ", as written" if attempt.dialect == "nvrtc" else ""
    reason = f" ({attempt.compiler_reason})" if attempt.compiler_reason else ""
    return f", by {attempt.compiled_by}{as_written}{reason}"


def summary_lines(summary: Summary, *, with_targets: bool = True) -> Iterator[str]:
    yield (
        f"nvcc compiles {summary.nvcc_compiles} of {summary.files} files; "
        f"{summary.with_kernels} have kernels of their own, {summary.kernels} in all"
    )
    for compiler, got in summary.scores.items():
        if got.files == 0:
            continue
        yield f"--compiler {compiler}, on {got.files} files:"
        share, target = got.compiled / got.files, TARGET_SHARES[compiler]
        verdict = f"  the target of {target:.0%} is {'met' if share >= target else 'missed'}" if with_targets else ""
        yield f"  {'compile':<24}{got.compiled:>5}  {share:6.1%}{verdict}"
        counts = {
            **{str(outcome): count for outcome, count in got.outcomes.items()},
            "silent differences": got.silent_differences,
            "compiled as written": got.as_written,
            "64-bit shared pointers": got.wide_shared_pointers,
            "warn of a risk": got.with_risks,
        }
        if compiler == "auto":
            counts["went to nvcc"] = got.given_to_nvcc
        for label, count in counts.items():
            yield f"  {label:<24}{count:>5}  {count / got.files:6.1%}"
        if ratios := got.wall_ratio:
            yield f"  {'wall time / nvcc':<24}median {ratios.median:.2f}, p90 {ratios.p90:.2f}"
