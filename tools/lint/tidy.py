"""Runs clang-tidy in parallel, skipping each source whose last clean result still holds.

A clean result leaves a stamp, named by a hash of all in the project that it depends on. Paths go into
the hash relative to the checkout, so checkouts share stamps. Delete the folder of stamps to check anew.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(rb'^\s*#\s*include\s*[<"]([^>"\n]+)[>"]', re.MULTILINE)
PRECOMPILED = re.compile(r" -Winvalid-pch| (-Xclang )?-include(-pch)? (-Xclang )?(\"[^\"]*|\S*)cmake_pch\S*")


@dataclass(frozen=True)
class Source:
    path: Path
    # Empty for a file that the build doesn't compile: clang-tidy then borrows a neighbour's command.
    command: tuple[str, ...]

    def inputs(self) -> set[Path]:
        """The file, and each project header that it may include, whatever the conditionals say."""
        search = [Path(word[2:]) for word in self.command if word.startswith("-I")]
        found, pending = {self.path}, [self.path]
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
        settings = [folder / ".clang-tidy" for folder in self.path.parents if folder.is_relative_to(ROOT)]
        files = sorted({*self.inputs(), *filter(Path.is_file, settings)})
        facts = [tool_version, *self.command]
        facts += [f"{file} {hashlib.sha256(file.read_bytes()).hexdigest()}" for file in files]
        return hashlib.sha256(os.fsencode("\0".join(facts).replace(str(ROOT), "."))).hexdigest()


def first_of_each_file(entries: list[dict[str, str]]) -> list[dict[str, str]]:
    return list({entry["file"]: entry for entry in reversed(entries)}.values())


def without_precompiled_headers(build: Path) -> Path:
    """A folder with the build's commands, less those headers: they would hide a missing include."""
    # clang-tidy would check a file once for each command that compiles it.
    entries = first_of_each_file(json.loads((build / "compile_commands.json").read_bytes()))
    for entry in entries:
        entry["command"] = PRECOMPILED.sub("", entry["command"])
    folder = build / "tidy-commands"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return folder


def compiled_sources(build: Path) -> dict[Path, Source]:
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        path = Path(entry["directory"], entry["file"]).resolve()
        sources[path] = Source(path, tuple(shlex.split(entry["command"])))
    return sources


def sources_for(files: list[Path], build: Path) -> list[Source]:
    """The sources among `files`, and for each header that none of them includes, a source that does."""
    compiled = compiled_sources(build)
    chosen = [compiled.get(file, Source(file, ())) for file in files if file.suffix == ".cpp"]
    covered = {file for source in chosen for file in source.inputs()}
    for header in files:
        if header in covered:
            continue
        namesake_first = sorted(compiled.values(), key=lambda source: source.path.stem != header.stem)
        includer = next((source for source in namesake_first if header in source.inputs()), Source(header, ()))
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
    def __init__(self, program: str, build: Path) -> None:
        self.words = [program, "-p", str(build), "--quiet"]
        self.stamps = stamp_folder(build)
        about = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        self.version = next(line for line in about.splitlines() if "version" in line)

    def stamp(self, source: Source) -> Path:
        return self.stamps / source.key(self.version)

    def check(self, source: Source) -> tuple[bool, str]:
        """Whether the source is clean, and what to print about it."""
        stamp, start = self.stamp(source), time.monotonic()
        result = subprocess.run(
            [*self.words, source.path], capture_output=True, text=True, errors="replace", check=False
        )
        heading = f"{os.path.relpath(source.path, ROOT)} ({time.monotonic() - start:.0f} s)"
        if result.returncode != 0:
            return False, f"{heading} failed:\n{result.stdout}{result.stderr}"
        # If a file was saved meanwhile, nobody knows which of its versions was checked.
        if source.command and stamp == self.stamp(source):
            stamp.touch()
        return True, heading


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    commands = without_precompiled_headers(arguments.build)
    tidy = Tidy(arguments.clang_tidy, commands)
    sources = sources_for([file.resolve() for file in arguments.files], commands)
    stale = [source for source in sources if not tidy.stamp(source).exists()]
    print(f"  {len(sources) - len(stale)} of {len(sources)} sources are unchanged since they passed", flush=True)
    # With the long ones first, no core is left waiting for another at the end.
    stale.sort(key=lambda source: source.path.stat().st_size, reverse=True)

    all_clean = True
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        for count, done in enumerate(as_completed(pool.submit(tidy.check, source) for source in stale), start=1):
            clean, report = done.result()
            all_clean &= clean
            print(f"  [{count}/{len(stale)}] {report}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)  # After Ctrl-C, nothing more starts.
    return 0 if all_clean else 1


if __name__ == "__main__":
    sys.exit(main())
