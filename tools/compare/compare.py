"""Compiles every .cu file under some folders with `nvcc -cubin` and with cukload, and compares the user's kernels:
which are there, their symbols, parameter layouts and static shared bytes, and the time that compiling took.

Exit status: 0 if all match; 1 if a file that nvcc compiles fails or differs; 2 if they couldn't be compared.
"""

import argparse
import json
import math
import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from processes import ToolError, kill_running
from reference import Reference, replace_json
from results import FileResult, file_lines, summarise, summary_lines
from sources import Source, Tree
from subject import Cukload

COMPILERS = ("nvrtc", "auto")
BUILT_COMMAND = Path(__file__).resolve().parents[2] / "build/bin/cukload"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev compare", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER", help="the root of a project")
    add("-I", dest="include", action="append", default=[], type=Path, metavar="FOLDER", help="search it for headers")
    add("-D", dest="define", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("--arch", "-arch", default="sm_90", help="the target; by default %(default)s")
    add("--std", "-std", default="c++17", help="the C++ standard; by default %(default)s")
    add("--no-search", action="store_true", help="don't look under FOLDER for headers that aren't otherwise found")
    add("--compiler", action="append", choices=COMPILERS, help="cukload's choice of compiler; by default each in turn")
    add("--filter", action="append", default=[], metavar="TEXT", help="only files with this in their path")
    add("--reference", type=Path, metavar="FOLDER", help="keep nvcc's cubins, failures and times here, and reuse them")
    add("--reference-only", action="store_true", help="run nvcc alone")
    add("--only-failed", action="store_true", help="only what failed or differed when last run with this --reference")
    add("--cukload", default=str(BUILT_COMMAND), metavar="PATH", help="the command to check; by default the build's")
    add("--nvcc", metavar="PATH", help="by default the one in CUDA_HOME, or else on PATH")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each compile; by default %(default)s")
    add("-j", "--jobs", type=int, default=1, metavar="N", help="files at once; by default 1, which times best")
    add("--json", action="store_true", help="print one JSON object, with every file")
    options = parser.parse_intermixed_args()

    for folder in (*options.folders, *options.include):
        if not folder.is_dir():
            parser.error(f"{folder} isn't a folder; to pick one file, give its project's folder and --filter")
    if options.jobs < 1 or not 0 < options.timeout < math.inf:
        parser.error("--jobs and --timeout take a number above 0")
    if (options.only_failed or options.reference_only) and not options.reference:
        parser.error("--only-failed and --reference-only need --reference FOLDER, where results are kept")
    return options


def default_nvcc() -> str:
    home = os.environ.get("CUDA_HOME")
    return str(Path(home, "bin/nvcc")) if home and Path(home, "bin/nvcc").exists() else "nvcc"


class Failures:
    """The files that failed or differed when each was last tried, for each choice of compiler."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "failures.json"
        self.paths: dict[str, list[str]] = json.loads(self.file.read_bytes()) if self.file.exists() else {}

    def has(self, compiler: str, path: Path) -> bool:
        return str(path) in self.paths.get(compiler, [])

    def record(self, result: FileResult) -> None:
        for compiler, attempt in result.attempts.items():
            others = [path for path in self.paths.get(compiler, []) if path != result.path]
            self.paths[compiler] = others if attempt.matches() else [*others, result.path]
        if result.attempts:
            replace_json(self.file, self.paths)


class Comparison:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.compilers: Sequence[str] = (
            [] if options.reference_only else [*dict.fromkeys(options.compiler or COMPILERS)]
        )
        self.reference = Reference(options.nvcc or default_nvcc(), folder, options.timeout)
        self.cukload = Cukload(options.cukload, options.timeout)
        self.failures = Failures(folder)
        if self.compilers:
            self.cukload.require_choice_of_compiler()
        if options.only_failed and not self.failures.file.exists():
            raise ToolError(f"{folder} holds no earlier comparison; run once without --only-failed")

    def sources(self) -> list[Source]:
        options = self.options
        system = self.reference.system_folders()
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
        flags = [f"-arch={self.options.arch}", f"-std={self.options.std}"]
        flags += [f"-I{folder}" for folder in source.include_folders]
        flags += [f"-D{macro}" for macro in self.options.define]
        nvcc = self.reference.kept(source, flags) or self.reference.compile(source, flags)
        result = FileResult(source.name, str(source.path), flags, nvcc.cpu_s, nvcc.wall_s)
        if nvcc.status != 0:
            result.nvcc_error = nvcc.first_error()
            return result
        expected = self.cukload.kernels(self.reference.cubin(source, flags))
        result.kernels = len(expected)
        result.attempts = {
            name: self.cukload.attempt(source.path, flags, name, expected) for name in self.due(source.path)
        }
        return result

    def run(self) -> list[FileResult]:
        sources = self.sources()
        results: list[FileResult] = []
        pool = ThreadPoolExecutor(self.options.jobs)
        try:
            for result in pool.map(self.compare, sources):
                results.append(result)
                self.failures.record(result)
                show_progress("")
                for line in () if self.options.json else file_lines(result):
                    print(line, flush=True)
                show_progress(f"{len(results)} of {len(sources)}")
        finally:
            show_progress("")
            pool.shutdown(wait=False, cancel_futures=True)
            kill_running()
        return results


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        comparison = Comparison(options, (options.reference or Path(scratch)).resolve())
        results = comparison.run()
    summary = summarise(results, comparison.compilers)
    if options.json:
        print(json.dumps({"format": 1, "summary": asdict(summary), "files": [*map(asdict, results)]}, indent=2))
    else:
        print(*summary_lines(summary) if results else ["nothing failed last time"], sep="\n")
    if results and summary.nvcc_compiles == 0:
        raise ToolError("nvcc compiles none of the files, so nothing was compared")
    return int(any(score.matching < score.files for score in summary.scores.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ToolError, OSError) as error:
        print(f"compare: error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
