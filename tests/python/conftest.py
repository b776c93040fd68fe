import os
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
