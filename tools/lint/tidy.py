"""Runs clang-tidy in parallel, skipping whatever passed before and hasn't changed.

Sources that the build compiles as one file are checked as one batch, so that their headers are parsed once. A batch
is their text joined together: some checks, and the static analyser, look only at the main file and would pass over
sources that it merely included. Findings are reported at the lines of the real files.

A clean result leaves a stamp, named by a hash of all in the project that it depends on. Paths go into
the hash relative to the checkout, so checkouts share stamps. Delete the folder of stamps to check anew.
"""

import argparse
import bisect
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(rb'^\s*#\s*include\s*[<"]([^>"\n]+)[>"]', re.MULTILINE)
# The check for repeated includes starts afresh after any #undef, so one ends each source of a batch.
SEPARATOR = b"#undef CUKLOAD_END_OF_SOURCE\n"
PRECOMPILED = re.compile(r" -Winvalid-pch| (-Xclang )?-include(-pch)? (-Xclang )?(\"[^\"]*|\S*)cmake_pch\S*")


@dataclass(frozen=True)
class Batch:
    """Sources of one folder that share a compile command."""

    sources: tuple[Path, ...]
    # Without the input and output. Empty for a file that the build doesn't compile: clang-tidy then borrows a
    # neighbour's command.
    command: tuple[str, ...] = ()

    def name(self) -> str:
        first = self.sources[0]
        return os.path.relpath(first if len(self.sources) == 1 else first.parent / "*.cpp", ROOT)

    def size(self) -> int:
        return sum(source.stat().st_size for source in self.sources)

    def inputs(self) -> set[Path]:
        """The sources, and each project header that they may include, whatever the conditionals say."""
        search = [Path(word[2:]) for word in self.command if word.startswith("-I")]
        found, pending = set(self.sources), list(self.sources)
        while pending:
            file = pending.pop()
            for name in INCLUDE.findall(file.read_bytes()):
                for folder in (file.parent, *search):
                    header = folder / os.fsdecode(name)
                    if header.is_file() and (header := header.resolve()).is_relative_to(ROOT) and header not in found:
                        found.add(header)
                        pending.append(header)
        return found

    def key(self, tool_version: str) -> str:
        settings = [folder / ".clang-tidy" for folder in self.sources[0].parents if folder.is_relative_to(ROOT)]
        files = sorted({*self.inputs(), *filter(Path.is_file, settings)})
        facts = [tool_version, *self.command]
        facts += [f"{file} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files]
        return hashlib.sha256(os.fsencode("\0".join(facts).replace(str(ROOT), "."))).hexdigest()


class JoinedSources:
    """The text of a batch, and the way back from its lines to those of the sources."""

    def __init__(self, sources: tuple[Path, ...]) -> None:
        self.sources = sources
        # It appears beside the sources, so that their .clang-tidy files and relative includes apply to it.
        self.path = sources[0].with_name("joined-sources.cpp")
        texts = [source.read_bytes().removesuffix(b"\n") + b"\n" + SEPARATOR for source in sources]
        self.text = b"".join(texts)
        self.lines_before = [0, *itertools.accumulate(text.count(b"\n") for text in texts[:-1])]

    def with_real_lines(self, report: str) -> str:
        def real_place(place: re.Match[str]) -> str:
            index = bisect.bisect_left(self.lines_before, int(place[1])) - 1
            return f"{self.sources[index]}:{int(place[1]) - self.lines_before[index]}"

        report = re.sub(rf"{re.escape(str(self.path))}:(\d+)", real_place, report)
        # The margin of an excerpt has the joined text's line number.
        return re.sub(r"^ *\d+(?= \|)", lambda margin: " " * len(margin[0]), report, flags=re.MULTILINE)


def compiled_batches(build: Path) -> list[Batch]:
    """What the build compiles together. A source that is compiled several times is in its first batch only."""
    batches = []
    seen: set[Path] = set()
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        file = Path(entry["directory"], entry["file"])
        is_unity = file.parent.name == "Unity"
        files = [Path(os.fsdecode(name)) for name in INCLUDE.findall(file.read_bytes())] if is_unity else [file]
        sources = tuple(source for source in map(Path.resolve, files) if source not in seen)
        seen.update(sources)
        # A precompiled header would hide a missing include.
        words = shlex.split(PRECOMPILED.sub("", entry["command"]))
        if sources:
            batches.append(Batch(sources, tuple(words[: words.index("-o")])))
    return batches


def batches_for(files: list[Path], compiled: list[Batch]) -> list[Batch]:
    """The sources among `files`, and for each header that none of them includes, a source that does."""
    wanted = {file for file in files if file.suffix == ".cpp"}
    chosen = [replace(batch, sources=tuple(filter(wanted.__contains__, batch.sources))) for batch in compiled]
    chosen = [batch for batch in chosen if batch.sources]
    chosen += [Batch((file,)) for file in sorted(wanted.difference(*(batch.sources for batch in chosen)))]

    singles = [replace(batch, sources=(source,)) for batch in compiled for source in batch.sources]
    covered = {file for batch in chosen for file in batch.inputs()}
    for header in files:
        if header in covered:
            continue
        namesake_first = sorted(singles, key=lambda single: single.sources[0].stem != header.stem)
        includer = next((single for single in namesake_first if header in single.inputs()), Batch((header,)))
        chosen.append(includer)
        covered |= includer.inputs()
    return chosen


def stamp_folder(build: Path) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cukload-dev", "tidy")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        folder = build / "tidy"
        folder.mkdir(exist_ok=True)
    return folder


class Tidy:
    def __init__(self, program: str, build: Path, compiled: list[Batch]) -> None:
        self.program = program
        self.build = build.resolve()
        self.compiled = compiled
        self.stamps = stamp_folder(build)
        about = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        self.version = next(line for line in about.splitlines() if "version" in line)

    def stamp(self, batch: Batch) -> Path:
        return self.stamps / batch.key(self.version)

    def check(self, batch: Batch) -> tuple[bool, str]:
        """Whether the batch is clean, and what to print about it."""
        stamp, start = self.stamp(batch), time.monotonic()
        with tempfile.TemporaryDirectory(prefix="cukload-tidy-") as scratch:
            findings = (
                self._check_joined(batch, Path(scratch)) if batch.command else self._check_alone(batch, Path(scratch))
            )
        heading = f"{batch.name()} ({time.monotonic() - start:.0f} s)"
        if findings is not None:
            return False, f"{heading} failed:\n{findings}"
        # If a file was saved meanwhile, nobody knows which of its versions was checked.
        if batch.command and stamp == self.stamp(batch):
            stamp.touch()
        return True, heading

    def _check_joined(self, batch: Batch, scratch: Path) -> str | None:
        joined = JoinedSources(batch.sources)
        (scratch / "text").write_bytes(joined.text)
        file = {"type": "file", "name": str(joined.path), "external-contents": str(scratch / "text")}
        (scratch / "overlay").write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [file]}))
        findings = self._run(joined.path, {joined.path: batch.command}, scratch, f"--vfsoverlay={scratch / 'overlay'}")
        return findings and joined.with_real_lines(findings)

    def _check_alone(self, batch: Batch, scratch: Path) -> str | None:
        commands = {source: other.command for other in self.compiled for source in other.sources}
        return self._run(batch.sources[0], commands, scratch)

    def _run(self, file: Path, commands: dict[Path, tuple[str, ...]], scratch: Path, *options: str) -> str | None:
        """What clang-tidy printed, or None if the file is clean."""
        entries = [
            {"directory": str(self.build), "file": str(source), "arguments": [*command, "-c", str(source)]}
            for source, command in commands.items()
        ]
        (scratch / "compile_commands.json").write_text(json.dumps(entries))
        words = [self.program, "-p", str(scratch), "--quiet", *options, str(file)]
        result = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        return None if result.returncode == 0 else result.stdout + result.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    compiled = compiled_batches(arguments.build)
    tidy = Tidy(arguments.clang_tidy, arguments.build, compiled)
    batches = batches_for([file.resolve() for file in arguments.files], compiled)
    stale = [batch for batch in batches if not tidy.stamp(batch).exists()]
    print(f"  {len(batches) - len(stale)} of {len(batches)} batches are unchanged since they passed", flush=True)
    # With the long ones first, no core is left waiting for another at the end.
    stale.sort(key=Batch.size, reverse=True)

    all_clean = True
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for count, done in enumerate(as_completed(pool.submit(tidy.check, batch) for batch in stale), start=1):
            clean, report = done.result()
            all_clean &= clean
            print(f"  [{count}/{len(stale)}] {report}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)  # After Ctrl-C, nothing more starts.
    return 0 if all_clean else 1


if __name__ == "__main__":
    sys.exit(main())
