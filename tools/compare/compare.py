"""Compiles every .cu file under some folders, or programs that it generates, with nvcc and with cukload. It compares
the user's kernels: which are there, their symbols, parameter layouts and static shared bytes, their normalised PTX with
the functions and variables that they use, and the time that compiling took.

Exit status: 0 if all is well; 1 if cukload gives other kernels than nvcc, crashes, or under `auto` refuses what nvcc
compiles; 2 if they couldn't be compared.
"""

import argparse
import math
import os
import re
import sys
import tempfile
from pathlib import Path

from features import FEATURES
from folders import FolderComparison
from generated import GeneratedComparison
from oracle import Oracle
from processes import ToolError
from reference import Reference
from subject import Cukload

COMPILERS = ("nvrtc", "auto")
BUILT_COMMAND = Path(__file__).resolve().parents[2] / "build/bin/cukload"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev compare", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--arch", "-arch", default="compute_90", help="by default %(default)s; with sm_90, cubins are what is timed")
    add("--std", "-std", help="the C++ standard; by default none is given, or each generated program has its own")
    add("--compiler", action="append", choices=COMPILERS, help="cukload's choice of compiler; by default each in turn")
    add(
        "--keep", type=Path, metavar="FOLDER", help="write the normalised code that differs, and failing programs, here"
    )
    add("--reference", type=Path, metavar="FOLDER", help="keep nvcc's output, failures and times here, and reuse them")
    add("--reference-only", action="store_true", help="run nvcc alone")
    add("--cukload", default=str(BUILT_COMMAND), metavar="PATH", help="the command to check; by default the build's")
    add("--nvcc", metavar="PATH", help="by default the one in CUDA_HOME, or else on PATH")
    add("--timeout", type=float, default=600, metavar="SECONDS", help="for each compile; by default %(default)s")
    add("-j", "--jobs", type=int, default=1, metavar="N", help="files at once; by default 1, which times best")
    add("--json", action="store_true", help="print one JSON object, with every file")

    add = parser.add_argument_group("files").add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="the root of a project")
    add("-I", dest="include", action="append", default=[], type=Path, metavar="FOLDER", help="search it for headers")
    add("-D", dest="define", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro")
    add("--no-search", action="store_true", help="don't look under FOLDER for headers that aren't otherwise found")
    add("--filter", action="append", default=[], metavar="TEXT", help="only files with this in their path")
    add("--only-failed", action="store_true", help="only what failed or differed when last run with this --reference")

    add = parser.add_argument_group("generated programs").add_argument
    add("--generate", type=int, metavar="COUNT", help="compare this many small programs, in place of files")
    add("--seed", type=int, default=1, metavar="N", help="another seed gives other programs; by default %(default)s")
    add("--feature", action="append", choices=FEATURES, metavar="NAME", help="only these features: %(choices)s")
    options = parser.parse_intermixed_args()

    if options.generate is None and (not options.folders or options.feature):
        parser.error("--feature needs --generate COUNT" if options.feature else "give a FOLDER, or --generate COUNT")
    for_files = options.folders or options.include or options.define or options.filter or options.only_failed
    if options.generate is not None and for_files:
        parser.error("--generate takes no FOLDER, -I, -D, --filter or --only-failed")
    for folder in (*options.folders, *options.include):
        if not folder.is_dir():
            parser.error(f"{folder} isn't a folder; to pick one file, give its project's folder and --filter")
    if (
        options.jobs < 1
        or not 0 < options.timeout < math.inf
        or (options.generate is not None and options.generate < 1)
    ):
        parser.error("--generate, --jobs and --timeout take a number above 0")
    if not re.fullmatch(r"(compute|sm)_\d+[a-z]?", options.arch):
        parser.error(f"--arch takes one target, such as compute_90 or sm_90, not {options.arch}")
    if (options.only_failed or options.reference_only) and not options.reference:
        parser.error("--only-failed and --reference-only need --reference FOLDER, where results are kept")
    return options


def default_nvcc() -> str:
    home = os.environ.get("CUDA_HOME")
    return str(Path(home, "bin/nvcc")) if home and Path(home, "bin/nvcc").exists() else "nvcc"


def main() -> int:
    options = parse_options()
    compilers = [] if options.reference_only else [*dict.fromkeys(options.compiler or COMPILERS)]
    cukload = Cukload(options.cukload, options.timeout)
    if compilers:
        cukload.require_choice_of_compiler()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = (options.reference or Path(scratch)).resolve()
        reference = Reference(options.nvcc or default_nvcc(), folder, options.timeout)
        oracle = Oracle(reference, cukload, options.arch, options.keep)
        comparison = GeneratedComparison if options.generate else FolderComparison
        return 0 if comparison(options, oracle, compilers).run() else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ToolError, OSError) as error:
        print(f"compare: error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
