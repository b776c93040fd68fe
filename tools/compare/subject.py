"""Drives the cukload command that is being checked."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from processes import ToolError, run
from results import Attempt

from kernels import Kernel, compare_kernels, user_kernels

# The compilers number their own warnings, or sign them.
COMPILER_WARNING = re.compile(r"\b(?:warning|remark) #\d+|^(?:ptxas|nvlink|nvcc|nvrtc)\b ?(?:warning|info|:)")


def risks_among(warnings: Sequence[str]) -> list[str]:
    first_lines = (warning.partition("\n")[0] for warning in warnings)
    return [line for line in first_lines if not COMPILER_WARNING.search(line)]


class Cukload:
    def __init__(self, command: str, timeout_s: float) -> None:
        self.command = command
        self.timeout_s = timeout_s

    def require_choice_of_compiler(self) -> None:
        if "--compiler" not in run([self.command, "compile", "--help"], self.timeout_s).stdout:
            raise ToolError(f"{self.command} has no --compiler option; name a newer one with --cukload")

    def kernels(self, cubin: Path) -> list[Kernel]:
        inspected = run([self.command, "inspect", "--json", str(cubin)], self.timeout_s)
        if inspected.status != 0:
            raise ToolError(f"can't inspect {cubin}: {inspected.first_error()}")
        return user_kernels(json.loads(inspected.stdout))

    def attempt(self, source: Path, flags: Sequence[str], compiler: str, expected: Sequence[Kernel]) -> Attempt:
        with tempfile.TemporaryDirectory() as scratch:
            cubin = Path(scratch, "out.cubin")
            words = ["compile", "--json", "--no-cache", "--compiler", compiler, *flags, str(source), "-o", str(cubin)]
            compiled = run([self.command, *words], self.timeout_s)
            attempt = Attempt(compiled.cpu_s, compiled.wall_s)
            if compiled.status != 0:
                attempt.error = compiled.first_error()
                return attempt
            output = json.loads(compiled.stdout)["outputs"][0]
            attempt.compiled_by = output["compiler"]
            attempt.risks = risks_among(output["warnings"])
            attempt.notes = output.get("notes", [])
            try:
                attempt.differences = compare_kernels(expected, self.kernels(cubin))
            except ToolError as error:
                attempt.error = str(error)
            return attempt
