"""Builds and runs the project in consumer/."""

import functools
import json
import os
import re
import shlex
import tempfile
import unittest
from pathlib import Path

from workbench import BUILD, CMAKE, SETTINGS, VERSION, cache_entries, require, run

SOURCE = Path(__file__).resolve().parent / "consumer"
COMPILER = os.environ["CUKLOAD_CXX"]
TOOLKIT = SETTINGS["CUKLOAD_CUDA_ROOT"]
PROGRAM = "out/of/the/way/consumer"


@functools.cache
def has_gpu() -> bool:
    return bool(json.loads(run(BUILD / "bin/cukload", "doctor", "--json"))["can_launch"])


def configure(build: Path, *hidden: str, prefix: Path | str = "", status: int = 0, **settings: str) -> str:
    """`hidden` are packages that the consumer's machine lacks, besides those that only the command and tests need."""
    inherited = ("CMAKE_MAKE_PROGRAM", "CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_CXX_FLAGS")
    settings |= {name: SETTINGS[name] for name in inherited if SETTINGS.get(name)}
    settings |= {f"CMAKE_DISABLE_FIND_PACKAGE_{name}": "ON" for name in (*hidden, "CLI11", "nlohmann_json", "doctest")}
    settings["CMAKE_CXX_COMPILER"] = COMPILER
    settings["CMAKE_PREFIX_PATH"] = ";".join(filter(None, (str(prefix), SETTINGS.get("CMAKE_PREFIX_PATH"))))
    options = [f"-D{name}={value}" for name, value in settings.items()]
    options += ["-G", SETTINGS["CMAKE_GENERATOR"]]
    return run(CMAKE, "-S", SOURCE, "-B", build, *options, status=status, CMAKE_BUILD_TYPE="", CUDA_HOME="")


def make(build: Path) -> None:
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    words: list[str | Path] = [CMAKE, "--build", build, "--parallel", jobs, "--target", "consumer"]
    # With paths taken relative to this run's own folder, the next run gets ccache's results.
    run(*words, CUDA_HOME=TOOLKIT, CCACHE_BASEDIR=str(build), CCACHE_SLOPPINESS="pch_defines,time_macros")


class ConsumerTest(unittest.TestCase):
    maxDiff = None

    def folder(self) -> Path:
        return Path(self.enterContext(tempfile.TemporaryDirectory(prefix="cukload-consumer-"))).resolve()

    def check_runs(self, program: Path, worker_below: Path, folder: Path = SOURCE) -> None:
        output = run(program, folder=folder, CUDA_HOME=TOOLKIT)
        said = dict(line.split(": ", 1) for line in output.splitlines() if ": " in line)
        self.assertEqual(said.get("compiled"), "clamp_below", output)
        self.assertTrue(Path(said.get("worker", "")).is_relative_to(worker_below), output)
        self.assertEqual(said.get("launched"), "5 2 9 2" if has_gpu() else None, output)
        print("[launched on the GPU]" if has_gpu() else "[compiled only: no GPU]", end=" ", flush=True)

    def check_nothing_is_forced(self, build: Path) -> None:
        commands = json.loads((build / "compile_commands.json").read_text())
        words = shlex.split(next(entry["command"] for entry in commands if entry["file"] == str(SOURCE / "main.cpp")))
        own = shlex.split(cache_entries(build)["CMAKE_CXX_FLAGS"])
        options = [word for word in words if word.startswith("-") and word not in own]
        self.assertEqual([word for word in options if not re.match(r"-(I.*|isystem|std=.*|o|c)$", word)], [])
        folders = [word[2:] for word in options if word.startswith("-I")]
        folders += [words[index + 1] for index, word in enumerate(words) if word == "-isystem"]
        visible = {entry.name for folder in folders for entry in Path(folder).iterdir()}
        self.assertEqual(visible - {"embedded"}, {"cukload"})

    def check_find_package(self, prefix: Path, *hidden: str) -> Path:
        """Returns the consumer's build folder."""
        build = self.folder()
        configure(build, *hidden, prefix=prefix, VERSION=VERSION.rpartition(".")[0])
        self.assertEqual([name for name in cache_entries(build) if "CUDA" in name or "NVCC" in name], [])
        self.check_nothing_is_forced(build)
        make(build)
        self.check_runs(build / PROGRAM, prefix)
        return build

    def check_pkg_config(self, prefix: Path, *options: str, is_shared: bool) -> None:
        require("pkg-config")
        description = next(prefix.rglob("cukload.pc"))
        search = os.pathsep.join(filter(None, (str(description.parent), os.environ.get("PKG_CONFIG_PATH"))))
        self.assertEqual(run("pkg-config", "--modversion", "cukload", PKG_CONFIG_PATH=search).strip(), VERSION)
        flags = shlex.split(run("pkg-config", *options, "--cflags", "--libs", "cukload", PKG_CONFIG_PATH=search))
        if is_shared:
            flags.append(f"-Wl,-rpath,{description.parents[1]}")
        program = self.folder() / "consumer"
        run(COMPILER, "-std=c++20", SOURCE / "main.cpp", "-o", program, *flags)
        self.check_runs(program, prefix)

    def check_ships(self, build: Path) -> Path:
        """Installs a consumer of the static library, which must then use its own worker. Returns where."""
        prefix = self.folder()
        run(CMAKE, "--install", build, "--prefix", prefix, DESTDIR="")
        self.assertNotIn("cukload", run(SETTINGS["CMAKE_READELF"], "--dynamic", prefix / "bin/consumer"))
        self.check_runs(prefix / "bin/consumer", prefix)
        return prefix
