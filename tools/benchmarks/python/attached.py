"""What `cukload startup` adds to a PyTorch program's start, and to each later launch.

Run it with the path of the cukload command.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIRST_STEP = """import torch
model = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(14400, 10))
model.cuda()(torch.randn(8, 3, 32, 32, device="cuda")).sum().backward()
torch.cuda.synchronize()
"""

LAUNCHES = """#include <algorithm>
#include <chrono>
#include <cstdio>
__global__ void nothing() {}
int main() {
  std::fputs("begun\\n", stderr);
  double us[201];
  for (double& each : us) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 200; ++i) nothing<<<1, 1>>>();
    each = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / 200;
    cudaDeviceSynchronize();
  }
  std::sort(us, us + 201);
  std::printf("%f", us[100]);
  std::fputs("ended\\n", stderr);
  nothing<<<1, 1>>>();
  return cudaGetLastError();
}
"""
ROUNDS = 5


def printed_by(words: list[str]) -> bytes:
    return subprocess.check_output(words, stderr=subprocess.DEVNULL)


def wall_ms(words: list[str]) -> float:
    start = time.perf_counter()
    printed_by(words)
    return (time.perf_counter() - start) * 1e3


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def main(command: str) -> None:
    ways: tuple[list[str], ...] = ([], [command, "startup", "--"])
    step = [sys.executable, "-c", FIRST_STEP]
    printed_by(step)
    bare, attached = medians([[wall_ms(way + step) for way in ways] for _ in range(ROUNDS)])
    print(f"a first training step: {bare:.0f} ms bare, {attached:.0f} ms under startup, {attached / bare:.3f} x")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "launches.cu").write_text(LAUNCHES)
        subprocess.check_call(["nvcc", "-O2", "-arch=native", "launches.cu"], cwd=folder)
        gate = [command, "startup", "--fail-on", "late-compile", "--ready"]
        watched = {
            "under startup": ways[1],
            "under a gate, after its text": [*gate, "begun", "--"],
            "under a gate, before its text": [*gate, "ended", "--"],
        }
        bare, *others = medians(
            [[float(printed_by([*way, f"{folder}/a.out"])) for way in [[], *watched.values()]] for _ in range(ROUNDS)]
        )
    for title, us in zip(watched, others, strict=True):
        print(f"a later launch: {bare:.3f} us bare, {us:.3f} us {title}, {us - bare:+.3f} us")


if __name__ == "__main__":
    main(sys.argv[1])
