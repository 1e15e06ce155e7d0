"""Try everything that needs real cards: report.py BUILD. It writes BUILD/gpu-report.txt."""

import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

SOURCE = Path(__file__).resolve().parents[2]
RUNNER = SOURCE / "tests" / "run.py"
MINUTE = 60


class Step(NamedTuple):
    command: list[str | Path]
    seconds: float = 5 * MINUTE
    essential: bool = False  # if it fails, no later step can work
    informative: bool = False  # its failure says nothing about the cards or the library


def benchmarks(bench: Path) -> list[str]:
    usage = subprocess.check_output([bench, "--help"], text=True)
    return re.findall(r"^  (\w[\w-]*) ", usage, flags=re.MULTILINE)


def steps(build: Path) -> Iterator[Step]:
    """The tests come last: they crash and hang kernels on purpose."""
    command, bench = build / "bin" / "primes-multigpu", build / "bin" / "gpusched-bench"
    for line in "git describe --always --dirty", "uname -srm", "lscpu", "nvidia-smi":
        yield Step([*line.split()], informative=True)
    yield Step(["nvidia-smi", "topo", "-m"], informative=True)
    yield Step(["cat", build / "settings" / "host", build / "settings" / "device"])
    yield Step([command, "doctor"], essential=True)
    yield Step([command, "devices", "--verbose"])
    yield Step([command, "validate"])
    yield Step([command, "validate", "--json", "--duration", "30s"])
    for name in benchmarks(bench):
        yield Step([bench, name], 20 * MINUTE)
    script = SOURCE / "apps" / "gpusched-bench" / "python_arrays.py"
    yield Step(["env", f"PYTHONPATH={build / 'python'}", sys.executable, script], 20 * MINUTE)
    yield Step(["env", "REQUIRE_GPU=1", sys.executable, RUNNER, build, "gpu*"], 120 * MINUTE)


def attempt(step: Step, report: TextIO) -> str:
    """How the step ended. Its output goes straight to the file, which so outlasts a crash."""
    try:
        process = subprocess.Popen(
            step.command, stdin=subprocess.DEVNULL, stdout=report, stderr=report
        )
        code = process.wait(step.seconds)
    except OSError as error:
        return str(error.strerror)
    except subprocess.TimeoutExpired:
        process.kill()  # and no wait: it may be stuck in the driver
        return "timed out"
    return f"exit {code}" if code else "ok"


def write_report(planned: Iterator[Step], report: TextIO) -> bool:
    """Whether all went well."""
    summary, passed = [], True
    for step in planned:
        title, began = shlex.join(map(str, step.command)), time.monotonic()
        print(title, flush=True)
        print(f"\n==== {title}", file=report, flush=True)
        outcome = attempt(step, report)
        summary.append(f"{outcome:10} {time.monotonic() - began:5.0f} s  {title}")
        passed &= outcome == "ok" or step.informative
        if outcome != "ok" and step.essential:
            summary.append("Nothing else was tried.")
            break
    for stream in report, sys.stdout:
        print("\n==== Summary", *summary, "PASSED" if passed else "FAILED", sep="\n", file=stream)
    return passed


def main(build: Path) -> int:
    path = build / "gpu-report.txt"
    with path.open("w") as report:
        passed = write_report(steps(build), report)
    print(f"\nThe file to send back is {path}. It shows this host's name and its cards' UUIDs.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
