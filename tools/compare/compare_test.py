"""Checks the comparison's own logic. It needs neither nvcc nor cukload."""

import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from processes import Run, run
from results import Attempt, FileResult, Outcome, Ratios, file_lines, summarise
from sources import Source, Tree
from subject import risks_among
from symbols import stable_symbol

from kernels import Differences, Kernel, compare_kernels

SCALE = Kernel("_Z5scalePfl", "scale(float*, long)", ((0, 8), (8, 8)), 128)
FILL = Kernel("_Z4fillIiEvPT_", "fill<int>(int*)", ((0, 8),), 0)


class KernelsTest(unittest.TestCase):
    def test_order_does_not_matter(self) -> None:
        self.assertEqual(compare_kernels([SCALE, FILL], [FILL, SCALE]), Differences())

    def test_another_instance_does_not_stand_in(self) -> None:
        other = replace(FILL, symbol="_Z4fillIfEvPT_", signature="fill<float>(float*)")
        self.assertEqual(compare_kernels([FILL], [other]), Differences([FILL.signature], [], [other.signature]))

    def test_each_kind_of_change_is_named(self) -> None:
        for changed, text in [
            (replace(SCALE, symbol="_Z5scalePfx"), "symbol _Z5scalePfx, nvcc's is _Z5scalePfl"),
            (replace(SCALE, shared_bytes=64), "64 shared bytes, nvcc's has 128"),
            (
                replace(SCALE, params=((0, 8), (16, 8))),
                "parameters (offset, size) [(0, 8), (16, 8)], nvcc's are [(0, 8), (8, 8)]",
            ),
        ]:
            self.assertEqual(compare_kernels([SCALE], [changed]), Differences(changed=[f"{SCALE.signature}: {text}"]))

    def test_only_made_up_names_leave_a_symbol(self) -> None:
        for symbol, stable in {
            "_ZN29_GLOBAL__N__1ded7859_4_a_cu_c4anonEPi": "_ZN{_GLOBAL__N_}4anonEPi",
            "_ZN36_GLOBAL__N__00000000_4_a_cu_9f3c01aa4anonEPi": "_ZN{_GLOBAL__N_}4anonEPi",
            "_ZN2v129_GLOBAL__N__1ded7859_4_a_cu_c4anonEPi": "_ZN2v1{_GLOBAL__N_}4anonEPi",
            "_Z1qIXadL_ZN27_INTERNAL_1ded7859_4_a_cu_c1gEEEEvv": "_Z1qIXadL_ZN{_INTERNAL}1gEEEEvv",
            "_Z13step_1ded7859Pi": "_Z13step_1ded7859Pi",
        }.items():
            self.assertEqual(stable_symbol(symbol), stable)


class ResultsTest(unittest.TestCase):
    def test_summary_counts_failures_but_does_not_time_them(self) -> None:
        attempts = [
            Attempt(2, compiled_by="nvrtc"),
            Attempt(6, compiled_by="nvcc"),
            Attempt(4, Outcome.DIFFERENT_INTERFACE, None, "nvrtc", differences=Differences(missing=["k()"])),
            Attempt(4, Outcome.DIFFERENT_CODE, differences=Differences(code=["k()"])),
            Attempt(0, Outcome.REFUSED, error="no"),
        ]
        attempts[2].risks = ["may differ"]
        results = [FileResult("a.cu", "/a.cu", [], 4, kernels=2, attempts={"auto": each}) for each in attempts]
        results.append(FileResult("b.cu", "/b.cu", [], 1, nvcc_error="no"))
        summary = summarise(results, ["auto"])
        self.assertEqual((summary.files, summary.nvcc_compiles, summary.with_kernels, summary.kernels), (6, 5, 5, 10))
        score = summary.scores["auto"]
        self.assertEqual((score.files, score.compiled, score.outcomes[Outcome.SAME]), (5, 4, 2))
        self.assertEqual((score.silent_differences, score.with_risks, score.given_to_nvcc), (2, 1, 1))
        self.assertEqual(score.wall_ratio, Ratios(1, 1.5))
        self.assertEqual([*file_lines(results[0])], [])
        lines = ["different interface, by nvrtc", "missing: k()", "risk: may differ"]
        self.assertEqual([*file_lines(results[2])], [f"a.cu [auto] {line}" for line in lines])
        self.assertEqual([*file_lines(results[4])], ["a.cu [auto] refused: no"])

    def test_only_a_file_written_for_nvrtc_may_differ(self) -> None:
        for dialect, tests_nvrtc, outcome in [
            ("nvrtc", True, Outcome.FOR_NVRTC),
            ("nvrtc", False, Outcome.DIFFERENT_CODE),
            ("nvcc", True, Outcome.DIFFERENT_CODE),
            (None, True, Outcome.DIFFERENT_CODE),
        ]:
            attempt = Attempt(1, dialect=dialect)
            attempt.judge(Differences(code=["k()"]), tests_nvrtc=tests_nvrtc)
            self.assertEqual(attempt.outcome, outcome)

    def test_the_compilers_own_warnings_are_no_risks(self) -> None:
        warnings = ["a.cu:3:5: warning #177-D: unused", "ptxas warning : slow", "a.cu:4: warning: may differ\n  #if X"]
        self.assertEqual(risks_among(warnings), ["a.cu:4: warning: may differ"])


class ProcessesTest(unittest.TestCase):
    def test_first_error_is_the_cause(self) -> None:
        log = "cukload: error: can't compile a.cu\na.cu:1:2: warning: odd\na.cu:2:1: error: no x\na.cu:3:1: error: no y"
        self.assertEqual(Run(1, "", log, 0).first_error(), "a.cu:2:1: error: no x")

    def test_a_hang_is_ended(self) -> None:
        hung = run([sys.executable, "-c", "import signal; signal.pause()"], 0.1)
        self.assertEqual(hung.first_error(), "error: no result after 0.1 s")


class SourcesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.write("project/app/src/a.cu", '#include <math.h>\n#include "beside.h"\n  # include <lib/near.h>\n')
        self.write("project/app/include/lib/near.h", '#include "deep.h"\n#include <lib/near.h>\n#include <absent.h>\n')
        for name in ("app/src/beside.h", "another/lib/near.h", "common/deep.h", "port/math.h", "../system/math.h"):
            self.write(f"project/{name}", "")

    def write(self, name: str, text: str) -> None:
        path = (self.top / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def source(self, *, search: bool = True) -> Source:
        tree = Tree(self.top / "project", [], [self.top / "system"], search=search)
        return tree.source(*tree.cuda_files())

    def test_nearest_folder_supplies_only_what_is_not_found(self) -> None:
        self.assertEqual(self.source().include_folders, [self.top / "project/app/include", self.top / "project/common"])
        self.assertEqual(self.source(search=False).include_folders, [])

    def test_digest_follows_the_headers_that_are_read(self) -> None:
        before = self.source().digest
        self.write("project/another/lib/near.h", "int unread;")
        self.assertEqual(self.source().digest, before)
        self.write("project/common/deep.h", "int read;")
        self.assertNotEqual(self.source().digest, before)

    def test_only_a_conditional_tests_for_nvrtc(self) -> None:
        self.write("project/common/deep.h", '#if A // __CUDACC_RTC__\n#endif\nauto name = "__CUDACC_RTC__";')
        self.assertFalse(self.source().tests_nvrtc)
        self.write("project/common/deep.h", "#if A || \\\n  defined(__CUDACC_RTC__)\n#endif")
        self.assertTrue(self.source().tests_nvrtc)
