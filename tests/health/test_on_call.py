"""validate while it runs: progress, signals, and choosing what it does."""

import os
import pty
import signal
import subprocess
import time
from pathlib import Path

from cli.command import (
    PROGRAM,
    SOURCE,
    environment,
    finish,
    needs_simulator,
    strict_json,
    wait_until,
)
from health.rig import CARD, PATIENT, RigTest, complaints, evidence, rig, rig_environment
from mpi.launcher import MpiTest


def testers_of(process: subprocess.Popen[str]) -> list[int]:
    listing = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return list(map(int, listing.read_text().split()))


@needs_simulator
class OnCall(RigTest):
    def start_load(self, cards: str, *options: str, **settings: object) -> subprocess.Popen[str]:
        env = rig_environment(cards.count(";") + 1)
        arguments = "validate", "--checks", "memory,load,sensors,ecc", *options
        return self.start(*arguments, cards=cards, env=env, start_new_session=True, **settings)

    def read_until(self, process: subprocess.Popen[str], words: str) -> str:
        assert process.stderr
        for line in process.stderr:
            if words in line:
                return line
        self.fail(f"stderr never said {words}")

    def test_a_long_run_shows_progress_and_repeats_the_memory_test(self) -> None:
        process = self.start_load(f"{CARD},temperature=95", "--duration", "5.1", "--json", *PATIENT)
        log = finish(process)
        self.assertRegex(log.stderr, r"0:00:\d\d card 0 +95 C +650 W +443 TFLOPS +under full load")
        self.assertRegex(log.stderr, r"sensors: card 0 .* 95 C(.*\n)+.* TFLOPS")  # before the end
        self.assertIn("tried 2 times", evidence(strict_json(log.stdout), 0, "memory"))

    def test_ctrl_c_gives_a_verdict_on_what_was_found(self) -> None:
        leader, follower = pty.openpty()
        cards = f"{CARD};{CARD},stuck"
        process = self.start_load(cards, "--duration", "1h", "--json", *PATIENT, stderr=follower)
        screen = b""
        while b"443 TFLOPS" not in screen:
            screen += os.read(leader, 4096)
        self.assertIn(b"memory: card 1 (0000:1b:00.0)", screen)
        os.killpg(process.pid, signal.SIGINT)
        result = finish(process)
        verdict = strict_json(result.stdout)
        self.assertEqual((result.returncode, verdict["interrupted"]), (130, True))
        self.assertEqual(complaints(verdict), {(1, "memory"): "FAIL"})
        self.assertEqual([card["verdict"] for card in verdict["cards"]], ["WARN", "FAIL"])
        self.assertAlmostEqual(verdict["cards"][0]["measured"]["tflops"], 443, delta=40)
        self.assertRegex(verdict["summary"], "^FAIL: stopped after .* card 1 .* wrong words$")

    def test_a_batch_systems_signal_is_no_pass(self) -> None:
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGALRM:
            process = self.start_load(f"{CARD};{CARD}", "--duration", "1h", *PATIENT)
            wait_until(lambda process=process: len(testers_of(process)) == 2)
            os.killpg(process.pid, number)
            result = finish(process)
            self.assertEqual(result.returncode, 128 + number)
            self.assertRegex(result.stdout, r"\nWARN: stopped after .* 0 of 2 cards had failed\n$")

    def test_time_spent_stopped_is_neither_a_hang_nor_load(self) -> None:
        leader, follower = pty.openpty()
        options = "--duration", "2", "--timeout", "3", "--json"
        process = self.start_load(CARD, *options, stderr=follower)
        screen = b""
        while b"443 TFLOPS" not in screen:
            screen += os.read(leader, 4096)
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(3.5)
        os.killpg(process.pid, signal.SIGCONT)
        verdict = strict_json(finish(process).stdout)
        self.assertEqual(verdict["verdict"], "PASS")
        self.assertRegex(evidence(verdict, 0, "load"), r"exact over 1\.[456] s")

    def test_quick_makes_no_context(self) -> None:
        cards = f"{CARD},context=999,holder=4242,generation=1"
        verdict = self.verdict(cards, 0, "--quick")
        self.assertEqual(verdict["verdict"], "PASS")
        self.assertIn("busy: process 4242", verdict["notes"][0])
        verdict = self.verdict(f"{cards};{CARD},width=8,uncorrected=1", 1, "--quick")
        self.assertEqual(complaints(verdict), {(1, "link"): "WARN", (1, "ecc"): "FAIL"})

    def test_only_the_chosen_checks_run(self) -> None:
        cards = f"{CARD},wrong_product,uncorrected=1"
        verdict = self.verdict(cards, 0, "--checks", "Link, config", "--checks=driver")
        self.assertEqual(verdict["chosen"], ["start", "link", "config", "driver"])
        self.assertEqual(verdict["cards"][0]["checks"]["load"]["result"], "SKIP")
        verdict = self.verdict(cards + ",context=999", 1, "--checks", "ecc")
        self.assertEqual(complaints(verdict), {(0, "ecc"): "FAIL"})

    def test_a_wedged_driver_is_given_up_on(self) -> None:
        verdict = self.verdict(CARD, 3, "--quick", "--timeout", "0.2", SIM_DRIVER="init=hang")
        self.assertIn("hung for 0.4 s while starting", verdict["summary"])
        env = {"SIM_DRIVER": "init=hang", "GPUSCHED_DRIVER_TIMEOUT": "1h"}
        process = self.start("validate", "--timeout", "0.2", cards=CARD, env=env)
        self.read_until(process, "has not answered for 4 s; waiting up to 3600 s")
        process.terminate()
        self.assert_failed(finish(process), 143, "stopped while CUDA was starting")

    def test_testers_get_all_cores_under_openmp_binding(self) -> None:
        cores = os.sched_getaffinity(0)
        if len(cores) == 1:
            self.skipTest("needs two cores")
        env = rig_environment(2) | {"OMP_PROC_BIND": "true"}
        cards = f"{CARD},fault=hang;{CARD},stuck"
        process = self.start("validate", "--checks", "memory", *PATIENT, cards=cards, env=env)
        self.read_until(process, "memory: card 1")  # the other tester is well under way
        self.assertEqual([os.sched_getaffinity(pid) for pid in testers_of(process)], [cores])

    def test_the_check_for_nhc_gives_the_reason(self) -> None:
        folder = SOURCE / "apps" / "primes-multigpu" / "cluster"
        line = (folder / "nhc.conf").read_text().splitlines()[-1].partition("||")[2]
        script = f'die() {{ echo "$@"; }}; . "$0"; {line}'
        for cards, expected in (
            (rig(), ""),
            (rig("uncorrected=1"), "7 of 8 cards passed; card 5 (0000:1f:00.0) ecc: uncorrected"),
            (rig(count=7), "7 cards were tested, and 8 expected"),
        ):
            env = environment(cards, **rig_environment(cards.count(";") + 1))
            command = ["bash", "-c", script, str(folder / "gpusched.nhc")]
            result = subprocess.run(
                command, env=env | {"GPUSCHED_COMMAND": PROGRAM}, capture_output=True, text=True
            )
            self.assertEqual(result.returncode, bool(expected))
            self.assertIn(expected, result.stdout)

    def test_xids_in_the_kernels_log(self) -> None:
        if os.getuid() != 0 or subprocess.run(["unshare", "--mount", "true"]).returncode:
            self.skipTest("needs root and a mount namespace")
        now = int(time.monotonic() * 1e6) - 1000
        Path("log").write_text(
            f"6,1,0,-;Linux\n4,2,{now},-;NVRM: Xid (PCI:0000:1b:00): 79, pid=1\n"
        )
        script = 'mount -t tmpfs none /dev; cp log /dev/kmsg; exec "$0" validate --quick --json'
        env = environment(f"{CARD};{CARD}", **rig_environment(2))
        output = subprocess.check_output(
            ["unshare", "--mount", "sh", "-ec", script, PROGRAM], env=env
        )
        verdict = strict_json(output.decode())
        self.assertEqual(complaints(verdict), {(1, "driver"): "WARN"})
        self.assertIn("Xid 79", evidence(verdict, 1, "driver"))


@needs_simulator
class Allocation(MpiTest):
    def test_rank_0_reads_the_baseline_and_names_cards_across_ranks(self) -> None:
        ranks = [f"CUDA_VISIBLE_DEVICES={card}" for card in range(2)]
        cards = rig("uncorrected=1", 1, 2)
        result = self.run_ranks(ranks, "validate", "--quick", "--prometheus", "m.prom", cards=cards)
        self.assertEqual(result.returncode, 1)
        self.assertIn("passed; card 1 (0000:1b:00.0) ecc: ", result.stdout.splitlines()[-1])
        self.assertIn("gpusched_validate_cards 2\n", Path("m.prom").read_text())
        result = self.run_ranks(ranks, "validate", "--baseline", "missing.json", cards=cards)
        self.assertEqual((result.returncode, result.stderr.count("missing.json")), (2, 1))
