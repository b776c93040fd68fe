"""`capture` and its replay. Each of the stand-in's kernels inverts four bytes of its first buffer."""

import stat
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = ["--", sys.executable, Path(__file__).with_name("driver_program.py")]
THREE = [*PROGRAM, "launch('first', n=1)", "launch('second')", "launch('first', n=2)"]


@pytest.fixture(autouse=True)
def scribbles(command):
    command.environment |= {"CUKLOAD_STAND_IN_SCRIBBLE": "0:0:4"}


@pytest.fixture
def saved(command):
    command.run("capture", "-k", "first", "--skip", "1", "-o", "saved", *THREE)
    return command.folder / "saved/launch.capture"


def test_without_a_name_it_lists_the_kernels(command):
    kernels = command.json("capture", *THREE)["kernels"]
    assert [(each["name"], each["launches"]) for each in kernels] == [("first", 2), ("second", 1)]


def test_a_replay_is_checked_against_the_captured_result(command, saved):
    assert [stat.S_IMODE(each.stat().st_mode) for each in (saved.parent, saved)] == [0o700, 0o600]
    report = command.json("run", "saved")
    assert (report["grid"], report["block"], report["arguments"][1]["value"]) == ([2, 1, 1], [32, 1, 1], "2")
    assert report["against"][0]["agrees"]
    assert "differs" in command.run("run", "saved", status=1, CUKLOAD_STAND_IN_SCRIBBLE="0:4:4")
    command.run("bench", "saved", "--timer", "events", "--max-seconds", "0.01")
    assert "first" in command.run("inspect", "saved")


def test_memory_that_only_a_pointer_in_memory_reaches_is_saved(command):
    table = "launch('first', allocate(bytes(8) + allocate(bytes(1000)).to_bytes(8, 'little')))"
    capture = command.json("capture", "-k", "first", "-o", "saved", *PROGRAM, table)["capture"]
    assert capture["memory_bytes"] == 16 + 1000 + 4


def test_a_kernel_of_ones_own_gets_the_captured_arguments(command, saved):
    command.write("own.cu", "__global__ void own(int* x, int n) {}\n__global__ void other(int* x) {}")
    assert command.json("run", "saved", "--with", "own.cu:own")["against"][0]["agrees"]
    assert "give x=VALUE" in command.run("run", "saved", "--with", "own.cu:other", status=2)
    command.run("run", "saved", "--with", "own.cu:other", "x=@arg0")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-k", "third", "-o", "new"], "no kernel 'third' was launched"),
        (["-k", "first", "--skip", "2", "-o", "new"], "only 2 times"),
        (["-k", "first", "-o", "."], "neither an empty folder"),
    ],
)
def test_a_mistake_leaves_nothing(command, words, message):
    command.write("notes.txt", "")
    assert message in command.run("capture", *words, *THREE, status=2)
    assert [each.name for each in command.folder.iterdir()] == ["notes.txt"]


def test_a_program_that_fails_first_is_the_cause(command):
    words = ["-k", "first", "-o", "new", *PROGRAM, "sys.exit(7)"]
    assert "exited with status 7" in command.run("capture", *words, status=1)


def test_what_a_killed_capture_left_is_replaced(command):
    command.write("saved/.cukload-0123456789abcdef.tmp", "a part")
    command.run("capture", "-k", "first", "-o", "saved", *THREE)
    assert [each.name for each in (command.folder / "saved").iterdir()] == ["launch.capture"]


def test_a_global_that_is_changed_through_a_pointer_is_refused(command):
    find = "at = c_uint64(); cuda.cuModuleGetGlobal_v2(byref(at), byref(c_size_t()), module, b'counter')"
    words = ["-k", "first", "-o", "new", *PROGRAM, find, "launch('first', at.value)"]
    assert "changes the global counter" in command.run("capture", *words, status=1)
    assert not (command.folder / "new").exists()


def test_a_captured_integer_isnt_read_as_a_float(command, saved):
    command.write("own.cu", "__global__ void own(int* x, float n) {}")
    assert "give n=VALUE" in command.run("run", "saved", "--with", "own.cu:own", status=2)
    command.run("run", "saved", "--with", "own.cu:own", "n=2")


def test_a_kernel_without_textures_is_captured_in_a_program_that_has_them(command):
    # The capture runs nvdisasm to tell, while the command reaps the orphans that the program keeps leaving.
    command.write("k.cu", 'extern "C" __global__ void first(int* x, int n) { *x = n; }')
    subprocess.check_call(["nvcc", "-cubin", "-arch=sm_90", "k.cu"], cwd=command.folder)
    steps = [
        "assert cuda.cuModuleLoadData(byref(module), open('k.cubin', 'rb').read()) == 0",
        "resource = (c_uint64 * 18)(2, allocate(bytes(64)), 0x100000020, 64)",
        "assert cuda.cuTexObjectCreate(byref(c_uint64()), resource, bytes(128), None) == 0",
        "orphans = subprocess.Popen(['sh', '-c', 'while kill -0 $PPID; do (true &); done'])",
        "launch('first')",
        "orphans.kill()",
    ]
    for _ in range(10):
        command.run("capture", "-k", "first", "-o", "saved", *PROGRAM, *steps)
    assert "agrees" in command.run("run", "saved")


def test_a_damaged_capture_is_refused(command, saved):
    whole = saved.read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]):
        saved.write_bytes(damaged)
        assert "damaged" in command.run("run", "saved", status=1)
    saved.write_bytes(whole.replace(b"capture 1", b"capture 9", 1))
    assert "9" in command.run("run", "saved", status=1)


@pytest.mark.parametrize("scribble", ["0:60:0", "0:60:1"])
def test_an_integer_among_floats_is_compared_exactly(command, scribble):
    words = ["import struct", "launch('first', allocate(struct.pack('15fi', *[1] * 15, 0)))"]
    command.run("capture", "-k", "first", "-o", "saved", *PROGRAM, *words, CUKLOAD_STAND_IN_SCRIBBLE="0:60:2")
    command.write("own.cu", "__global__ void own(float* x, int n) {}")
    command.run("run", "saved", "--with", "own.cu:own", CUKLOAD_STAND_IN_SCRIBBLE="0:60:2")
    command.run("run", "saved", "--with", "own.cu:own", status=1, CUKLOAD_STAND_IN_SCRIBBLE=scribble)


def test_a_change_within_the_tolerance_must_still_be_made(command):
    words = ["import struct", "launch('first', allocate(struct.pack('16f', *[1] * 16)))"]
    command.run("capture", "-k", "first", "-o", "saved", *PROGRAM, *words, CUKLOAD_STAND_IN_SCRIBBLE="0:0:1")
    command.write("own.cu", "__global__ void own(float* x, int n) {}")
    command.run("run", "saved", "--with", "own.cu:own", status=1, CUKLOAD_STAND_IN_SCRIBBLE="0:0:0")
