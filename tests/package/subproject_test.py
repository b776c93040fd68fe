"""cukload built inside another project. The tests share one build folder, so its sources are compiled once."""

import shutil
from pathlib import Path

from consumers import PROGRAM, TOOLKIT, ConsumerTest, configure, make
from workbench import CHECKOUT, SETTINGS, cache_entries, files_in, install_and_move, require, run, scratch_folder


def copy_checkout(folder: Path) -> None:
    for name in ("docs", "src", "tests", "tools"):
        shutil.copytree(CHECKOUT / name, folder / name, symlinks=True)
    for name in ("CMakeLists.txt", "README.md"):
        shutil.copy(CHECKOUT / name, folder)


def commit_all(folder: Path) -> None:
    identity = ("-c", "user.name=test", "-c", "user.email=")
    for words in (("init", "--initial-branch=main"), ("add", "."), (*identity, "commit", "--message=Add all")):
        run("git", *words, folder=folder, GIT_CONFIG_GLOBAL="/dev/null", GIT_DIR="", GIT_INDEX_FILE="")


class Subproject(ConsumerTest):
    build: Path
    defaults: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        repository, cls.build = scratch_folder(), scratch_folder()
        if shutil.which("git"):
            way = "git"
            copy_checkout(repository)
            commit_all(repository)
        else:
            way = "folder"
            copy_checkout(cls.build / "_deps/cukload-src")
        configure(cls.build, WAY=way, URL=repository.as_uri(), CUKLOAD_CUDA_ROOT=TOOLKIT)
        cls.defaults = cache_entries(cls.build)

    def rebuild(self, way: str, shared: str = "OFF") -> None:
        configure(self.build, WAY=way, BUILD_SHARED_LIBS=shared, CUKLOAD_INSTALL="OFF")
        make(self.build)

    def install(self, shared: str = "OFF", libexec: str = "libexec") -> Path:
        require("git")  # A folder that is added with EXCLUDE_FROM_ALL installs nothing.
        configure(
            self.build, WAY="git", BUILD_SHARED_LIBS=shared, CUKLOAD_INSTALL="ON", CMAKE_INSTALL_LIBEXECDIR=libexec
        )
        make(self.build)
        return install_and_move(self.build, self.folder(), "--component", "cukload")

    def check_subproject(self) -> None:
        self.check_nothing_is_forced(self.build)
        self.check_runs(self.build / PROGRAM, self.build)
        self.assertIn("Total Tests: 0", run(SETTINGS["CMAKE_CTEST_COMMAND"], "--show-only", folder=self.build))
        commands = (self.build / "compile_commands.json").read_text()
        for unwanted in ("-Werror", "cukload-src/tools/cukload/", "cukload-src/tests/"):
            self.assertNotIn(unwanted, commands)

    def test_all_but_the_library_is_off(self) -> None:
        for name in ("BUILD_COMMAND", "BUILD_TESTS", "INSTALL", "WERROR"):
            self.assertEqual(self.defaults[f"CUKLOAD_{name}"], "OFF", name)
        self.assertEqual(self.defaults["CMAKE_BUILD_TYPE"], "")
        self.assertNotIn("BUILD_SHARED_LIBS", self.defaults)

    def test_fetch_content_static(self) -> None:
        require("git")
        self.rebuild("git")
        self.check_subproject()
        self.assertEqual(files_in(self.check_ships(self.build)), {"bin/consumer", "libexec/cukload/cukload-worker"})

    def test_add_subdirectory_static(self) -> None:
        self.rebuild("folder")
        self.check_subproject()

    def test_add_subdirectory_shared(self) -> None:
        self.rebuild("folder", shared="ON")
        self.check_subproject()
        self.assertIn("libcukload.so.", run(SETTINGS["CMAKE_READELF"], "--dynamic", self.build / PROGRAM))

    def test_installed_static_with_find_package(self) -> None:
        prefix = self.install()
        self.assertEqual([file.name for file in prefix.rglob("libcukload*")], ["libcukload.a"])
        self.check_ships(self.check_find_package(prefix))
        self.assertIn("no component 'command'", configure(self.folder(), prefix=prefix, status=1, COMPONENTS="command"))

    def test_installed_static_with_pkg_config(self) -> None:
        self.check_pkg_config(self.install(), is_shared=False)

    def test_installed_shared_with_the_worker_in_an_unusual_place(self) -> None:
        self.check_find_package(self.install(shared="ON", libexec="private/programs"))
