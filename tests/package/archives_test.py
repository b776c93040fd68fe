"""What CPack makes of the build."""

import os
import unittest
from pathlib import Path

from workbench import (
    BUILD,
    CMAKE,
    IS_SHARED,
    SETTINGS,
    VERSION,
    doctor,
    expected_files,
    files_in,
    manifest_kept,
    require,
    run,
    scratch_folder,
)


def pack(generator: str, pattern: str) -> Path:
    """Packs under the strictest umask, which must not show in the result."""
    folder = scratch_folder()
    umask = os.umask(0o077)
    try:
        with manifest_kept():
            run(SETTINGS["CMAKE_CPACK_COMMAND"], "-G", generator, "-B", folder, folder=BUILD)
    finally:
        os.umask(umask)
    (archive,) = folder.glob(pattern)
    return archive


class Archives(unittest.TestCase):
    maxDiff = None

    def check_install(self, prefix: Path) -> None:
        self.assertEqual(files_in(prefix), expected_files())
        self.assertEqual([path for path in (prefix, *prefix.rglob("*")) if not path.stat().st_mode & 0o004], [])
        worker = doctor(prefix / SETTINGS["CMAKE_INSTALL_BINDIR"] / "cukload")["worker"]
        self.assertTrue(Path(worker).is_relative_to(prefix), worker)

    def test_tarball(self) -> None:
        tarball = pack("TGZ", f"cukload-{VERSION}-linux-*.tar.gz")
        folder = scratch_folder()
        run(CMAKE, "-E", "tar", "xf", tarball, folder=folder)
        self.check_install(folder / tarball.name.removesuffix(".tar.gz"))

    def test_deb(self) -> None:
        require("dpkg-deb", "dpkg-shlibdeps", "file")
        deb = pack("DEB", f"cukload_{VERSION}_*.deb")
        folder = scratch_folder()
        run("dpkg-deb", "--raw-extract", deb, folder)
        self.check_install(folder / "usr")
        self.assertEqual(run("dpkg-deb", "--field", deb, "Version").strip(), VERSION)
        self.assertEqual({line.split()[1] for line in run("dpkg-deb", "--contents", deb).splitlines()}, {"root/root"})

        depends = run("dpkg-deb", "--field", deb, "Depends")
        self.assertIn("libstdc++6", depends)
        self.assertNotRegex(depends, "cuda|nvidia|nvrtc")
        if IS_SHARED:
            self.assertIn("ldconfig", "".join(file.read_text() for file in (folder / "DEBIAN").iterdir()))
