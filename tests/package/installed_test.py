"""The build, installed outside the checkout and then moved."""

import re
from pathlib import Path

from consumers import PROGRAM, ConsumerTest, configure, make
from workbench import (
    BUILD,
    CHECKOUT,
    IS_SHARED,
    SETTINGS,
    VERSION,
    doctor,
    expected_files,
    files_in,
    install_and_move,
    run,
    scratch_folder,
)


class Installed(ConsumerTest):
    prefix: Path
    command: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.prefix = install_and_move(BUILD, scratch_folder())
        cls.command = cls.prefix / SETTINGS["CMAKE_INSTALL_BINDIR"] / "cukload"

    def test_holds_only_what_is_public(self) -> None:
        self.assertEqual(files_in(self.prefix), expected_files())

    def test_soname_has_the_minor_version(self) -> None:
        if not IS_SHARED:
            self.skipTest("the build is static")
        dynamic = run(SETTINGS["CMAKE_READELF"], "--dynamic", next(self.prefix.rglob("libcukload.so")))
        self.assertIn(f"[libcukload.so.{VERSION.rpartition('.')[0]}]", dynamic)

    def test_no_file_names_the_checkout_or_where_it_was_installed(self) -> None:
        folders = b"|".join(re.escape(bytes(folder)) for folder in (CHECKOUT, BUILD, self.prefix.parents[1]))
        has_debug_info = "Deb" in SETTINGS["CMAKE_BUILD_TYPE"]
        for name in files_in(self.prefix):
            content = (self.prefix / name).read_bytes()
            if not (has_debug_info and b"\0" in content):
                self.assertEqual(re.findall(rb"(?<![\w.])(?:%s)/[!-~]*" % folders, content), [], name)

    def test_command_has_its_version_and_worker(self) -> None:
        self.assertEqual(run(self.command, "--version"), f"cukload {VERSION}\n")
        self.assertEqual(Path(doctor(self.command)["worker"]), next(self.prefix.rglob("cukload-worker")))

    def test_command_attaches_to_a_program(self) -> None:
        maps = run(self.command, "startup", "--", "cat", "/proc/self/maps")
        self.assertIn(str(next(self.prefix.rglob("cukload-attach.so"))), maps)

    def test_only_the_built_command_uses_what_the_checkout_fetched(self) -> None:
        self.assertEqual([place for place in doctor(self.command).values() if "/.deps/" in place], [])
        built = doctor(BUILD / "bin/cukload")
        self.assertIn("found by the build", built["toolkit"])
        if Path(SETTINGS["CUKLOAD_CUDA_PROGRAMS_DIR"], "nvdisasm").exists():
            self.assertIn("nvdisasm", built)

    def test_find_package(self) -> None:
        self.check_find_package(self.prefix, *(("fmt", "OpenSSL", "Threads") if IS_SHARED else ()))

    def test_find_package_takes_it_for_an_earlier_release(self) -> None:
        configure(self.folder(), prefix=self.prefix, VERSION="0.0")

    def test_find_package_refuses_what_it_lacks(self) -> None:
        self.assertIn("99.0", configure(self.folder(), prefix=self.prefix, status=1, VERSION="99.0"))
        self.assertIn("no component 'gui'", configure(self.folder(), prefix=self.prefix, status=1, COMPONENTS="gui"))

    def test_embedded_kernel_needs_no_file(self) -> None:
        build = self.folder()
        configure(build, prefix=self.prefix, COMPONENTS="command", EMBED="ON")
        make(build)
        self.check_runs(build / PROGRAM, self.prefix, folder=self.folder())

    def test_pkg_config(self) -> None:
        self.check_pkg_config(self.prefix, is_shared=IS_SHARED)
