"""The installed completion scripts, each in its own shell."""

import json
import os
import pty
import re
import select
import subprocess
import unittest
from pathlib import Path

from workbench import BUILD, SETTINGS, install_and_move, require, run, scratch_folder

COMMAND = BUILD / "bin/cukload"

# What is typed after `cukload` and before a tab, and the one word that the last of it becomes.
CASES = {
    "ins": "inspect",
    "--vers": "--version",
    "run --dry": "--dry-run",
    "run vadd.cu -k vadd n=-5 --coop": "--cooperative",
    "tune --shard 1/2 --bud": "--budget",
    "run va": "vadd.cu",
    "run -arch sm_90 --lto va": "vadd.cu",
    "run vadd.cu x=wei": "x=weights.npy",
    "compile vadd.cu --format fa": "fatbin",
    "compile vadd.cu --format=lt": "--format=ltoir",
    "compile vadd.cu -rdc=t": "-rdc=true",
    "compile vadd.cu --out-dir v": "vendor/",
    "run vadd.cu --compiler nvr": "nvrtc",
    "inspect vadd.cu --fail-on sp": "spills",
    "cache pr": "prune",
    "cache --json pr": "prune",
    "completion z": "zsh",
    # No file is offered where none fits.
    "run vadd.cu --seed va": "va",
    "inspect vadd.cu va": "va",
    "doctor va": "va",
    "nonsense va": "va",
}


class Terminal:
    """An interactive shell, which first runs `setup`."""

    def __init__(self, words: list[str], setup: str, folder: Path, path: str) -> None:
        self.keyboard, screen = pty.openpty()
        environment = {"PATH": path, "HOME": str(folder), "TERM": "dumb", "INPUTRC": "/dev/null"}
        self.shell = subprocess.Popen(
            ["setsid", "--ctty", "--wait", *words],
            stdin=screen,
            stdout=screen,
            stderr=screen,
            cwd=folder,
            env=environment,
        )
        os.close(screen)
        self.enter(f"PS1='ready'$((1 + 1)); {setup}")

    def enter(self, keys: str) -> str:
        """Returns what is shown up to the prompt that follows a line."""
        os.write(self.keyboard, f"{keys}\n".encode())
        shown = b""
        while not re.search(rb"\n.*ready2", shown):
            if not select.select([self.keyboard], [], [], 120)[0]:
                raise AssertionError(f"no prompt after {keys!r}: {shown!r}")
            shown += os.read(self.keyboard, 4096)
        return shown.decode()

    def close(self) -> None:
        os.close(self.keyboard)
        self.shell.wait()


class Completion(unittest.TestCase):
    maxDiff = None
    data: Path
    folder: Path
    path: str

    @classmethod
    def setUpClass(cls) -> None:
        prefix = install_and_move(BUILD, scratch_folder())
        cls.data = prefix / SETTINGS["CMAKE_INSTALL_DATAROOTDIR"]
        cls.path = f"{prefix / SETTINGS['CMAKE_INSTALL_BINDIR']}:{os.environ['PATH']}"
        cls.folder = scratch_folder()
        (cls.folder / "vendor").mkdir()
        (cls.folder / "vadd.cu").touch()
        (cls.folder / "weights.npy").touch()

    def check_typing(self, words: list[str], setup: str) -> None:
        require(words[0], "setsid")
        terminal = Terminal(words, setup, self.folder, self.path)
        self.addCleanup(terminal.close)
        # After the tab, Ctrl-A goes back to make the line print its words. zsh keeps a folder's slash only before text.
        shown = {typed: terminal.enter(f"cukload {typed}\tEND\x01printf '<%s>' ") for typed in CASES}
        last = {typed: re.findall(r"<([^<>]*?)(?:><)?END>", text) for typed, text in shown.items()}
        self.assertEqual(last, {typed: [word] for typed, word in CASES.items()}, shown)

    def test_bash(self) -> None:
        self.check_typing(["bash", "--norc"], f"source '{self.data}/bash-completion/completions/cukload'")

    def test_zsh_from_fpath(self) -> None:
        setup = f"bindkey -e; fpath+=('{self.data}/zsh/site-functions'); autoload compinit; compinit -uD"
        self.check_typing(["zsh", "-f"], setup)

    def test_zsh_sourced(self) -> None:
        self.check_typing(["zsh", "-f"], "bindkey -e; autoload compinit; compinit -uD; . <(cukload completion zsh)")

    def test_fish(self) -> None:
        require("fish")
        script = f"source '{self.data}/fish/vendor_completions.d/cukload.fish'; complete -C \"cukload $argv\""
        for typed, word in CASES.items():
            home = str(scratch_folder())
            offers = run(
                "fish", "--no-config", "-c", script, "--", typed, folder=self.folder, PATH=self.path, HOME=home
            )
            expected = [] if word == typed.split()[-1] else [word]
            self.assertEqual([line.partition("\t")[0] for line in offers.splitlines()], expected, typed)

    def test_offers_are_those_of_the_help(self) -> None:
        def offers(*words: str) -> set[str]:
            return {line.partition("\t")[0] for line in run(COMMAND, "--complete", *words).splitlines()[1:]}

        verbs = set(re.findall(r"^  (\w+)  ", run(COMMAND, "--help"), re.MULTILINE))
        self.assertIn("run", verbs)
        self.assertEqual(offers(""), verbs | {"--help", "--version"})
        for verb in verbs:
            listed = re.findall(r"^  (-\S+)", run(COMMAND, verb, "--help"), re.MULTILINE)
            self.assertEqual(offers(verb, "-"), {name for names in listed for name in names.split(",")}, verb)

    def test_the_command_prints_the_installed_script(self) -> None:
        script = (self.data / "bash-completion/completions/cukload").read_text()
        self.assertEqual(run(COMMAND, "completion", "bash"), script)
        as_json = json.loads(run(COMMAND, "completion", "bash", "--json"))
        self.assertEqual(as_json, {"format": 1, "shell": "bash", "script": script})
        self.assertIn("'csh'; write one of bash, zsh, fish", run(COMMAND, "completion", "csh", status=2))
