import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

import cukload

FOLDER = tempfile.TemporaryDirectory()
LAUNCHES = Path(FOLDER.name) / "launches"
CALLS = Path(FOLDER.name) / "calls"
os.environ.update(CUKLOAD_STAND_IN_LAUNCHES=str(LAUNCHES), CUKLOAD_STAND_IN_CALLS=str(CALLS))


class Launch(NamedTuple):
    symbol: str
    grid: str
    block: str
    shared_bytes: int
    params: list[bytes]

    def numbers(self):
        return [int.from_bytes(param, "little") for param in self.params]


class Record:
    """What the stand-in has been asked since `clear`."""

    def clear(self):
        LAUNCHES.write_text("")
        CALLS.write_text("")

    def launches(self):
        lines = [line.split() for line in LAUNCHES.read_text().splitlines()]
        return [Launch(*words[:3], int(words[3]), [bytes.fromhex(word) for word in words[4:]]) for words in lines]

    def last(self):
        return self.launches()[-1]

    def calls(self):
        return CALLS.read_text().split()


@pytest.fixture
def record():
    made = Record()
    made.clear()
    return made


@pytest.fixture(scope="session")
def vadd(project, private_folders):
    return cukload.load(project / "kernels/vadd.cu").kernel("vadd")
