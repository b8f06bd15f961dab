"""The harness against a made-up suite, whose tests fail in each way that a client's can."""

import sys
import tempfile
import unittest
from pathlib import Path

from harness import Client, Program, unittest_suite
from harness.journal import Journal
from harness.patterns import Exclusions, Patterns
from harness.runner import Runner
from harness.table import judge

SUITE = """
import os, time, unittest

def launch():
    os.write(2, b"TRACE cuda: cuLaunchKernel: CUDA_SUCCESS\\n")

class T(unittest.TestCase):
    def test_1_passes(self): launch()
    def test_2_crashes(self): os.kill(os.getpid(), 9)
    def test_3_launches_nothing(self): pass
    def test_4_hangs(self): time.sleep(600)
    def test_5_faults(self):
        T.is_broken = True
        os.write(2, b"DEBUG cuda: cuCtxSynchronize: CUDA_ERROR_ILLEGAL_ADDRESS\\n")
        self.fail()
    def test_6_needs_a_sound_context(self):
        launch()
        self.assertFalse(hasattr(T, "is_broken"))
    def test_7_needs_a_library(self): raise OSError("no libclosed")
    def test_8_is_listed(self): os.kill(os.getpid(), 9)
    def test_9_skips(self): self.skipTest("why not")
"""
EXCLUSIONS = """
A reason.
    test_main::*listed
    fails with: no libclosed
"""


class HarnessTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)
        (self.work / "exclusions").write_text(EXCLUSIONS)
        self.exclusions = Exclusions(self.work / "exclusions")
        self.journal = self.enter_journal()
        self.runner = Runner(Client([]), "nvidia", self.work, Patterns(["*"]), self.exclusions, self.journal, 5)

    def enter_journal(self) -> Journal:
        journal = Journal(self.work / "journal", writable=False)
        self.addCleanup(journal.close)
        return journal

    def verdicts(self) -> list[str]:
        """As a later run would read them, in the order of the tests' names."""
        results = sorted(self.enter_journal().results.items())
        return [judge(result, self.exclusions, launches_are_logged=True).outcome for _, result in results]

    def test_a_suite_goes_on_after_any_trouble(self) -> None:
        package = self.work / "made_up"
        package.mkdir()
        (package / "test_main.py").write_text(SUITE)
        (package / "test_import.py").write_text("import os; os._exit(0)")
        self.runner.run(unittest_suite(Path(sys.executable), "made_up", package), ["test_import", "test_main"])
        expected = "failed passed failed no-kernel failed failed passed excluded excluded skipped"
        self.assertEqual(self.verdicts(), expected.split())
        self.assertEqual(self.enter_journal().finished, {"test_import", "test_main"})

    def test_a_program_must_launch_and_print_and_succeed(self) -> None:
        launch = "echo 'TRACE cuda: cuGraphLaunch: CUDA_SUCCESS' >&2"
        scripts = [f"{launch}; echo right", "echo right", f"{launch}; echo wrong", f"{launch}; echo right; exit 1"]
        for index, script in enumerate(scripts):
            program = Program(str(index), ["sh", "-c", script], expect="^right$")
            self.runner.run(program, program.parts)
        self.assertEqual(self.verdicts(), ["passed", "no-kernel", "failed", "failed"])


if __name__ == "__main__":
    unittest.main(buffer=True)
