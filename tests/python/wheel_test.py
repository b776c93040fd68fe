"""Builds the wheel, and uses it in a fresh environment."""

import os
import subprocess
import sys
import venv

USE = """import ctypes, cukload
kernel = cukload.load(text="__global__ void k(float* x) {}", timeout_seconds=100).kernel("k")
kernel[1, 1](None)
print(cukload.__file__, kernel.info.signature)
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libnvrtc.so" in line or "libfmt" in line})"""


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_needs_nothing_but_nvidias_wheels(project, build, tmp_path):
    cache = (build / "CMakeCache.txt").read_text().splitlines()
    toolkit = next(line.partition("=")[2] for line in cache if line.startswith("CUKLOAD_CUDA_ROOT:"))
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    # Without optimisation, the build takes half as long.
    settings = ["cmake.build-type=None", f"cmake.define.CUKLOAD_CUDA_ROOT={toolkit}"]
    building = ["--no-build-isolation", "--no-deps", "--no-index", *(f"--config-settings={each}" for each in settings)]
    run(*pip, "wheel", *building, "--wheel-dir", tmp_path, project)

    home = tmp_path / "a fresh environment"
    venv.create(home)
    clean = {"PATH": str(home / "bin"), "HOME": str(tmp_path), "LD_LIBRARY_PATH": str(build / "tests/stand_in")}
    installing = ["--python", home / "bin/python", "install", "--no-index", *tmp_path.glob("cukload-*.whl")]
    run(*pip, *installing, env=os.environ | {"PYTHONPATH": ""})
    (package,) = home.glob("lib/python*/site-packages/cukload")
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
    # This is where pip puts NVIDIA's wheels for CUDA 13.
    (package.parent / "nvidia").mkdir()
    (package.parent / "nvidia/cu13").symlink_to(toolkit)

    printed = run(home / "bin/python", "-c", USE, env=clean, cwd=tmp_path)
    assert f"{package}/__init__.py k(float* x)" in printed
    assert "the Python package" in run(home / "bin/cukload", "doctor", env=clean)
    assert "vadd(const float* a" in run(home / "bin/cukload", "inspect", project / "kernels/vadd.cu", env=clean)

    listed = run(home / "bin/cukload", "capture", "--json", "--", home / "bin/cukload", "--version", env=clean)
    assert "No process was seen to use CUDA" in listed

    for binary in [*package.glob("_core*.so"), *package.glob("bin/cukload*")]:
        needed = [line.split() for line in run("ldd", binary).splitlines() if "=>" in line]
        outside = {words[0].partition(".")[0] for words in needed if str(package) not in " ".join(words)}
        assert outside <= {"libc", "libm", "libgcc_s", "libstdc++"}, binary
