"""Compares generated programs, and finds the feature that is to blame for each refusal or difference."""

import argparse
import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace

from oracle import Oracle
from parallel import in_order
from processes import ToolError
from programs import Program, generate
from results import FileResult, Outcome, file_lines, summarise, summary_lines
from sources import Build, Tree

COMBINATION = "(only in combination)"


@dataclass(frozen=True)
class Trial:
    program: Program
    result: FileResult
    alone: dict[str, FileResult]  # Each feature by itself, if the whole program didn't give the same code.

    def outcomes(self) -> Iterator[tuple[str, str, Outcome]]:
        """Gives a compiler, a feature, and what came of the two."""
        for part in self.program.parts:
            attempts = self.result.attempts | (self.alone[part.feature].attempts if self.alone else {})
            for compiler, attempt in attempts.items():
                if not self.alone or self.alone[part.feature].nvcc_error is None:
                    yield compiler, part.feature, attempt.outcome
        for compiler in self.unexplained():
            yield compiler, COMBINATION, self.result.attempts[compiler].outcome

    def unexplained(self) -> list[str]:
        """The compilers under which the program came to something that none of its features comes to alone."""
        explained = {(name, each.outcome) for part in self.alone.values() for name, each in part.attempts.items()}
        return [
            name
            for name, attempt in self.result.attempts.items()
            if self.alone and attempt.outcome is not Outcome.SAME and (name, attempt.outcome) not in explained
        ]

    def failures(self) -> list[tuple[Program, FileResult]]:
        """The smallest programs that show each failure."""
        parts = zip(self.program.split(), self.alone.values(), strict=False)
        whole = [(self.program, self.result)] if not self.alone or self.unexplained() else []
        return [(program, result) for program, result in (*parts, *whole) if result.fails()]


class GeneratedComparison:
    def __init__(self, options: argparse.Namespace, oracle: Oracle, compilers: Sequence[str]) -> None:
        self.options = options
        self.oracle = oracle
        self.compilers = compilers

    def compare(self, program: Program, compilers: Sequence[str]) -> FileResult:
        folder = self.oracle.reference.folder / "programs" / program.name
        shutil.rmtree(folder, ignore_errors=True)
        program.write(folder)
        source = Tree(folder, [], [], search=False).source(folder / "main.cu")
        source = replace(source, digest=json.dumps(program.files()))
        return self.oracle.compare(Build(source, program.flags(folder), program.environment(folder)), compilers)

    def trial(self, program: Program) -> Trial:
        """A refusal of one feature could hide a difference in another, so such a program is split too."""
        result = self.compare(program, self.compilers)
        due = [name for name, attempt in result.attempts.items() if attempt.outcome is not Outcome.SAME]
        if len(program.parts) == 1 or not (due or result.nvcc_error):
            return Trial(program, result, {})
        alone = {each.parts[0].feature: self.compare(each, due or self.compilers) for each in program.split()}
        return Trial(program, result, alone)

    def run(self) -> bool:
        """Prints the report, and says whether every program passed."""
        options = self.options
        programs = generate(options.seed, options.generate, options.feature or ())
        chosen = [replace(program, std=options.std or program.std) for program in programs]
        trials: list[Trial] = []
        with closing(in_order(self.trial, chosen, options.jobs)) as tried:
            for trial in tried:
                trials.append(trial)
                for program, result in trial.failures():
                    self.report_failure(program, result)
        summary = summarise([trial.result for trial in trials], self.compilers)
        counts = count_by_feature(trials)
        if options.json:
            files = [asdict(result) for trial in trials for result in (trial.result, *trial.alone.values())]
            report = {"format": 2, "seed": options.seed, "summary": asdict(summary), "features": counts, "files": files}
            print(json.dumps(report, indent=2))
        else:
            print(*feature_lines(counts, self.compilers), *summary_lines(summary, with_targets=False), sep="\n")
        if summary.nvcc_compiles == 0:
            raise ToolError(f"nvcc compiles none of the programs: {trials[0].result.nvcc_error}")
        return not any(trial.result.fails() or trial.failures() for trial in trials)

    def report_failure(self, program: Program, result: FileResult) -> None:
        for line in () if self.options.json else file_lines(result):
            print(line, flush=True)
        if self.options.keep:
            program.write(self.options.keep / program.name)


def count_by_feature(trials: Sequence[Trial]) -> dict[str, dict[str, Counter[str]]]:
    """By feature, then by compiler, then by outcome. Under `nvcc` is how often nvcc refused the feature itself."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for trial in trials:
        for compiler, feature, outcome in trial.outcomes():
            counts[feature][compiler][outcome] += 1
        for part in trial.program.parts:
            if trial.alone.get(part.feature, trial.result).nvcc_error is not None:
                counts[part.feature]["nvcc"][Outcome.REFUSED] += 1
    return dict(sorted(counts.items()))


def feature_lines(counts: dict[str, dict[str, Counter[str]]], compilers: Sequence[str]) -> Iterator[str]:
    yield (f"{'':<26}{'nvcc':>8}" + "".join(f"{compiler:>12}{'':<20}" for compiler in compilers)).rstrip()
    yield f"{'feature':<26}{'refused':>8}" + f"{'same':>12}{'refused':>9}{'different':>11}" * len(compilers)
    for feature, by_compiler in counts.items():
        line = f"{feature:<26}{by_compiler['nvcc'].total():>8}"
        for compiler in compilers:
            got = by_compiler[compiler]
            same, refused = got[Outcome.SAME], got[Outcome.REFUSED] + got[Outcome.CRASHED]
            line += f"{same:>12}{refused:>9}{got.total() - same - refused:>11}"
        yield line
