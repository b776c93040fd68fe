"""Drives the cukload command that is being checked."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from processes import ToolError, run
from reference import output_kind
from results import Attempt, Outcome
from sources import Build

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

    def compile(self, build: Build, arch: str, compiler: str) -> tuple[Attempt, bytes]:
        """Gives the attempt, which isn't judged yet, and its output."""
        with tempfile.TemporaryDirectory() as scratch:
            made = Path(scratch, f"out.{output_kind(arch)}")
            words = ["compile", "--json", "--no-cache", "--compiler", compiler, "--arch", arch, *build.flags]
            command = [self.command, *words, str(build.source.path), "-o", str(made)]
            compiled = run(command, self.timeout_s, build.environment)
            attempt = Attempt(compiled.wall_s)
            if compiled.status != 0:
                attempt.outcome = Outcome.REFUSED if compiled.status > 0 else Outcome.CRASHED
                attempt.error = compiled.first_error()
                return attempt, b""
            output = json.loads(compiled.stdout)["outputs"][0]
            attempt.compiled_by = output["compiler"]
            attempt.compiler_reason = output.get("compiler_reason")
            attempt.dialect = output.get("dialect")
            attempt.risks = risks_among(output["warnings"])
            attempt.notes = output.get("notes", [])
            return attempt, made.read_bytes()
