"""The build under test, and how to install it and run programs beside it."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CUKLOAD_BINARY_DIR"]).resolve()


def cache_entries(build: Path) -> dict[str, str]:
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    pairs = (line.split("=", 1) for line in lines if "=" in line and not line.startswith(("#", "//")))
    return {key.rpartition(":")[0]: value for key, value in pairs}


SETTINGS = cache_entries(BUILD)
CMAKE = SETTINGS["CMAKE_COMMAND"]
VERSION = SETTINGS["CMAKE_PROJECT_VERSION"]
IS_SHARED = (BUILD / "lib/libcukload.so").exists()


def run(*words: str | Path, folder: Path | None = None, status: int = 0, **environment: str) -> str:
    """Returns all that the program printed. An empty value takes a variable out of the environment."""
    merged = {name: value for name, value in (os.environ | environment).items() if value}
    result = subprocess.run(
        words, cwd=folder, env=merged, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if result.returncode != status:
        raise AssertionError(f"{' '.join(map(str, words))} exited with {result.returncode}:\n{result.stdout}")
    return result.stdout


def doctor(command: Path) -> dict[str, str]:
    """Where the command finds each part by itself, with no CUDA_HOME."""
    report = json.loads(run(command, "doctor", "--json", CUDA_HOME=""))
    return {check["part"]: check["detail"] for check in report["checks"] if check["found"]}


def require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise unittest.SkipTest(f"{program} isn't installed")


def scratch_folder() -> Path:
    """A folder outside the checkout, which lasts until the module's tests have run."""
    return Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="cukload-package-"))).resolve()


@contextlib.contextmanager
def manifest_kept() -> Iterator[None]:
    """CMake lists what it installs in the build folder, where the list of a real install may lie."""
    manifest, aside = BUILD / "install_manifest.txt", BUILD / "install_manifest.kept"
    if manifest.exists():
        manifest.rename(aside)
    try:
        yield
    finally:
        manifest.unlink(missing_ok=True)
        if aside.exists():
            aside.rename(manifest)


def install_and_move(build: Path, parent: Path, *options: str) -> Path:
    with manifest_kept() if build == BUILD else contextlib.nullcontext():
        run(CMAKE, "--install", build, "--prefix", parent / "first", *options, DESTDIR="")
    (parent / "elsewhere").mkdir()
    return (parent / "first").rename(parent / "elsewhere/moved here")


def files_in(folder: Path) -> set[str]:
    return {str(file.relative_to(folder)) for file in folder.rglob("*") if not file.is_dir()}


def expected_files() -> set[str]:
    """All that an install of the build holds."""
    names = ("BIN", "LIB", "LIBEXEC", "INCLUDE", "DATAROOT")
    programs, libraries, helpers, headers, data = (SETTINGS[f"CMAKE_INSTALL_{name}DIR"] for name in names)
    endings = ("so", f"so.{VERSION.rpartition('.')[0]}", f"so.{VERSION}") if IS_SHARED else ("a",)
    package = ["Config", "ConfigVersion", "Targets", f"Targets-{SETTINGS['CMAKE_BUILD_TYPE'].lower()}"]
    return {
        f"{programs}/cukload",
        f"{helpers}/cukload/cukload-worker",
        f"{helpers}/cukload/cukload-attach.so",
        *(f"{headers}/cukload/{name}" for name in files_in(CHECKOUT / "src/cukload")),
        *(f"{libraries}/libcukload.{ending}" for ending in endings),
        *(f"{libraries}/cmake/cukload/cukload{name}.cmake" for name in package),
        *(f"{libraries}/cmake/cukload/{file.name}" for file in CHECKOUT.glob("tools/cmake/CukloadEmbed*.cmake")),
        f"{libraries}/pkgconfig/cukload.pc",
        f"{data}/bash-completion/completions/cukload",
        f"{data}/zsh/site-functions/_cukload",
        f"{data}/fish/vendor_completions.d/cukload.fish",
        f"{data}/doc/cukload/README.md",
        *(f"{data}/doc/cukload/docs/{name}" for name in files_in(CHECKOUT / "docs")),
    }
