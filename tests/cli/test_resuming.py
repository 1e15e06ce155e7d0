"""Checkpoints: signals, kills, other devices, and files that must be refused."""

import random
import resource
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from cli.command import (
    PATIENCE,
    SOURCE,
    CommandTest,
    finish,
    known,
    needs_simulator,
    run,
    strict_json,
    wait_for_progress,
    wait_until,
)

FILE = Path("my count.ckpt")
SAVING = "--checkpoint", FILE
OFTEN = "--checkpoint-every", "1ms"
CPU = "--devices", "cpu:1"
ENDLESS = "1e15", *CPU
# A thousand chunks of 20 ms or more that cost the host next to nothing.
SLOW_COUNT, SLOW_CARDS = ("1e8", "--sum", "--policy", "dynamic"), "count=2,latency=0.02"


class Resuming(CommandTest):
    def assert_resumes(self, *options: str, cards: str = "") -> None:
        report = self.report("10^8", "--sum", *SAVING, *options, cards=cards)
        self.assertTrue(0 < int(report["resumed"]) < 10**8)
        self.assert_exact(report, known(1e8))

    def assert_refused_untouched(self, *arguments: object, cause: str) -> None:
        before = FILE.read_bytes()
        self.assert_failed(run(*arguments, *SAVING, *CPU), 2, str(FILE), cause)
        self.assertEqual(FILE.read_bytes(), before)

    def start_counting(self, prepare: Callable[[], object] | None = None) -> subprocess.Popen[str]:
        """Returns once a count that saves only when it ends is under way."""
        process = self.start(*ENDLESS, *SAVING, "--checkpoint-every", "1h", preexec_fn=prepare)
        wait_until(FILE.exists)
        spent = cpu_seconds(process)
        wait_until(lambda: cpu_seconds(process) > spent + 0.05)
        return process

    @needs_simulator
    def test_a_stopped_count_resumes_on_other_devices(self) -> None:
        for number, devices in (signal.SIGINT, "cpu:2"), (signal.SIGTERM, "0@32,1"):
            process = self.start(*SLOW_COUNT, *SAVING, *OFTEN, cards=SLOW_CARDS)
            wait_for_progress(FILE)
            process.send_signal(number)
            self.assert_failed(finish(process), 128 + number, "stopped at", f"resumes from {FILE}")
            self.assert_resumes("--devices", devices, cards="sms=80;speed=0.5")
            FILE.unlink()

    def test_a_signal_saves_what_no_timer_has(self) -> None:
        process = self.start(*ENDLESS, *SAVING, "--checkpoint-every", "1h")
        wait_until(FILE.exists)
        empty = FILE.read_bytes()
        wait_until(lambda: cpu_seconds(process) > 0.3)
        # Twice, as timeout(1) does: to the process, then to its group.
        process.send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGCONT)
        self.assertIn(process.wait(PATIENCE), (130, 143))
        self.assertNotEqual(FILE.read_bytes(), empty)

    def test_every_signal_that_ends_a_job_saves_first(self) -> None:
        for name in "HUP", "USR1", "USR2", "XCPU", "QUIT", "ALRM":
            number = signal.Signals[f"SIG{name}"]
            process = self.start_counting()
            empty = FILE.read_bytes()
            process.send_signal(number)
            self.assert_failed(finish(process), 128 + number, f"resumes from {FILE}")
            self.assertNotEqual(FILE.read_bytes(), empty)
            FILE.unlink()

    def test_nohup_keeps_a_count_going(self) -> None:
        process = self.start_counting(lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        spent = cpu_seconds(process)
        wait_until(lambda: process.poll() is not None or cpu_seconds(process) > spent + 0.3)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 143)

    def test_a_signal_without_a_checkpoint_leaves_a_whole_trace(self) -> None:
        process = self.start(*ENDLESS, "--json", "--trace", "trace.json")
        wait_until(lambda: cpu_seconds(process) > 0.3)
        process.send_signal(signal.SIGINT)
        self.assert_failed(finish(process), 130, "stopped at")
        self.assertTrue(strict_json(Path("trace.json").read_text())["traceEvents"])

    @needs_simulator
    def test_a_second_signal_does_not_wait_for_a_hung_card(self) -> None:
        cards = "fault=hang,after=30"
        process = self.start(*SLOW_COUNT, *SAVING, *OFTEN, "--deadline", "0", cards=cards)
        wait_for_progress(FILE)
        time.sleep(0.5)
        while process.poll() is None:
            process.terminate()
            time.sleep(0.4)
        self.assertEqual(process.returncode, 143)
        self.assert_resumes(*CPU)

    @needs_simulator
    def test_fifty_kills_end_in_the_exact_count(self) -> None:
        chance = random.Random(9)
        for _ in range(10):
            for kill in range(5):
                process = self.start(*SLOW_COUNT, *SAVING, *OFTEN, cards=SLOW_CARDS)
                # The others strike during start-up, or while the checkpoint is read or made.
                if kill % 2:
                    wait_for_progress(FILE)
                time.sleep(chance.uniform(0, 0.05))
                process.kill()
                self.assertEqual(finish(process).returncode, -signal.SIGKILL)
            self.assert_resumes(*CPU)
            FILE.unlink()

    def test_a_finished_checkpoint_answers_at_once(self) -> None:
        self.succeeds("1e6", *SAVING, *CPU)
        report = self.report("1,000,000", *SAVING, *CPU)
        self.assertEqual((report["count"], report["resumed"]), (78498, "1000001"))
        self.assertIn("Resumed:  100.0%", self.succeeds("1e6", *SAVING, *CPU).stdout)

    def test_a_version_1_checkpoint_still_resumes(self) -> None:
        shutil.copy(SOURCE / "tests" / "data" / "primes-1e8-v1.checkpoint", FILE)
        self.assert_resumes(*CPU)

    def test_a_damaged_checkpoint_is_left_untouched(self) -> None:
        self.succeeds("1e6", *SAVING, *CPU)
        good = FILE.read_bytes()
        flipped = [good[:i] + bytes([good[i] ^ 1]) + good[i + 1 :] for i in range(0, len(good), 7)]
        for content in *flipped, good[:-2], good[:10], good + b"0", b"", b"my thesis\n" * 1000:
            FILE.write_bytes(content)
            self.assert_refused_untouched("1e6", cause="checkpoint")

    def test_a_checkpoint_of_another_count_is_left_untouched(self) -> None:
        self.succeeds("1e6", *SAVING, *CPU)
        for other in ["1e6+1"], [1, "1e6"], ["1e6", "--sum"], ["1e6", "--kernel", "trial"]:
            self.assert_refused_untouched(*other, cause="another job")

    def test_a_checkpoint_in_use_is_left_untouched(self) -> None:
        self.start(*ENDLESS, *SAVING, "--checkpoint-every", "1h")
        wait_until(FILE.exists)
        self.assert_refused_untouched("1e15", cause="in use")

    def test_a_trace_cannot_overwrite_the_checkpoint(self) -> None:
        self.succeeds("1e6", *SAVING, *CPU)
        before = FILE.read_bytes()
        self.assert_failed(run("1e6", *SAVING, "--trace", FILE.resolve()), 2, "overwrite")
        traced = {"GPUSCHED_TRACE": str(FILE)}
        self.assert_failed(run("1e6", *SAVING, env=traced), 2, "GPUSCHED_TRACE")
        self.assertEqual(FILE.read_bytes(), before)
        FILE.unlink()
        self.assert_failed(run("1e6", *SAVING, env=traced), 2, "GPUSCHED_TRACE")
        self.assertEqual(self.report("1e6", *SAVING, *CPU)["count"], 78498)

    def test_links_to_a_file_yet_to_be_made_are_followed(self) -> None:
        Path("scratch").mkdir()
        FILE.symlink_to("scratch/link")
        Path("scratch/link").symlink_to("target")
        self.succeeds("1e6", *SAVING, *CPU)
        self.assertTrue(FILE.is_symlink() and Path("scratch/link").is_symlink())
        self.assertEqual(self.report("1e6", "--checkpoint=scratch/target")["resumed"], "1000001")

    def test_a_whole_draft_stands_in_for_a_missing_file(self) -> None:
        draft = Path(f"{FILE}.saving")
        shutil.copy(SOURCE / "tests" / "data" / "primes-1e8-v1.checkpoint", draft)
        whole = draft.read_bytes()
        self.assert_resumes(*CPU)
        FILE.unlink()
        draft.write_bytes(whole[:-1])
        self.assertEqual(self.report("1e6", *SAVING, *CPU)["resumed"], "0")
        self.assertEqual(list(Path().iterdir()), [FILE])

    def test_a_path_that_cannot_be_written_fails_before_the_work(self) -> None:
        self.assert_failed(run(*ENDLESS, "--checkpoint", "missing/file"), 1, "missing/file")

    def test_a_full_disk_keeps_the_previous_checkpoint(self) -> None:
        process = self.start(*ENDLESS, *SAVING, "--checkpoint-every", "1h")
        wait_until(FILE.exists)
        before = FILE.read_bytes()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (10, 10))
        process.terminate()
        result = finish(process)
        self.assert_failed(result, 1, str(FILE))
        self.assertNotIn("resumes", result.stderr)
        self.assertEqual(FILE.read_bytes(), before)


def cpu_seconds(process: subprocess.Popen[str]) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100
