"""Runs the cukload command that came with the package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these signals, and the command would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    command = str(Path(__file__).parent / "bin" / "cukload")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
