"""Compares every .cu file under some folders."""

import argparse
import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from oracle import Oracle
from parallel import in_order
from processes import ToolError
from reference import replace_json
from results import FileResult, Outcome, file_lines, summarise, summary_lines
from sources import Build, Source, Tree


class Failures:
    """The files that were refused or differed when each was last tried, for each choice of compiler."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "failures.json"
        self.paths: dict[str, list[str]] = json.loads(self.file.read_bytes()) if self.file.exists() else {}

    def has(self, compiler: str, path: Path) -> bool:
        return str(path) in self.paths.get(compiler, [])

    def record(self, result: FileResult) -> None:
        for compiler, attempt in result.attempts.items():
            others = [path for path in self.paths.get(compiler, []) if path != result.path]
            passed = attempt.outcome in (Outcome.SAME, Outcome.FOR_NVRTC)
            self.paths[compiler] = others if passed else [*others, result.path]
        if result.attempts:
            replace_json(self.file, self.paths)


class FolderComparison:
    def __init__(self, options: argparse.Namespace, oracle: Oracle, compilers: Sequence[str]) -> None:
        self.options = options
        self.oracle = oracle
        self.compilers = compilers
        self.failures = Failures(oracle.reference.folder)
        if options.only_failed and not self.failures.file.exists():
            raise ToolError(f"{oracle.reference.folder} holds no earlier comparison; run once without --only-failed")

    def sources(self) -> list[Source]:
        options = self.options
        system = self.oracle.reference.system_folders()
        given = [folder.resolve() for folder in options.include]
        trees = {
            path: tree
            for tree in (Tree(root.resolve(), given, system, search=not options.no_search) for root in options.folders)
            for path in tree.cuda_files()
            if not options.filter or any(text in tree.name(path) for text in options.filter)
        }
        if not trees:
            picked = f" with {' or '.join(options.filter)} in its path" if options.filter else ""
            raise ToolError(f"there is no .cu file{picked} under {', '.join(map(str, options.folders))}")
        return [tree.source(path) for path, tree in trees.items() if not options.only_failed or self.due(path)]

    def due(self, path: Path) -> list[str]:
        return [name for name in self.compilers if not self.options.only_failed or self.failures.has(name, path)]

    def compare(self, source: Source) -> FileResult:
        flags = [f"-std={self.options.std}"] if self.options.std else []
        flags += [f"-I{folder}" for folder in source.include_folders]
        flags += [f"-D{macro}" for macro in self.options.define]
        return self.oracle.compare(Build(source, flags), self.due(source.path))

    def run(self) -> bool:
        """Prints the report, and says whether every file passed."""
        results: list[FileResult] = []
        with closing(in_order(self.compare, self.sources(), self.options.jobs)) as compared:
            for result in compared:
                results.append(result)
                self.failures.record(result)
                for line in () if self.options.json else file_lines(result):
                    print(line, flush=True)
        summary = summarise(results, self.compilers)
        if self.options.json:
            print(json.dumps({"format": 2, "summary": asdict(summary), "files": [*map(asdict, results)]}, indent=2))
        else:
            print(*summary_lines(summary) if results else ["nothing failed last time"], sep="\n")
        if results and summary.nvcc_compiles == 0:
            raise ToolError("nvcc compiles none of the files, so nothing was compared")
        return not any(result.fails() for result in results)
