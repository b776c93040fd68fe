"""`--watch`, as editors save."""

import os

import pytest

KERNEL = '#include "bound.h"\n__global__ void __launch_bounds__(BOUND) k(float* y, int n) { y[0] = n; }\n'


@pytest.fixture(autouse=True)
def sources(command):
    command.write("k.cu", KERNEL)
    command.write("bound.h", "#define BOUND 100")


def in_place(file, text):
    before = file.stat()
    file.write_text(text)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def by_renaming(file, text):
    file.with_suffix(".new").write_text(text)
    file.with_suffix(".new").replace(file)


def with_a_backup(file, text):
    file.replace(file.with_suffix(".old"))
    file.write_text(text)


def through_a_new_link(file, text):
    file.with_suffix(".real").write_text(text)
    file.with_suffix(".link").symlink_to(file.with_suffix(".real"))
    file.with_suffix(".link").replace(file)


def round_where(rounds, holds):
    """A slow save may be seen twice."""
    return next(each for each in rounds if holds(each))


@pytest.mark.parametrize("verb", ["run", "bench", "inspect"])
def test_each_way_of_saving_starts_a_round(command, verb):
    words = {"run": ["n=4"], "bench": ["n=4", "--timer", "events", "--max-seconds", "0.01"], "inspect": []}[verb]
    rounds = command.watch(verb, "k.cu", *words)
    assert next(rounds)["watch"]["round"] == 1
    for bound, save in enumerate([in_place, by_renaming, with_a_backup, through_a_new_link, in_place], 101):
        save(command.folder / "bound.h", f"#define BOUND {bound}")
        result = round_where(rounds, lambda each: "error" not in each)
        assert (result.get("kernel") or result["kernels"][0])["max_threads"] == bound
        assert result["watch"]["saved"] == ["bound.h"]


def test_it_outlasts_errors_keeps_the_context_and_says_what_changed(command):
    calls = command.folder / "calls"
    rounds = command.watch("run", "k.cu", "y=ones:4", "--expect", "y=1", CUKLOAD_STAND_IN_CALLS=str(calls))
    assert next(rounds)["watch"]["verdict"] == "passed"
    by_renaming(command.folder / "k.cu", '#include "new.h"\n' + KERNEL.replace("= n", "= busy(y, n)"))
    assert next(rounds)["watch"]["changes"] == [{"name": "verdict", "before": "passed", "now": "compile failed"}]
    by_renaming(command.folder / "new.h", "__device__ float busy(float* y, int n) { return sinf(y[n]) / y[2 * n]; }")
    result = round_where(rounds, lambda each: "error" not in each)
    assert {"verdict", "registers"} <= {each["name"] for each in result["watch"]["changes"]}
    assert calls.read_text().count("cuDevicePrimaryCtxRetain") == 1


@pytest.mark.parametrize("more", [["n=4"], ["--vary", "n=1,2"]])
def test_it_outlasts_a_fault(command, more):
    launches = command.folder / "launches"
    settings = {"CUKLOAD_STAND_IN_FAULT": "700", "CUKLOAD_STAND_IN_LAUNCHES": str(launches)}
    rounds = command.watch("run", "k.cu", *more, **settings)
    assert next(rounds)["watch"]["verdict"] == "faulted"
    by_renaming(command.folder / "bound.h", "#define BOUND 64")
    assert next(rounds)["watch"]["round"] == 2
    assert len(launches.read_text().splitlines()) == 2 * len(more)


def test_a_python_reference_is_called_again_only_if_it_changed(command):
    command.write("helper.py", "GAIN = 1")
    command.write("ref.py", "import helper\ndef f(y):\n    open('calls', 'a').write('x')\n    return y * helper.GAIN")
    rounds = command.watch("run", "k.cu", "y=ones:4", "--against", "ref.py:f")
    assert next(rounds)["watch"]["verdict"] == "passed"
    by_renaming(command.folder / "bound.h", "#define BOUND 64")
    assert next(rounds)["watch"]["verdict"] == "passed"
    by_renaming(command.folder / "helper.py", "GAIN = 2")
    assert next(rounds)["watch"]["verdict"] == "wrong"
    assert (command.folder / "calls").read_text() == "xx"


def test_whatever_a_python_reference_reads_is_watched(command):
    command.write("gain.txt", "1")
    command.write("common/helper.py", "def broken(")
    command.write(
        "ref.py",
        """import sys
sys.path.insert(0, "common")
import helper, absent
def f(y): return y * helper.GAIN * int(open("gain.txt").read())""",
    )
    rounds = command.watch("run", "k.cu", "y=ones:4", "--against", "ref.py:f")
    assert next(rounds)["watch"]["verdict"] == "failed"
    for name, text, verdict in [
        ("common/helper.py", "GAIN = 1", "failed"),
        ("absent.py", "pass", "passed"),
        ("gain.txt", "2", "wrong"),
        ("common/helper.py", "GAIN = 0.5", "passed"),
    ]:
        by_renaming(command.folder / name, text)
        assert next(rounds)["watch"]["verdict"] == verdict
