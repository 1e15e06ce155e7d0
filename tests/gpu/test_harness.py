"""What runs the tests on real cards must not pass without them."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from cli.command import BUILD, SOURCE
from gpu.report import Step, steps, write_report


def report_of(*planned: Step) -> tuple[bool, str]:
    with Path("report").open("w") as report:
        passed = write_report(iter(planned), report)
    return passed, Path("report").read_text()


def mock_suite(suite: str, body: str) -> list[str]:
    """Make a build with one test, a shell command, and return the command that runs it."""
    script = f"#!/bin/sh\necho only\n[ $# = 0 ] || {body}\n"
    for name, text in ("settings/host", ""), (f"tests/{suite}", script):
        Path(name).parent.mkdir()
        Path(name).write_text(text)
        Path(name).chmod(0o755)
    return [sys.executable, str(SOURCE / "tests" / "run.py"), ".", f"{suite}.*"]


class Harness(unittest.TestCase):
    def test_a_skip_fails_under_require_gpu(self) -> None:
        command = mock_suite("gpu_mock", "exit 77")
        for switch, code, counts in ("", 0, "0 failed, 1 skipped"), ("1", 1, "1 failed, 0 skipped"):
            env = {**os.environ, "REQUIRE_GPU": switch}
            result = subprocess.run(command, env=env, capture_output=True, text=True)
            self.assertEqual(result.returncode, code, result.stderr)
            self.assertIn(counts, result.stdout)

    def test_a_run_under_nohup_survives_and_its_tests_ignore_no_signal(self) -> None:
        # The mask's last digit stands for signals 1 to 4.
        command = mock_suite("mock", "{ kill -s HUP $PPID; grep '^SigIgn.*0$' /proc/$$/status; }")
        ignoring = ["sh", "-c", "trap '' HUP INT QUIT; exec \"$@\"", "sh"]
        result = subprocess.run([*ignoring, *command], capture_output=True, text=True)
        self.assertIn("1 passed, 0 failed", result.stdout)

    def test_the_report_goes_on_after_a_failure_or_a_hang(self) -> None:
        last = Step(["expr", "6", "*", "7"])
        for step, outcome in (
            (Step(["false"]), "exit 1"),
            (Step(["sleep", "60"], 0.01), "timed out"),
        ):
            passed, text = report_of(step, last)
            self.assertFalse(passed)
            self.assertRegex(text, rf"(?s)\n42\n.*{outcome}.*\nok .*FAILED")
        self.assertTrue(report_of(Step(["./missing"], informative=True), last)[0])
        self.assertNotIn("42\n", report_of(Step(["false"], essential=True), last)[1])

    def test_the_report_finds_the_benchmarks(self) -> None:
        bench = BUILD / "bin" / "gpusched-bench"
        found = {step.command[1] for step in steps(BUILD) if step.command[0] == bench}
        self.assertLessEqual({"policies", "leases", "overhead", "primes"}, found)
