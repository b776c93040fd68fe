"""`startup` and `capture`, on real programs."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cukload

PROGRAMS = Path(__file__).parent / "programs"


def python_program(name):
    return [sys.executable, PROGRAMS / "frameworks.py", name]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if int(cukload._core.architectures()[0].removeprefix("sm_")) < 90:
        pytest.skip("the programs use clusters and tensor maps")
    folder = tmp_path_factory.mktemp("programs")
    flags = ["-std=c++20", "-arch=native", "-lcuda", "-lnvrtc"]
    builds = [subprocess.Popen(["nvcc", each, "-o", folder / each.stem, *flags]) for each in PROGRAMS.glob("*.cu")]
    assert [each.wait() for each in builds] == [0, 0]
    return folder


def test_planted_costs_are_found(command, built):
    process = command.start("startup", "--ready", "ready", "--json", "--", built / "planted", CUDA_CACHE_DISABLE="1")
    printed, planted = process.communicate()
    assert process.returncode == 0, planted
    report = json.loads(printed)
    [account] = report["processes"]
    assert sum(cost["ms"] for cost in account["costs"]) == pytest.approx(report["wall_ms"], abs=0.01)
    for phase, ms in (line.split() for line in planted.splitlines()[:-1]):
        found = max(cost["ms"] for cost in account["costs"] if cost["phase"] == phase)
        print(f"{phase}: planted {float(ms):.2f} ms, found {found:.2f} ms")
        # Both clocks time the same call. Only the loader's time is extra.
        allowed = max(0.1 * float(ms), 1)
        assert found >= float(ms) - allowed
        assert phase == "before_cuda" or found <= float(ms) + allowed
    kernels = [(each["name"], each["launches"], each["late"]) for each in account["kernels"]]
    assert kernels == [("deep", 1, False), ("missed", 5, True)]
    assert "missed" in command.run(
        "startup", "--ready", "ready", "--fail-on", "late-launch", "--", built / "planted", status=1
    )


def test_tritons_compiler_is_counted(command):
    report = command.json("startup", "--", *python_program("with_triton"), TRITON_CACHE_DIR=str(command.folder))
    [account] = report["processes"]
    assert any(cost["phase"] == "compile" and "ptxas" in cost["note"] for cost in account["costs"])
    assert [each["name"] for each in account["kernels"]] == ["add", "square"]


def test_a_program_can_profile_itself(command):
    [account] = command.json("startup", "--", *python_program("profiled"))["processes"]
    assert any("sin_kernel" in each["name"] and "libtorch_cuda" in each["module"] for each in account["kernels"])


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("with_pinned", "pinned memory"),
        ("with_texture", "textures"),
        ("with_graph", "graph"),
        ("with_own_global", "global total"),
    ],
)
def test_what_cant_be_replayed_is_refused(command, built, kernel, cause):
    assert cause in command.run("capture", "-k", kernel, "-o", "saved", "--", built / "plain", status=1)
    assert not (command.folder / "saved").exists()


def test_kernels_of_every_origin_replay(command, built):
    programs = [[built / "plain"], *map(python_program, ["pytorch", "cublas", "cudnn", "with_triton", "with_cupy"])]

    def kernels_of(program):
        kernels = command.json("capture", "--", *program)["kernels"]
        assert kernels, program
        return [(program, each) for each in kernels if not each["name"].startswith("with_")]

    def failure_of(numbered):
        folder, (program, kernel) = f"saved{numbered[0]}", numbered[1]
        try:
            command.run("capture", "-k", kernel["symbol"], "-o", folder, "--", *program)
            assert "agrees" in command.run("run", folder)
        except AssertionError as error:
            return f"{kernel['name']}: {error}"
        print("replayed", Path(kernel["module"]).name, kernel["name"][:80])
        return None

    with ThreadPoolExecutor(12) as pool:
        launches = [each for found in pool.map(kernels_of, programs) for each in found]
        failures = [each for each in pool.map(failure_of, enumerate(launches)) if each]
    print(f"{len(launches) - len(failures)} of {len(launches)} replayed", *failures, sep="\n")
    assert len(launches) >= 30
    assert len(failures) <= 2
    assert all("can't capture" in each for each in failures)


def test_a_capture_stands_for_a_file(command, built):
    command.run("capture", "-k", "by_globals", "--skip", "2", "-o", "globals", "--", built / "plain")
    assert "agrees" in command.run("run", "globals")
    command.run("capture", "-k", "by_table", "-o", "saved", "--", built / "plain")
    assert command.json("bench", "saved", "--max-seconds", "0.1")["kernel_us"]
    assert "by_table" in command.run("inspect", "saved", "--sass")
    command.run("run", "saved", "--sanitize", "memcheck")
    command.write("own.cu", "__global__ void own(int** rows) { rows[blockIdx.x][threadIdx.x] += STEP; }")
    command.run("run", "saved", "--with", "own.cu:own", "-D", "STEP=1")
    command.run("run", "saved", "--with", "own.cu:own", "-D", "STEP=2", status=1)
    assert "winner: STEP=1" in command.run("tune", "saved", "--with", "own.cu:own", "--vary", "STEP=1,2,3")
