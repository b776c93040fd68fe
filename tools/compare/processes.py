"""Runs a compiler and measures it."""

import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass


class ToolError(Exception):
    """The comparison itself can't go on."""


@dataclass(frozen=True)
class Run:
    status: int
    stdout: str
    stderr: str
    wall_s: float

    def first_error(self) -> str:
        lines = [line.strip() for line in (self.stderr + self.stdout).splitlines() if line.strip()]
        errors = [line for line in lines if re.search(r"\b(error|fatal)\b[^:\"]{0,12}:", line)]
        # cukload heads the compiler's errors with a line of its own, which names no cause.
        causes = [line for line in errors if not line.startswith("cukload:")]
        return (causes or errors or lines or [f"exit status {self.status}"])[0]


_running: set[int] = set()


def _kill(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def kill_running() -> None:
    """Each command has a process group of its own, which Ctrl-C doesn't reach."""
    for group in list(_running):
        _kill(group)


def run(command: Sequence[str], timeout_s: float, environment: Mapping[str, str] | None = None) -> Run:
    variables = {**os.environ, **(environment or {})}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.monotonic()
        try:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=variables, start_new_session=True
            )
        except OSError as error:
            raise ToolError(f"can't run {command[0]}: {error.strerror}") from error
        _running.add(child.pid)
        timer = threading.Timer(timeout_s, _kill, [child.pid])
        timer.daemon = True
        timer.start()
        _, status = os.waitpid(child.pid, 0)
        wall_s = time.monotonic() - start
        timer.cancel()
        _running.discard(child.pid)
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    if child.returncode < 0:
        cause = f"no result after {timeout_s:g} s" if wall_s >= timeout_s else f"ended by signal {-child.returncode}"
        stderr = f"error: {cause}\n{stderr}"
    return Run(child.returncode, stdout, stderr, wall_s)
