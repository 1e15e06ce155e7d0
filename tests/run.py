"""Run every test in a process of its own: run.py BUILD [PATTERN ...].

Tests are the CUnit programs in BUILD/tests and the unittest files tests/*/test_*.py. Suites whose
name starts with "gpu" meet the machine's own driver, one at a time; all others the simulated one.
A pattern such as 'run.*' or '*.cancel*' selects tests by SUITE.TEST; '!gpu*' leaves them out.

The "gpu" suites are skipped where there is no card. REQUIRE_GPU=1 runs them in any case, and counts
each skip among them as a failure.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import NamedTuple

TESTS = Path(__file__).resolve().parent
EXIT_SKIPPED = 77
TIME_LIMIT = 600
REQUIRE_GPU = os.environ.get("REQUIRE_GPU", "") not in ("", "0")


class Test(NamedTuple):
    name: str
    command: list[str]

    @property
    def needs_gpu(self) -> bool:
        return self.name.startswith("gpu")


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for item in suite:
        if isinstance(item, unittest.TestSuite):
            yield from cases(item)
        else:
            yield item


def discover(build: Path) -> Iterator[Test]:
    for program in sorted((build / "tests").glob("*")):
        for name in subprocess.check_output([program], text=True).split():
            yield Test(f"{program.name}.{name}", [str(program), name])
    for file in sorted(TESTS.glob("*/test_*.py")):
        module = __import__(f"{file.parent.name}.{file.stem}", fromlist=["*"])
        for case in cases(unittest.defaultTestLoader.loadTestsFromModule(module)):
            name = f"{file.stem}.{case.id().rsplit('.', 1)[1]}".replace("test_", "")
            yield Test(name, [sys.executable, str(TESTS / "run.py"), "--case", case.id()])


def run_case(identifier: str) -> int:
    result = unittest.TextTestRunner(verbosity=0).run(
        unittest.defaultTestLoader.loadTestsFromName(identifier)
    )
    if not result.wasSuccessful():
        return 1
    for _, reason in result.skipped:
        print(reason)
    return EXIT_SKIPPED if result.skipped else 0


def environment(test: Test, build: Path) -> dict[str, str]:
    env = {k: v for k, v in os.environ.items() if not k.startswith(("GPUSCHED_", "SIM_"))}
    env.update(TEST_BUILD=str(build), TEST_SOURCE=str(TESTS.parent))
    if not test.needs_gpu:
        env.pop("CUDA_VISIBLE_DEVICES", None)
        env["OMP_WAIT_POLICY"] = "passive"  # simulated cards and other ranks need the cores
        env.pop("OCL_ICD_FILENAMES", None)
        env["OCL_ICD_VENDORS"] = f"{build}/helpers/vendors/"  # PoCL alone, and no real card
        paths = [str(build / "sim"), env.get("LD_LIBRARY_PATH", "")]
        env["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    return env


@cache
def why_no_gpu(build: Path) -> str:
    """Empty if there is a card. The code under test is not asked, since it may be what is wrong."""
    if "-DHAVE_CUDA" not in (build / "settings" / "host").read_text():
        return "built without the CUDA Toolkit"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides every card"
    if any(Path("/dev").glob("nvidia[0-9]*")):
        return ""
    # WSL has no device nodes, and elsewhere they may appear only on first use.
    if shutil.which("nvidia-smi") and "GPU 0:" in subprocess.getoutput("nvidia-smi -L"):
        return ""
    return "this machine has no NVIDIA card"


def execute(test: Test, build: Path) -> tuple[int, str]:
    """The test's exit status and output."""
    if test.needs_gpu and not REQUIRE_GPU and why_no_gpu(build):
        return EXIT_SKIPPED, why_no_gpu(build)
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            test.command,
            cwd=scratch,
            env=environment(test, build),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            code = process.wait(TIME_LIMIT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            code = process.wait()
        log.seek(0)
        return code, log.read().decode(errors="replace").strip()


def run(test: Test, build: Path) -> str:
    began = time.monotonic()
    code, output = execute(test, build)
    outcome = {0: "passed", EXIT_SKIPPED: "skipped"}.get(code, "failed")
    if outcome == "skipped" and test.needs_gpu and REQUIRE_GPU:
        outcome, output = "failed", f"REQUIRE_GPU allows no skip: {output}"
    detail = {
        "passed": "",
        "skipped": ": " + output.rpartition("\n")[2],
        "failed": f", exit {code}\n{output}\n",
    }[outcome]
    seconds = time.monotonic() - began
    print(f"{outcome:8}{test.name} ({seconds:.1f} s){detail}\n", end="", flush=True)
    return outcome


def selected(name: str, patterns: list[str]) -> bool:
    wanted = [p for p in patterns if not p.startswith("!")] or ["*"]
    unwanted = [p[1:] for p in patterns if p.startswith("!")]
    return any(fnmatch(name, p) for p in wanted) and not any(fnmatch(name, p) for p in unwanted)


def keep_ignored_signals_from_tests() -> None:
    """nohup and & ignore signals that tests send. Unlike ignoring, a handler is not inherited."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def main(arguments: list[str]) -> int:
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "--case":
        return run_case(arguments[1])
    keep_ignored_signals_from_tests()
    build = Path(arguments[0]).resolve()
    os.environ.update(TEST_BUILD=str(build), TEST_SOURCE=str(TESTS.parent))
    tests = [test for test in discover(build) if selected(test.name, arguments[1:])]
    with ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0)))) as threads:
        outcomes = Counter(
            threads.map(lambda test: run(test, build), (t for t in tests if not t.needs_gpu))
        )
    outcomes.update(run(test, build) for test in tests if test.needs_gpu)
    print(", ".join(f"{outcomes[kind]} {kind}" for kind in ("passed", "failed", "skipped")))
    return 1 if outcomes["failed"] or not tests else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
