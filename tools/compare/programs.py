"""Puts features together as small programs. A seed and a number decide each program."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from features import DOUBTFUL, FEATURES, PLAIN
from features.fragment import Fragment


@dataclass(frozen=True)
class Part:
    feature: str
    fragment: Fragment
    suffix: str
    namespace: str | None  # The unnamed namespace has the empty name.
    in_header: bool

    def named(self, text: str) -> str:
        return text.replace("@", self.suffix)

    def declarations(self) -> str:
        fragment = self.fragment
        lines = [fragment.code]
        if fragment.values:
            argument = f", {fragment.argument} argument" if fragment.argument else ""
            stores = [f"out[{at}] = (long long)({value});" for at, value in enumerate(fragment.values)]
            lines += [f"__global__ void values@(long long* out{argument}) {{", _indented([fragment.body, *stores]), "}"]
        if self.namespace is not None:
            lines = [f"namespace {self.namespace} {{", *lines, "}"]
        return self.named("\n".join(filter(None, lines)).strip())

    def host_statements(self) -> str:
        fragment = self.fragment
        launch = f"values@<<<1, 1>>>(out{', {}' if fragment.argument else ''});" if fragment.values else ""
        using = f"using namespace {self.namespace};" if self.namespace else ""
        if not launch and not fragment.host:
            return ""
        return self.named("{\n" + _indented([using, fragment.host, launch]) + "\n}")


@dataclass(frozen=True)
class Program:
    name: str
    parts: tuple[Part, ...]
    std: str | None
    with_main: bool  # A program whose features need host statements has a main() in any case.

    def split(self) -> list["Program"]:
        """A program for each feature, with the same settings."""
        return [replace(self, name=f"{self.name}-{part.feature}", parts=(part,)) for part in self.parts]

    def flags(self, folder: Path) -> list[str]:
        flags = [part.named(flag).format(folder=folder) for part in self.parts for flag in part.fragment.flags]
        return [f"-std={self.std}", *flags] if self.std else flags

    def environment(self, folder: Path) -> dict[str, str]:
        pairs = (pair for part in self.parts for pair in part.fragment.environment.items())
        return {name: value.format(folder=folder) for name, value in pairs}

    def files(self) -> dict[str, str]:
        """The texts by their paths. The first line of `main.cu` says how to compile it in its folder."""
        variables = [f"{name}={value}" for name, value in self.environment(Path()).items()]
        command = shlex.join([*variables, "nvcc", "-ptx", "-arch=compute_90", *self.flags(Path()), "main.cu"])
        includes = dict.fromkeys(header for part in self.parts for header in part.fragment.includes)
        lines = [f"// {command}", *(part.named(part.fragment.first) for part in self.parts if part.fragment.first)]
        lines += [f"#include <{header}>" for header in includes]
        files: dict[str, str] = {}
        for part in self.parts:
            files |= {part.named(path): part.named(text) for path, text in part.fragment.files.items()}
            header = part.named("part@.cuh")
            if part.in_header:
                files[header] = f"#pragma once\n{part.declarations()}"
            lines += ["", f"// {part.feature}", f'#include "{header}"' if part.in_header else part.declarations()]
        if self.with_main or any(part.fragment.host for part in self.parts):
            statements = [part.host_statements() for part in self.parts]
            lines += ["", "int main() {", _indented(["long long* out;", "cudaMalloc(&out, 256);", *statements]), "}"]
        return {path: f"{text}\n" for path, text in {**files, "main.cu": "\n".join(lines)}.items()}

    def write(self, folder: Path) -> None:
        for path, text in self.files().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")


def generate(seed: int, count: int, only: Sequence[str] = ()) -> Iterator[Program]:
    """The doubtful features take turns to lead a program, so that a short run has each of them."""
    leaders = list(only) or [feature.__name__ for feature in DOUBTFUL]
    plain = [] if only else [feature.__name__ for feature in PLAIN]
    for number in range(count):
        random = Random(f"{seed} {number}")
        names = [leaders[number % len(leaders)], *random.sample(plain, min(len(plain), random.randint(1, 2)))]
        if random.random() < 0.25:
            names.append(random.choice(leaders))
        names = list(dict.fromkeys(names))
        random.shuffle(names)
        parts = tuple(_part(random, name, f"_{letter}") for name, letter in zip(names, "abcd", strict=False))
        std = random.choice([None, None, None, None, "c++17", "c++20"])
        yield Program(f"{seed}-{number}", parts, std, with_main=random.random() < 0.4)


def _part(random: Random, feature: str, suffix: str) -> Part:
    fragment = FEATURES[feature](random)
    namespace = random.choice([None] * 6 + ["", f"space{suffix}"])
    if namespace == "" and ("extern template" in fragment.code or "((weak))" in fragment.code):
        namespace = None  # These need external linkage.
    return Part(feature, fragment, suffix, namespace, in_header=random.random() < 0.15)


def _indented(texts: Sequence[str]) -> str:
    return "\n".join(
        line if line.startswith("#") else f"  {line}" for text in texts for line in text.splitlines() if line
    )
