"""`startup`, on programs that use the stand-in driver."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROGRAM = ["--", sys.executable, Path(__file__).with_name("driver_program.py")]
SERVER = [*PROGRAM, "launch('first')", "print('Serving')", "time.sleep(0.3)", "launch('first')", "launch('second')"]


def test_the_parts_are_named_and_sum_to_the_wall_time(command):
    command.write("k.cu", "__global__ void k() {}")
    compiles = "subprocess.check_call(['nvcc', '-ptx', 'k.cu'])"
    report = command.json("startup", *PROGRAM, compiles, "time.sleep(0.2)", *["launch('first')"] * 3)
    [process] = report["processes"]
    assert sum(cost["ms"] for cost in process["costs"]) == pytest.approx(report["wall_ms"], abs=0.01)
    notes = {cost["phase"]: cost.get("note") for cost in process["costs"]}
    assert {"before_cuda", "driver_init", "context", "first_launch"} <= notes.keys()
    assert notes["compile"] == "nvcc"
    assert sum(cost["ms"] for cost in process["costs"] if cost.get("note") == "before first") >= 200
    assert [(each["name"], each["launches"]) for each in process["kernels"]] == [("first", 3)]
    assert all(each["advice"] for each in report["largest"])


def test_each_process_has_an_account(command):
    child = "subprocess.check_call([sys.executable, sys.argv[0], 'launch(\"second\")'])"
    processes = command.json("startup", *PROGRAM, child, "launch('first')")["processes"]
    assert [[kernel["name"] for kernel in each["kernels"]] for each in processes] == [["first"], ["second"]]


def test_what_follows_ready_is_late(command):
    report = command.json("startup", "--ready", "Serving", *SERVER)
    assert {each["name"]: each["late"] for each in report["processes"][0]["kernels"]} == {
        "first": False,
        "second": True,
    }
    assert "second" in command.run("startup", "--ready", "Serving", "--fail-on", "late-launch", *SERVER, status=1)
    command.run("startup", "--ready", "Serving", "--fail-on", "late-compile", *SERVER)
    assert "never printed" in command.run("startup", "--ready", "Up", "--fail-on", "late-load", *SERVER, status=1)
    assert "nothing was checked" in command.run(
        "startup", "--ready", "Up", "--fail-on", "late-load", "--", "echo", "Up", status=1
    )


def test_input_output_and_status_pass_through(command):
    words = [command.program, "startup", *PROGRAM, "print(input().upper())", "sys.exit(7)"]
    ended = subprocess.run(words, input="text", capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (7, "TEXT\n")
    assert "exited with status 7" in ended.stderr


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSEGV])
def test_a_crash_has_its_report(command, ending):
    words = [*PROGRAM, "launch('first')", "launch('first')", f"os.kill(os.getpid(), {int(ending)})"]
    report = command.json("startup", *words, status=-ending)
    assert (report["signal"], report["processes"][0]["kernels"][0]["launches"]) == (ending, 2)


def test_a_signal_reaches_the_program(command):
    handler = "signal.signal(signal.SIGTERM, lambda *_: os._exit(9))"
    process = command.start("startup", *PROGRAM, handler, "print('up', flush=True)", "time.sleep(60)")
    assert process.stdout.readline() == "up\n"
    process.terminate()
    assert "exited with status 9" in process.communicate()[1]


def test_a_saved_report_is_a_baseline_and_a_trace(command):
    command.run("startup", "--save-result", "old.json", "--trace", "trace.json", *PROGRAM, "launch('first')")
    saved = json.loads((command.folder / "old.json").read_text())
    assert command.json("startup", "--baseline", "old.json", *PROGRAM)["baseline"] == saved["totals"]
    events = json.loads((command.folder / "trace.json").read_text())["traceEvents"]
    assert "the first launch of first" in [each["name"] for each in events]
    assert "not a saved report" in command.run("startup", "--baseline", "trace.json", *PROGRAM, status=2)


def test_a_gate_fails_if_a_process_outlives_the_program(command):
    words = [*PROGRAM, "print('Up')", "if os.fork(): os._exit(0)", "os.closerange(0, 3)", "time.sleep(3)"]
    assert "left a process running" in command.run(
        "startup", "--ready", "Up", "--fail-on", "late-load", *words, status=1
    )


@pytest.mark.parametrize(("word", "status"), [("--version", 0), ("5", 1)])
def test_a_compiler_that_is_killed_is_late_unless_it_only_gave_its_version(command, word, status):
    shutil.copy(shutil.which("sleep"), command.folder / "ptxas")
    child = [f"child = subprocess.Popen(['./ptxas', '{word}'])", "time.sleep(1)", "child.kill()", "child.wait()"]
    words = ["--ready", "Up", "--fail-on", "late-compile", *PROGRAM, "print('Up')", "time.sleep(0.5)", *child]
    command.run("startup", *words, "launch('first')", status=status)


GATE = ["startup", "--ready", "Up", "--fail-on", "late-launch"]


def test_a_gate_fails_if_a_call_couldnt_be_recorded(command):
    no_files = ["import resource", "resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))"]
    words = [*PROGRAM, "print('Up')", *no_files, "launch('second')"]
    assert "ran out of file descriptors" in command.run(*GATE, *words, status=1)
    assert "weren't seen" in command.run("capture", "-k", "second", "-o", "saved", *words, status=1)


@pytest.mark.parametrize(
    ("flags", "cause"), [(["-I"], "-u too"), (["-W", "ignore", "-BE"], "-u too"), (["-Iu"], "late-launch 1 time")]
)
def test_a_gate_fails_if_python_may_hold_the_text_back(command, flags, cause):
    words = [*PROGRAM[:2], *flags, PROGRAM[2], "print('Up')", "launch('second')"]
    assert cause in command.run(*GATE, *words, status=1)


def test_a_gate_fails_if_the_program_buffers_the_text(command):
    buffered = ["sys.stdout = open(1, 'w', closefd=False)", "print('Up')", "launch('second')"]
    assert "no kernel was launched after" in command.run(*GATE, *PROGRAM, *buffered, status=1)


def test_one_launch_just_after_the_text_is_enough_to_pass(command):
    for _ in range(10):
        command.run(*GATE, *PROGRAM, "launch('first')", "print('Up')", "launch('first')", "os._exit(0)")


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ('"$@" | cat', 1),
        ('"$@" >log & until grep Up log; do sleep 0.05; done; wait', 1),
        ('"$@" 2>/dev/null', 0),
        ('"$@" 2>log', 0),
    ],
)
def test_a_gate_fails_if_another_process_relays_the_text(command, script, status):
    steps = ["launch('first')", "print('Up')", "time.sleep(0.3)", "launch('first')"]
    printed = command.run(*GATE, "--", "sh", "-c", script, "sh", *PROGRAM[1:], *steps, status=status)
    assert ("print straight to cukload" in printed) == (status == 1)


def test_a_server_that_prints_elsewhere_waits_for_its_harnesss_text(command):
    # cukload can't read on while nobody takes its output, so the text lies in the pipe when the kernel is asked for.
    server = [*map(str, PROGRAM[1:]), "input()", "launch('second')", "time.sleep(2)", "launch('second')"]
    harness = f"""import subprocess, time
server = subprocess.Popen({server}, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
time.sleep(0.5)
print('x' * 100000)
time.sleep(0.2)
print('Up')
server.communicate(b'go')"""
    process = command.start(*GATE, "--", sys.executable, "-c", harness)
    time.sleep(2)
    assert "late-launch 1 time" in process.communicate()[1]


@pytest.mark.parametrize(
    "statement",
    [
        'std::ios::sync_with_stdio(false); std::cout << "Up\\n"',
        'std::ios::sync_with_stdio(false); std::clog << "Up\\n"',
        'std::printf("Up")',
        'static char room[999]; std::setvbuf(stdout, room, _IOFBF, sizeof room); std::puts("Up")',
    ],
)
def test_no_standard_stream_holds_the_text_back(command, build, statement):
    source = f'#include <iostream>\nextern "C" int cuInit(unsigned); int main() {{ {statement}; return cuInit(0); }}'
    command.write("held.cpp", source)
    subprocess.check_call(["c++", "held.cpp", build / "tests/stand_in/libcuda.so.1"], cwd=command.folder)
    late = command.json("startup", "--ready", "Up", "--", "./a.out")["late"]
    assert [each["phase"] for each in late] == ["driver_init"]


def test_text_without_a_newline_hides_no_late_compiler(command, build):
    shutil.copy(shutil.which("sleep"), command.folder / "ptxas")
    body = 'cuInit(0); printf("Up"); return system("./ptxas 0");'
    command.write("held.c", f"#include <stdio.h>\n#include <stdlib.h>\nint cuInit(unsigned); int main() {{ {body} }}")
    subprocess.check_call(["cc", "held.c", build / "tests/stand_in/libcuda.so.1"], cwd=command.folder)
    late = command.json("startup", "--ready", "Up", "--", "./a.out")["late"]
    assert [each["phase"] for each in late] == ["compile"]


def test_ready_text_may_begin_with_a_newline(command):
    steps = ["print('working', file=sys.stderr)", "launch('first')", "print('\\nUp')", "launch('first')"]
    words = ["--", "sh", "-c", '"$@" 2>log', "sh", *PROGRAM[1:], *steps]
    command.run("startup", "--ready", "\nUp", "--fail-on", "late-launch", *words)


def test_a_slow_reader_hides_no_late_call(command):
    process = command.start(
        *GATE, *PROGRAM, "print('x' * 100000)", "time.sleep(0.2)", "print('Up')", "launch('second')"
    )
    time.sleep(2)
    printed, errors = process.communicate()
    assert (len(printed), process.returncode) == (100004, 1)
    assert "late-launch 1 time" in errors


def test_a_slow_reader_hides_no_late_compiler(command):
    shutil.copy(shutil.which("sleep"), command.folder / "ptxas")
    steps = ["print('x' * 100000)", "time.sleep(0.2)", "print('Up')", "subprocess.call(['./ptxas', '0'])"]
    process = command.start(
        "startup", "--ready", "Up", "--fail-on", "late-compile", *PROGRAM, *steps, "launch('first')"
    )
    time.sleep(2)
    assert "late-compile 1 time" in process.communicate()[1]


def test_output_that_cant_be_written_is_an_error(command):
    with Path("/dev/full").open("w") as full:
        words = [command.program, "startup", "--ready", "Up", "--", "echo", "Up"]
        ended = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert ended.returncode == 1
    assert "can't write the program's output" in ended.stderr


def test_both_streams_stay_in_order(command):
    printed = command.run("startup", "--ready", "a", "--", "sh", "-c", "echo a; echo b >&2; echo c; echo d >&2")
    assert printed.startswith("a\nb\nc\nd\n")


def test_a_library_may_have_thread_local_variables(command):
    command.write(
        "big.c", '__thread char big[8000] __attribute__((tls_model("initial-exec"))); char* f() { return big; }'
    )
    subprocess.check_call(["cc", "-shared", "-fPIC", "big.c", "-o", "big.so"], cwd=command.folder)
    command.run("startup", "--", "env", "LD_PRELOAD=./big.so", "true")


def test_a_bad_output_is_refused_before_the_program_runs(command):
    command.run("startup", "--save-result", "absent/report.json", "--", "touch", "ran", status=1)
    assert not (command.folder / "ran").exists()


def test_a_program_may_link_the_driver(command, build):
    command.write("linked.c", "int cuInit(unsigned); int main() { return cuInit(0); }")
    subprocess.check_call(["cc", "linked.c", build / "tests/stand_in/libcuda.so.1"], cwd=command.folder)
    assert command.json("startup", "--", "./a.out")["processes"][0]["module_loading"] == "lazy"
