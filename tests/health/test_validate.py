"""Planted faults must be caught, with the right card and no other blamed."""

import signal
from pathlib import Path

from cli.command import needs_simulator, run, wait_until
from health.rig import CARD, PATIENT, QUICK, RigTest, complaints, evidence, rig, rig_environment


def is_alive(process: str) -> bool:
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@needs_simulator
class Validate(RigTest):
    def assert_caught(
        self, fault: str, check: str, words: str, *options: str, result: str = "FAIL"
    ) -> None:
        verdict = self.verdict(rig(fault, 1, 4), 1 if result == "FAIL" else 0, *options)
        self.assertEqual(complaints(verdict), {(1, check): result})
        self.assertEqual(verdict["verdict"], result)
        card = verdict["cards"][1]
        self.assertEqual((card["uuid"][:6], card["pci"]), ("GPU-01", "0000:1b:00.0"))
        self.assertIn(words, evidence(verdict, 1, check))
        self.assertNotRegex(evidence(verdict, 1, check), "card 0|gpu0")
        self.assertTrue(card["checks"][check]["next_step"])
        self.assertIn(f"; card 1 (0000:1b:00.0) {check}: ", verdict["summary"])

    def test_a_healthy_rig_passes_every_check(self) -> None:
        verdict = self.verdict(rig(), 0, "--expect-gpus", "8", "--min-link-width", "x16")
        results = {c["result"] for card in verdict["cards"] for c in card["checks"].values()}
        self.assertEqual((len(verdict["cards"]), results), (8, {"PASS"}))
        self.assertIn("FP64, FP32, FP16, BF16", evidence(verdict, 7, "load"))
        self.assertIn("3 pulses", evidence(verdict, 7, "load"))
        measured = verdict["cards"][7]["measured"]
        self.assertEqual([round(p["bytes_per_second"] / 1e9) for p in measured["peers"]], [25] * 7)
        self.assertLess(min(p["loaded_bytes_per_second"] for p in measured["peers"]), 20e9)

    def test_a_mixed_rig_on_risers_passes(self) -> None:
        old = f"{CARD},model=Old,sms=20,speed=0.2,width=1,generation=2,ecc=0,peer=0,bandwidth=2e9"
        verdict = self.verdict(";".join([CARD, old] * 2), 0)
        self.assertEqual((verdict["verdict"], len(verdict["notes"])), ("PASS", 1))
        self.assertEqual(verdict["cards"][1]["checks"]["ecc"]["result"], "SKIP")

    def test_a_flipped_bit_in_a_sum(self) -> None:
        self.assert_caught("wrong_sum", "primes", "primes with sum")

    def test_a_flipped_bit_in_a_product(self) -> None:
        self.assert_caught("wrong_product", "load", "multiprocessor 66")

    def test_a_card_that_does_no_work(self) -> None:
        self.assert_caught("idle", "load", "wrong")

    def test_a_stuck_memory_bit(self) -> None:
        self.assert_caught("stuck", "memory", "bits 0x0000000000000020")

    def test_aliased_addresses(self) -> None:
        self.assert_caught("alias", "memory", "holding its address", "--checks", "memory")

    def test_a_copy_that_meets_bad_memory_fails_that_check_if_it_is_chosen(self) -> None:
        for chosen, blamed in ("memory,bandwidth", "memory"), ("bandwidth", "bandwidth"):
            self.assert_caught("alias", blamed, "after a copy", "--checks", chosen)

    def test_a_wrong_bit_in_each_format(self) -> None:
        formats = "fp64", "fp32", "fp16", "bf16"
        cards = ";".join(f"{CARD},wrong_format={name}" for name in formats)
        verdict = self.verdict(f"{cards};{CARD}", 1, "--checks", "load")
        self.assertEqual(complaints(verdict), {(card, "load"): "FAIL" for card in range(4)})
        for card, name in enumerate(formats):
            self.assertIn(
                f"66 got {name.upper()} arithmetic wrong", evidence(verdict, card, "load")
            )

    def test_a_corrupt_host_copy(self) -> None:
        self.assert_caught("corrupt=to_device,corrupt_min=1M", "link", "from the host to the card")

    def test_a_corrupt_peer_copy(self) -> None:
        self.assert_caught("corrupt=peer,corrupt_to=2", "peers", "0000:1b:00.0 to 0000:1c:00.0")

    def test_a_slow_card(self) -> None:
        self.assert_caught("speed=0.85", "speed", "15% under")
        self.verdict(rig("speed=0.85", 1, 2), 0, "--tolerance", "20%")

    def test_a_card_that_sags_when_all_are_loaded(self) -> None:
        self.assert_caught("sag=0.7", "speed", "alone", "--tolerance", "50", result="WARN")

    def test_a_narrow_link(self) -> None:
        self.assert_caught("width=4", "link", "x4 under load", result="WARN")
        self.assert_caught("width=4", "link", "x8 was asked for", "--min-link-width", "8")

    def test_replays(self) -> None:
        self.assert_caught("replays=100", "link", "sent again", result="WARN")

    def test_thermal_slowdown(self) -> None:
        self.assert_caught("slowdown=64,temperature=93", "sensors", "93 C")

    def test_ecc_errors(self) -> None:
        self.assert_caught("uncorrected=2", "ecc", "2 uncorrected")
        verdict = self.verdict(f"{CARD},corrected=1;{CARD},remap_pending=1", 1)
        self.assertEqual(complaints(verdict), {(0, "ecc"): "WARN", (1, "ecc"): "FAIL"})

    def test_a_hang(self) -> None:
        self.verdict(CARD, 0)  # so that the reference answers are at hand
        self.assert_caught("fault=hang,after=3", "memory", "hung for 8 s", "--timeout", "8")

    def test_a_lost_card(self) -> None:
        self.assert_caught(
            "fault=lost,after=2", "primes", "CUDA_ERROR_UNKNOWN", "--checks", "primes,load"
        )

    def test_a_sticky_error_that_poisons_its_process(self) -> None:
        self.assert_caught("fault=poison,after=5", "memory", "CUDA_ERROR_LAUNCH_FAILED")

    def test_a_card_that_refuses_a_context(self) -> None:
        self.assert_caught("context=46", "start", "no context")

    def test_a_missing_card(self) -> None:
        verdict = self.verdict(rig(count=7), 3, "--expect-gpus", "8", "--quick")
        self.assertEqual((verdict["verdict"], complaints(verdict)), ("FAIL", {}))
        self.assertIn("7 cards were tested, and 8 expected", verdict["problems"][0]["evidence"])

    def test_without_nvml_health_is_skipped_not_passed(self) -> None:
        checks = self.verdict(CARD, 0, SIM_DRIVER="nvml=9")["cards"][0]["checks"]
        results = [checks[name]["result"] for name in ("sensors", "ecc", "driver")]
        self.assertEqual(results, ["SKIP", "SKIP", "WARN"])
        self.assertIn("width is unknown", checks["link"]["evidence"])

    def test_the_table_names_the_card_and_the_next_step(self) -> None:
        arguments = "validate", *QUICK, *PATIENT, "--devices", "1-2"
        result = run(*arguments, cards=rig("stuck", 2, 3), env=rig_environment(3))
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"2  0000:1c:00.0 PASS +FAIL +SKIP")
        self.assertRegex(result.stdout, r"GPU-02\S+ at 0000:1c:00.0\n  Found: (.*\n)+  Next: ")
        self.assertRegex(result.stdout, r"Board: .* serial number 1650000000002,(.|\n)* VBIOS 96")
        self.assertRegex(result.stdout, r"When: +20\S+Z, 60 C, memory 65 C, 650 W, 1980 MHz")
        last = "FAIL: 1 of 2 cards passed; card 2 (0000:1c:00.0) memory: wrong words"
        self.assertEqual(result.stdout.splitlines()[-1], last)
        self.assertLessEqual(max(map(len, result.stdout.splitlines())), 80)

    def test_bad_options_are_refused(self) -> None:
        for option, value in (
            ("--devices", "cpu"),
            ("--devices", "0@8"),
            ("--duration", "0"),
            ("--tolerance", "0.1"),
            ("--tolerance", "nan"),
            ("--expect-gpus", "0"),
            ("--checks", "memroy"),
            ("--checks", " , "),
            ("--quick", "--duration=1"),
            ("--quick", "--checks=memory"),
            ("--checks=ecc", "--min-link-width=8"),
            ("--prometheus", "missing/metrics.prom"),
            ("--prometheus", "."),
        ):
            self.assert_failed(run("validate", option, value, cards=CARD), 2)

    def test_no_tester_outlives_the_command(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            cards = ";".join([f"{CARD},fault=hang"] * 3)
            process = self.start("validate", *PATIENT, cards=cards, env=rig_environment(3))
            listing = Path(f"/proc/{process.pid}/task/{process.pid}/children")
            wait_until(lambda listing=listing: len(listing.read_text().split()) == 3)
            children = listing.read_text().split()
            process.send_signal(number)
            process.communicate()
            self.assertIn(process.wait(), (128 + number, -signal.SIGKILL))
            wait_until(lambda children=children: not any(map(is_alive, children)))
