import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    for name in ("CUKLOAD_CACHE_DIR", "CUKLOAD_TUNING_DIR"):
        os.environ[name] = str(tmp_path_factory.mktemp(name.lower()))


@pytest.fixture(scope="session")
def project():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["CUKLOAD_BINARY_DIR"])


class Command:
    """Runs the cukload command in a test's own folder, with this Python as its python3."""

    def __init__(self, program, folder):
        self.program, self.folder, self.started = program, folder, []
        self.environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def start(self, *words, stderr=subprocess.PIPE, **environment):
        process = subprocess.Popen(
            [self.program, *words],
            cwd=self.folder,
            env=self.environment | environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )
        self.started.append(process)
        return process

    def run(self, *words, status=0, **environment):
        """Returns all that it printed."""
        process = self.start(*words, stderr=subprocess.STDOUT, **environment)
        printed = process.communicate(timeout=300)[0]
        assert process.returncode == status, printed
        return printed

    def json(self, verb, *words, status=0, **environment):
        process = self.start(verb, "--json", *words, **environment)
        printed, errors = process.communicate(timeout=300)
        assert process.returncode == status, errors + printed
        return json.loads(printed)

    def watch(self, *words, **environment):
        """Yields the report of each round."""
        process = self.start(*words, "--watch", "--json", stderr=None, **environment)
        lines = []
        while True:
            signal.alarm(120)
            lines.append(process.stdout.readline())
            signal.alarm(0)
            assert lines[-1], "the command ended"
            if lines[-1] == "}\n":
                yield json.loads("".join(lines))
                lines.clear()


@pytest.fixture
def command(build, tmp_path):
    own = Command(build / "bin/cukload", tmp_path)
    yield own
    for process in own.started:
        process.kill()
        process.wait()
