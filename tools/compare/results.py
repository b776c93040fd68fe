"""What came of each file, and its summary, as data and as text."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kernels import Differences

MOST_LISTED = 6


@dataclass
class Attempt:
    """One compile by cukload."""

    cpu_s: float
    wall_s: float
    error: str | None = None
    compiled_by: str | None = None
    risks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    differences: Differences = field(default_factory=Differences)

    def has_every_kernel(self) -> bool:
        return self.error is None and not self.differences.missing

    def matches(self) -> bool:
        return self.error is None and self.differences == Differences()


@dataclass
class FileResult:
    name: str
    path: str
    flags: list[str]
    nvcc_cpu_s: float
    nvcc_wall_s: float
    nvcc_error: str | None = None
    kernels: int = 0
    attempts: dict[str, Attempt] = field(default_factory=dict)  # By the value of --compiler.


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
    with_every_kernel: int
    matching: int
    differing_unwarned: int
    with_risks: int
    given_to_nvcc: int
    cpu_ratio: Ratios | None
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
    return Score(
        files=len(tried),
        compiled=len(compiled),
        with_every_kernel=sum(attempt.has_every_kernel() for attempt in compiled),
        matching=sum(attempt.matches() for attempt in compiled),
        differing_unwarned=sum(not attempt.matches() and not attempt.risks for attempt in compiled),
        with_risks=sum(bool(attempt.risks) for attempt in compiled),
        given_to_nvcc=sum((attempt.compiled_by or "").startswith("nvcc") for attempt in compiled),
        cpu_ratio=Ratios.of([attempt.cpu_s / result.nvcc_cpu_s for result, attempt in timed if result.nvcc_cpu_s]),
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
        findings = {
            "fails": [attempt.error] if attempt.error else [],
            "missing": attempt.differences.missing,
            "changed": attempt.differences.changed,
            "extra": attempt.differences.extra,
            "risk": attempt.risks,
        }
        for kind, items in findings.items():
            if items:
                more = f"; and {len(items) - MOST_LISTED} more" if len(items) > MOST_LISTED else ""
                yield f"{result.name} [{compiler}] {kind}: {'; '.join(items[:MOST_LISTED])}{more}"


def summary_lines(summary: Summary) -> Iterator[str]:
    yield (
        f"nvcc compiles {summary.nvcc_compiles} of {summary.files} files; "
        f"{summary.with_kernels} have kernels of their own, {summary.kernels} in all"
    )
    for compiler, got in summary.scores.items():
        if got.files == 0:
            continue
        yield f"--compiler {compiler}, on {got.files} files:"
        counts = {
            "compile": got.compiled,
            "have every kernel": got.with_every_kernel,
            "match in full": got.matching,
            "differ with no warning": got.differing_unwarned,
            "warn of a risk": got.with_risks,
        }
        if compiler == "auto":
            counts["went to nvcc"] = got.given_to_nvcc
        for label, count in counts.items():
            yield f"  {label:<24}{count:>5}  {count / got.files:6.1%}"
        for label, ratios in {"CPU time": got.cpu_ratio, "wall time": got.wall_ratio}.items():
            if ratios:
                yield f"  {label + ' / nvcc':<24}median {ratios.median:.2f}, p90 {ratios.p90:.2f}"
