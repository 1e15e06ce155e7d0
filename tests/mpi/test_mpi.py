"""Jobs across ranks, through the command and through the library."""

import os
import signal
from collections import Counter
from pathlib import Path

from cli.command import (
    BUILD,
    Json,
    column,
    finish,
    known,
    needs_simulator,
    strict_json,
    wait_for_progress,
)
from health.rig import QUICK, rig, rig_environment
from mpi.launcher import PROGRAM, MpiTest

COUNT = "1e8", "--sum"
# Cards that take about a second over the count, and whose specification says so.
SLOW = "sms=1,clock_khz=2000,speed="
UNEQUAL = ";".join(f"{SLOW}{speed}e-6" for speed in (8, 4, 2, 1))
CRAWLING = f"count=3,{SLOW}5e-7"
SQUARES = sum(i * i for i in range(3000))


def ranks(count: int) -> list[str]:
    return [""] * count


def bound(count: int) -> list[str]:
    """As under Slurm's --gpu-bind: every rank sees only its own card, as GPU 0."""
    return [f"CUDA_VISIBLE_DEVICES={rank}" for rank in range(count)]


def owners(report: Json) -> list[tuple[int, int]]:
    """Pairs of rank and card."""
    return [(w["rank"], int(w["uuid"][4:6])) for w in report["workers"] if "uuid" in w]


def rank_processes(parent: int) -> list[int]:
    children = " ".join(
        path.read_text() for path in Path(f"/proc/{parent}/task").glob("*/children")
    )
    found = []
    for child in map(int, children.split()):
        is_rank = os.readlink(f"/proc/{child}/exe") == PROGRAM
        found += [child] if is_rank else rank_processes(child)
    return found


@needs_simulator
class Counting(MpiTest):
    def test_ranks_share_a_nodes_cards_and_count_exactly(self) -> None:
        for count, held in (1, [4]), (2, [2, 2]), (4, [1] * 4), (5, [1] * 4):
            report = self.ranks_report(ranks(count), *COUNT, cards=UNEQUAL)
            self.assert_exact(report, known(1e8))
            self.assertEqual(sorted(card for _, card in owners(report)), [0, 1, 2, 3])
            self.assertEqual(list(Counter(rank for rank, _ in owners(report)).values()), held)
            self.assertEqual(set(column(report, "rank")), set(range(count)))
            self.assertEqual(set(column(report, "host")), {os.uname().nodename})

    def test_ranks_that_each_see_only_gpu_0_share_by_speed(self) -> None:
        cards = UNEQUAL.replace("e-6", "e-5").replace("2000", "5000")
        report = self.ranks_report(bound(4), "1e9", cards=cards)
        self.assert_exact(report, known(1e9))
        self.assertEqual(owners(report), [(rank, rank) for rank in range(4)])
        numbers = list(map(int, column(report, "numbers")))
        self.assertTrue(numbers[0] > 2 * numbers[3] > 0, numbers)

    def test_a_card_goes_to_one_rank_with_its_partitions(self) -> None:
        lists = ["GPUSCHED_DEVICES=0-1", "GPUSCHED_DEVICES=0@16,0@8"]
        report = self.ranks_report(lists, 100, cards="count=2")
        self.assertEqual(owners(report), [(0, 1), (1, 0), (1, 0)])

    def test_a_card_that_does_not_open_is_left_out(self) -> None:
        cards = "count=2;compute_mode=2;compute_mode=2;count=1"
        report = self.ranks_report(ranks(2), 100, cards=cards)
        self.assertEqual(owners(report), [(0, 0), (0, 4), (1, 1)])
        self.assertIn("left out", report["notice"])

    def test_a_rank_without_a_card_idles_if_only_cards_were_asked_for(self) -> None:
        report = self.ranks_report(ranks(3), *COUNT, "--devices", "gpu", cards="count=2")
        self.assert_exact(report, known(1e8))
        self.assertEqual(column(report, "outcome"), ["ok", "ok", "unused"])

    def test_a_rank_that_loses_its_card_hands_its_work_back(self) -> None:
        for dying in 0, 2:
            # With its clock understated, a card starts small, and so is sure of a second chunk.
            cards = ["sms=1,clock_khz=200,speed=4e-6"] * 3
            cards[dying] += ",fault=lost,after=9"
            result = self.run_ranks(bound(3), *COUNT, "--json", cards=";".join(cards))
            report = strict_json(result.stdout)
            self.assert_exact(report, known(1e8))
            self.assertEqual(column(report, "outcome")[dying], "lost")
            self.assertEqual(result.stderr.count("was retired"), 1)

    def test_with_every_card_lost_all_ranks_stop(self) -> None:
        result = self.run_ranks(bound(2), *COUNT, cards="count=2,fault=lost")
        self.assertEqual(
            (result.returncode, result.stderr.count("mpi: error:")), (1, 1), result.stderr
        )

    def test_a_killed_rank_is_resumed_by_other_ranks_or_none(self) -> None:
        saving = "--checkpoint", "saved"
        for victim, successors in (0, 2), (2, 5), (1, 0):
            arguments = *COUNT, *saving, "--checkpoint-every", "20ms"
            process = self.start_ranks(bound(3), *arguments, cards=CRAWLING)
            wait_for_progress(Path("saved"))
            os.kill(sorted(rank_processes(process.pid))[victim], signal.SIGKILL)
            self.assertNotEqual(finish(process).returncode, 0)
            resume = *COUNT, *saving, "--devices", "cpu:1"
            report = (
                self.ranks_report(ranks(successors), *resume)
                if successors
                else self.report(*resume)
            )
            self.assertTrue(0 < int(report["resumed"]) < 10**8)
            self.assert_exact(report, known(1e8))
            Path("saved").unlink()

    def test_a_signal_to_one_rank_stops_all_and_saves(self) -> None:
        arguments = *COUNT, "--checkpoint", "saved", "--checkpoint-every", "20ms"
        process = self.start_ranks(bound(3), *arguments, cards=CRAWLING)
        wait_for_progress(Path("saved"))
        os.kill(max(rank_processes(process.pid)), signal.SIGTERM)
        result = finish(process)
        self.assertEqual((result.returncode, result.stderr.count("resumes from saved")), (143, 1))

    def test_validate_compares_like_cards_across_ranks(self) -> None:
        memo = "SIM_MEMO=" + rig_environment()["SIM_MEMO"]
        arguments = "validate", *QUICK, "--timeout", "60", "--json", "--expect-gpus", "3"
        variables = [f"{rank} {memo}" for rank in bound(3)]
        result = self.run_ranks(variables, *arguments, cards=rig("speed=0.8", 1, 3))
        verdict = strict_json(result.stdout)
        self.assertEqual((result.returncode, verdict["problems"]), (1, []))
        self.assertEqual([card["verdict"] for card in verdict["cards"]], ["PASS", "FAIL", "PASS"])
        slow = verdict["cards"][1]
        self.assertEqual((slow["host"], slow["pci"]), (os.uname().nodename, "0000:1b:00.0"))


class OnTheCpu(MpiTest):
    def test_the_answer_and_errors_are_printed_once(self) -> None:
        for policy in "adaptive", "static", "guided":
            result = self.run_ranks(ranks(5), "1e8", "-q", "--policy", policy)
            self.assertEqual(
                (result.stdout, result.stderr.count("using the CPU")), ("5761455\n", 1)
            )
        result = self.run_ranks(ranks(3), "12abc")
        self.assertEqual((result.returncode, result.stderr.count("12abc")), (2, 1))
        self.assertEqual(
            self.run_ranks(ranks(2), 12, "-p").stdout.split(), ["2", "3", "5", "7", "11"]
        )

    def test_ranks_do_not_claim_each_others_cores(self) -> None:
        report = self.ranks_report(ranks(2), 100, "--devices", "cpu")
        self.assertEqual(len(report["workers"]), 2 * max(1, len(os.sched_getaffinity(0)) // 2))

    def test_bound_threads_do_not_hide_a_ranks_cores(self) -> None:
        report = self.ranks_report(["OMP_PROC_BIND=true"], 100, "--devices", "cpu")
        self.assertEqual(len(report["workers"]), len(os.sched_getaffinity(0)))

    def test_ranks_given_different_counts_are_refused(self) -> None:
        for first, second, difference in (
            ("1e9 -q --sum", "1e9 -q", 'name "primes", and rank 0 has name "primes, with sum"'),
            ("1e9 -q", "1e9 -q --sum", "with sum"),
            ("1e9 -q", "1e8 -q", "range [0, 100000001)"),
        ):
            self.assert_failed(self.run_commands(first, second), 2, "rank 1 ", difference)

    def test_ranks_may_differ_in_how_they_count(self) -> None:
        result = self.run_commands("1e6 -q --devices cpu:1", "1e6 --devices cpu:2 --policy static")
        self.assertEqual(result.stdout, "78498\n", result.stderr)

    def test_the_example(self) -> None:
        result = self.run_ranks(ranks(3), program=str(BUILD / "examples" / "mpi_collatz"))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("rank 2 on ", result.stdout)

    def assert_all_ranks_say(self, scenario: str, pattern: str, count: int = 3) -> None:
        """They say the very same, and the cluster is fit for another run afterwards."""
        result = self.run_ranks(
            ranks(count), scenario, program=str(BUILD / "helpers" / "mpi_probe")
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        lines = Counter(result.stdout.splitlines())
        self.assertEqual(lines.pop(f"afterwards: total {SQUARES}, array {SQUARES}"), count)
        self.assertEqual(list(lines.values()), [count], lines)
        self.assertRegex(next(iter(lines)), pattern)

    def test_a_cancel_stops_all_even_if_its_rank_then_fails(self) -> None:
        self.assert_all_ranks_say("cancel-and-fail", "status 5: .*cpu0 failed")

    def test_every_rank_gets_the_total_and_the_arrays(self) -> None:
        for scenario in "plain", "fail-repeatable", "ragged", "records":
            self.assert_all_ranks_say(scenario, f"total {SQUARES}, array {SQUARES}")

    def test_the_fortran_module(self) -> None:
        program = BUILD / "helpers" / "mpi_fortran"
        if not program.exists():
            self.skipTest("built without MPI's Fortran compiler")
        result = self.run_ranks(["", ""], program=str(program))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(Counter(result.stdout.splitlines()), {"job 499500 4": 2, "domain 4950": 2})

    def test_every_rank_ends_with_the_same_error(self) -> None:
        self.assert_all_ranks_say("fail", r"status 5: rank 2 on .*cpu0 failed on \[")
        self.assert_all_ranks_say("cancel", "status 8: rank 2 ")
        self.assert_all_ranks_say("late-cancel", "status 8: rank 0 ")
        self.assert_all_ranks_say("commit", "status 7: rank 1 .*no room")
        self.assert_all_ranks_say("differ", "status 1: rank 1 .*differs from rank 0")
        self.assert_all_ranks_say("other-array", "status 1: rank 1 .*array 0 with access 3", 2)
        self.assert_all_ranks_say("other-offsets", "status 1: rank 1 .*offsets", 2)
        self.assert_all_ranks_say("search", "status 1: .*search cannot run under MPI", 2)
        self.assert_all_ranks_say("no-merge", "status 1: .*merge")
        self.assert_all_ranks_say("poison", "status 6: .*three ranks fail", 5)
