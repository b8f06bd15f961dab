"""The comparison of outputs is strict wherever a program gave no tolerance."""

import unittest

from transcripts import capture, differences


class Comparison(unittest.TestCase):
    def test_plain_text_must_be_equal(self) -> None:
        self.assertFalse(differences(["sum: 1.5"], ["sum: 1.5"]))
        for actual in ["sum: 1.50"], [], ["sum: 1.5", ""]:
            self.assertTrue(differences(["sum: 1.5"], actual), actual)

    def test_recorded_tolerance_applies(self) -> None:
        expected = ["f: 0a 71.000000000000000100~4.4e-16"]
        self.assertFalse(differences(expected, ["f: 0a 71.0000000000000005~4.5e-16"]))
        for actual in "f: 0a 71.0000000000000006~1", "f: 0a nan~4.4e-16", "f: 0b 71.0~4.4e-16", "f: 0a -71.0~4.4e-16":
            self.assertTrue(differences(expected, [actual]), actual)

    def test_stderr_and_status_count(self) -> None:
        self.assertEqual(capture(["sh", "-c", "echo a; echo b >&2; exit 3"]), ["a", "stderr: b", "exit status: 3"])

    def test_remark_appears_exactly_once(self) -> None:
        for count in range(3):
            lines = capture(["sh", "-c", "echo no PTX >&2;" * count], remark="PTX")
            self.assertEqual(lines == [], count == 1)


if __name__ == "__main__":
    unittest.main()
