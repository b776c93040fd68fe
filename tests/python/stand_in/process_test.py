"""What importing, compiling and forking do to a new process."""

import os
import subprocess
import sys


def run(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_and_compiling_start_no_driver_and_no_framework():
    code = """import cukload, sys
cukload.compile(text="__global__ void k() {}", cache=False).kernel().ptx()
print("libcuda.so" in open("/proc/self/maps").read(), "numpy" in sys.modules)"""
    assert run(code, CUKLOAD_STAND_IN_CALLS="/dev/stdout", LD_LIBRARY_PATH="") == ["False", "False"]


def test_a_child_can_launch_only_if_it_was_forked_before_the_first_use():
    code = """import cukload, os
kernel = cukload.compile(text="__global__ void k() {}").kernel()
def in_child():
    if os.fork() == 0:
        try:
            kernel[1, 1]()
            print("launched", flush=True)
        except cukload.Error as error:
            print(error.code, flush=True)
        os._exit(0)
    os.wait()
in_child()
kernel[1, 1]()
in_child()"""
    assert run(code) == ["launched", "forked"]


def test_without_a_gpu_only_a_launch_fails():
    code = """import cukload
kernel = cukload.load(text="__global__ void k() {}").kernel()
try:
    kernel[1, 1]()
except cukload.UnavailableError:
    print(kernel.info.arch)"""
    assert run(code, CUKLOAD_STAND_IN_DEVICES="none") == ["sm_90"]


def test_other_threads_run_during_a_compile():
    code = """import cukload, sys, threading
sys.setswitchinterval(1000)
order = []
def compile():
    cukload.compile(text="#include <cuda_fp16.h>\\n__global__ void k() {}", cache=False)
    order.append("compiled")
thread = threading.Thread(target=compile)
thread.start()
order.append("ran")
thread.join()
print(*order)"""
    assert run(code) == ["ran", "compiled"]
