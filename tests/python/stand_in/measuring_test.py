"""Timing and tuning. The stand-in runs no kernel, so its times mean nothing."""

import subprocess
import sys

import pytest
from arrays import DlpackArray

import cukload

TILED = """#if TILE == 64
#error too large
#endif
__global__ void __launch_bounds__(TILE) fill(float* out, int n) {}
"""


def test_each_callable_gets_its_samples(vadd, record):
    x = DlpackArray()
    timings = cukload.measure([lambda: vadd[1, 1](x, x, x, 1), lambda: vadd[1, 1](x, x, x, 2)], max_samples=5)
    assert [len(timing.samples_us) for timing in timings] == [5, 5]
    assert " us (the median of 5" in repr(timings[0])
    assert [launch.numbers()[3] for launch in record.launches() if "vadd" in launch.symbol].count(2) == 6


def test_a_callables_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        cukload.measure(lambda: 1 / 0)


def test_a_varied_name_that_nothing_uses_gets_a_warning():
    def launch(kernel, variant):
        kernel[variant["GRID"], 1](None, 8)

    vary = {"TILE": [8], "GRID": [1, 2], "TIL": [1]}
    with pytest.warns(UserWarning) as caught:
        cukload.tune(text=TILED, kernel="fill", vary=vary, launch=launch, restore=lambda: None, check=lambda: True)
    assert [str(each.message).split()[0] for each in caught] == ["TIL"]


def test_a_source_that_overrides_a_varied_macro_cant_win():
    steps = {"launch": lambda kernel, variant: kernel[1, 1](None, variant.copy()["TILE"]), "check": lambda: True}
    for compiler in ("nvrtc", "nvcc"):
        source = {"text": "#define TILE 16\n" + TILED, "kernel": "fill", "compiler": compiler}
        tuning = cukload.tune(**source, vary={"TILE": [8, 16]}, restore=lambda: None, **steps)
        assert (tuning.variant, tuning.results[1].status) == ({"TILE": 16}, "compile_failed")
        assert "#ifndef TILE" in tuning.results[1].reason and "redefin" in tuning.results[1].reason
    with pytest.raises(cukload.ArgumentError, match="list of values"):
        cukload.tune(text=TILED, kernel="fill", vary={"TILE": "16"}, restore=lambda: None, **steps)


def test_the_command_finds_the_winner(tmp_path):
    path = tmp_path / "fill.cu"
    path.write_text(TILED)
    out, tried = DlpackArray(), []

    def launch(kernel, variant):
        tried.append(variant["TILE"])
        kernel[1, min(variant["TILE"], 256) if variant["TILE"] < 256 else 2048](out, 8)

    def check():
        assert tried[-1] != 128, "off by one"
        return tried[-1] != 16

    vary = {"TILE": [8, 16, 32, 64, 128, 256]}
    steps = {"launch": launch, "restore": lambda: None, "check": check, "where": lambda variant: variant["TILE"] > 8}
    tuning = cukload.tune(path, kernel="fill", vary=vary, size={"n": 8}, **steps)
    statuses = {16: "wrong", 32: "ok", 64: "compile_failed", 128: "wrong", 256: "cannot_launch"}
    assert {result.variant["TILE"]: result.status for result in tuning.results} == statuses
    assert (tuning.variant, tuning.kernel.info.max_threads) == ({"TILE": 32}, 32)
    assert "TILE=128  wrong: off by one" in repr(tuning)

    kernel, variant = cukload.load_tuned(path, kernel="fill", size={"n": 8})
    assert (variant, kernel.info.max_threads) == ({"TILE": 32}, 32)
    with pytest.raises(cukload.NotFoundError, match="n=8"):
        cukload.load_tuned(path, kernel="fill", size={"n": 9})

    words = ["run", path, "-k", "fill", "n=8", "--tuned", "--block", "TILE", "--dry-run"]
    done = subprocess.run([sys.executable, "-m", "cukload", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "32 threads" in done.stdout
