"""References in Python. The stand-in runs no kernel, so a buffer keeps what it starts with."""

import pytest

SOURCE = """#include <cuda_bf16.h>
#include <cuda_fp8.h>
__constant__ float weights[2];
__global__ void k(const __nv_bfloat16* x, const __nv_fp8_e4m3* small, float* y, const int* none, int n, float eps) {}
"""
RUN = ["run", "k.cu", "x=randn:2x3", "small=rand:6", "y=ones:2x3", "none=null", "n=6", "eps=0.1"]


@pytest.fixture(autouse=True)
def source(command):
    command.write("k.cu", SOURCE)


def test_a_function_gets_what_it_names_exactly(command):
    command.write("lib/helper.py", "ONE = 1")
    command.write("json.py", "raise SystemExit('the current folder is not searched')")
    command.write(
        "lib/ref.py",
        """import numpy, helper
def f(eps, /, x, small, *, none, n, weights, TILE, KIND, spare=7):
    print("this is no part of the JSON")
    assert x.dtype == small.dtype == numpy.float32 and x.shape == (2, 3)
    assert not (x.view(numpy.uint32) & 0xFFFF).any() and x.all()
    assert (none, n, eps, TILE, KIND, spare) == (None, 6, float(numpy.float32(0.1)), 16, "float", 7)
    assert weights.tolist() == [2, 3]
    return numpy.full((2, 3), helper.ONE, ">f8")
""",
    )
    words = ["--set", "weights=2,3", "-DTILE=4*4", "-DKIND=float", "--against", "lib/ref.py:f"]
    (reference,) = command.json(*RUN, *words)["against"]
    assert reference["agrees"] and reference["checks"][0]["name"] == "y"
    assert not (command.folder / "lib/__pycache__").exists()


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("return {'y': y + 1}", 1, "y differs from ref.py:f in 6 of 6"),
        ("return y.T", 1, "y has the shape 2x3, but ref.py:f returned 3x2"),
        ("return 1.0", 1, "y has 6 numbers, but ref.py:f returned 1"),
        ("return {'z': y}", 2, "returned 'z', which is no buffer"),
        ("return y, y", 1, "returned a tuple"),
        ("y += 1", 1, "returned nothing"),
        ("return 'text'", 1, "which no buffer can have"),
        ("return 1 / 0", 1, 'File "ref.py", line 2, in f\n    return 1 / 0'),
        ("raise SystemExit(0)", 1, "SystemExit"),
        ("__import__('os').abort()", 1, "SIGABRT"),
    ],
)
def test_a_wrong_result_is_never_a_pass(command, body, status, message):
    command.write("ref.py", f"def f(y):\n    {body}\n")
    printed = command.run(*RUN, "--against", "ref.py:f", status=status)
    assert message in printed and "<cukload>" not in printed


def test_a_mistake_in_naming_it_is_explained(command):
    command.write("ref.py", "def f(why): pass")
    assert "takes why, but k has no such input; it has x, small" in command.run(*RUN, "--against", "ref.py:f", status=2)
    assert "no function g; it has f" in command.run(*RUN, "--against", "ref.py:g", status=2)
    assert "FILE.py:FUNCTION" in command.run(*RUN, "--against", "ref.py", status=2)
    assert "No such file" in command.run(*RUN, "--against", "gone.py:f", status=1)
    assert "no python3" in command.run(*RUN, "--against", "ref.py:f", status=3, PATH="/nowhere")


def test_one_array_is_not_guessed_to_be_one_of_two_outputs(command):
    command.write("two.cu", "__global__ void k(const float* x, float* mean, float* out, int n) {}")
    command.write("ref.py", "def f(x): return x")
    assert "has the outputs mean, out" in command.run("run", "two.cu", "n=4", "--against", "ref.py:f", status=1)


@pytest.mark.parametrize("words", ["--against ref.py:f", "--then ref.py:f", "--link ref.py", "--torch"])
def test_a_comment_cannot_start_python(command, words):
    command.write("bin/python3", "#!/bin/sh\n: > started")
    (command.folder / "bin/python3").chmod(0o755)
    command.write("ref.py", "def f(): pass")
    command.write("c.cu", f"// cukload: {words}\n__global__ void k() {{}}")
    process = command.start("run", "c.cu", PATH=f"{command.folder}/bin:{command.environment['PATH']}")
    assert process.wait() in (1, 2) and not (command.folder / "started").exists()


def test_tune_calls_it_once_though_variants_fault(command):
    command.write("ref.py", "def f(y):\n    open('calls', 'a').write('x')\n    return y")
    words = ["tune", *RUN[1:], "--vary", "A=1,2,3", "--against", "ref.py:f"]
    variants = command.json(*words, status=1, CUKLOAD_STAND_IN_FAULT="700")["variants"]
    assert [each["status"] for each in variants] == ["faulted"] * 3
    assert (command.folder / "calls").read_text() == "x"
    assert command.json(*words, "--fresh")["winner"]
    command.write("ref.py", "def f(y): return y + 1")
    assert command.json(*words, status=1)["winner"] is None


def test_bench_checks_a_numpy_function_but_gives_it_no_time(command):
    command.write("ref.py", "def f(y): return y")
    result = command.json("bench", *RUN[1:], "--against", "ref.py:f", "--timer", "events", "--max-seconds", "0.01")
    assert result["against"][0]["agrees"] and result["timed_against"][0]["ratio"] is None


def test_a_function_must_give_one_of_the_kernels_outputs(command):
    command.write("ref.py", "def f(in_): return {'in': in_}")
    command.write("copy.cu", "__global__ void copy(const int* in, int* out, int n) {}")
    words = ["run", "copy.cu", "in=ones:4", "out=zeros:4", "--against", "ref.py:f"]
    assert "nothing was compared" in command.run(*words, status=1, CUKLOAD_STAND_IN_SCRIBBLE="1:0:4")


@pytest.mark.parametrize("words", [[], ["--against", "size.py:f"]])
def test_a_varied_name_must_have_an_effect(command, words):
    command.write("size.py", "def f(y): return y\ndef g(y, size): return y")
    command.write("fill.cu", "// Sets size elements.\n#define KERNEL __global__ void\nKERNEL fill(int* y, int n) {}")
    run = ["run", "fill.cu", "y=ones:40"]
    assert "no parameter 'size'" in command.run(*run, "--vary", "size=1,33", *words, status=2)
    command.run(*run, "--vary", "size=1,33", "--against", "size.py:g")
    variants = command.json(*run, "--vary", "n=1,33", *words)["variants"]
    assert [each["arguments"][1]["value"] for each in variants] == ["1", "33"]
