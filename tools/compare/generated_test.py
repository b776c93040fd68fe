"""Checks the generator of programs, and how features are blamed. It needs neither nvcc nor cukload."""

import unittest

from features import DOUBTFUL, FEATURES
from generated import COMBINATION, Trial, count_by_feature
from programs import generate
from results import Attempt, FileResult, Outcome


def result(outcome: Outcome, compiler: str = "nvrtc") -> FileResult:
    return FileResult("main.cu", "/main.cu", [], 1, attempts={compiler: Attempt(1, outcome)})


class ProgramsTest(unittest.TestCase):
    def test_the_seed_alone_decides_a_program(self) -> None:
        short, long, other = ([each.files() for each in generate(*given)] for given in [(1, 5), (1, 9), (2, 5)])
        self.assertEqual(short, long[:5])
        self.assertNotEqual(short, other)

    def test_one_round_has_every_feature(self) -> None:
        self.assertEqual({part.feature for each in generate(1, len(DOUBTFUL)) for part in each.parts}, set(FEATURES))

    def test_every_name_gets_its_suffix(self) -> None:
        for program in generate(1, 1000):
            self.assertNotIn("@", str(program.files()))


class BlameTest(unittest.TestCase):
    def setUp(self) -> None:
        self.program = next(each for each in generate(1, 100) if len(each.parts) == 2)
        self.features = [part.feature for part in self.program.parts]

    def trial(self, whole: Outcome, *alone: Outcome) -> Trial:
        return Trial(self.program, result(whole), dict(zip(self.features, map(result, alone), strict=False)))

    def test_a_refusal_does_not_hide_a_difference(self) -> None:
        trial = self.trial(Outcome.REFUSED, Outcome.REFUSED, Outcome.DIFFERENT_CODE)
        self.assertEqual([program for program, _ in trial.failures()], self.program.split()[1:])
        counts = count_by_feature([trial, self.trial(Outcome.SAME)])
        self.assertEqual(counts[self.features[0]]["nvrtc"], {Outcome.REFUSED: 1, Outcome.SAME: 1})
        self.assertEqual(counts[self.features[1]]["nvrtc"], {Outcome.DIFFERENT_CODE: 1, Outcome.SAME: 1})

    def test_a_difference_that_needs_two_features_is_kept_whole(self) -> None:
        trial = self.trial(Outcome.DIFFERENT_CODE, Outcome.SAME, Outcome.SAME)
        self.assertEqual([program for program, _ in trial.failures()], [self.program])
        self.assertEqual(count_by_feature([trial])[COMBINATION]["nvrtc"], {Outcome.DIFFERENT_CODE: 1})

    def test_only_auto_may_not_refuse(self) -> None:
        self.assertTrue(result(Outcome.REFUSED, "auto").fails())
        self.assertFalse(result(Outcome.REFUSED).fails())
        self.assertTrue(result(Outcome.CRASHED).fails())
