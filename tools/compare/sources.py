"""Finds the .cu files under a folder, and the include folders that their build would have named."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n\0]+)[>"]', re.MULTILINE)
COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
NVRTC_TEST = re.compile(rb"^[ \t]*#[ \t]*(?:el)?if(?:\\\r?\n|.)*\b__CUDACC_RTC__\b", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    include_folders: list[Path]
    digest: str  # Of the file and of those headers that aren't the system's.
    tests_nvrtc: bool  # Whether a conditional in the file or in those headers names __CUDACC_RTC__.


@dataclass(frozen=True)
class Build:
    """A source, and what both compilers are given besides the target."""

    source: Source
    flags: list[str]
    environment: dict[str, str] = field(default_factory=dict)


class Tree:
    def __init__(self, root: Path, given: Sequence[Path], system: Sequence[Path], *, search: bool = True) -> None:
        self.root = root
        self.given = given
        self.system = system
        self.search = search
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for name in names:
                if Path(folder, name).is_file():
                    self.by_name[name].append(Path(folder, name))

    def cuda_files(self) -> list[Path]:
        return sorted(path for paths in self.by_name.values() for path in paths if path.suffix.lower() == ".cu")

    def name(self, path: Path) -> str:
        return str(path.relative_to(self.root.parent))

    def source(self, path: Path) -> Source:
        """Follows every #include, whatever #if it stands under: a folder too many does no harm."""
        folders = list(self.given)
        digest = hashlib.sha256()
        tests_nvrtc = False
        files = [path]
        for file in files:
            text = file.read_bytes()
            digest.update(hashlib.sha256(text).digest())
            tests_nvrtc |= b"__CUDACC_RTC__" in text and bool(NVRTC_TEST.search(COMMENT.sub(b" ", text)))
            for quote, spelling in INCLUDE.findall(text):
                name = os.fsdecode(spelling)
                header = _find(name, [file.parent, *folders] if quote == b'"' else folders)
                is_wanted = self.search and not header and not _find(name, self.system)
                if is_wanted and (folder := self._nearest_folder_with(name, path)):
                    folders.append(folder)
                    header = _find(name, [folder])
                if header and header not in files:
                    files.append(header)
        return Source(path, self.name(path), folders, digest.hexdigest(), tests_nvrtc)

    def _nearest_folder_with(self, name: str, source: Path) -> Path | None:
        parts = Path(name).parts
        if not parts:
            return None
        folders = [
            path.parents[len(parts) - 1] for path in self.by_name[parts[-1]] if path.parts[-len(parts) :] == parts
        ]

        def distance(folder: Path) -> tuple[int, int]:
            return -len(Path(os.path.commonpath([folder, source])).parts), len(folder.parts)

        return min(folders, key=distance, default=None)


def _find(name: str, folders: Sequence[Path]) -> Path | None:
    return next(((folder / name).resolve() for folder in folders if (folder / name).is_file()), None)
