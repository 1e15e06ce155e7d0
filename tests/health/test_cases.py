"""Bad cards that are easy to pass and good ones that are easy to fail, each beside its twin."""

import re

from cli.command import BUILD, SOURCE, needs_simulator
from health.rig import CARD as M
from health.rig import RigTest, complaints, evidence

# All but those that only compute, which are slow in simulation.
JUDGED = "--checks", "link,load,sensors,ecc,speed,peers,config,driver,nvlink,bandwidth"


@needs_simulator
class Cases(RigTest):
    def check(self, cards: str, expected: str, words: str = "", **env: str) -> None:
        """`expected` is like "2 link WARN, 2 speed FAIL"; `words` are evidence of the first."""
        found = [item.split() for item in expected.split(",") if item]
        verdict = self.verdict(cards, int("FAIL" in expected), *JUDGED, **env)
        self.assertEqual(complaints(verdict), {(int(i), name): r for i, name, r in found})
        if found:
            self.assertIn(words, evidence(verdict, int(found[0][0]), found[0][1]))

    def test_one_riser_among_full_slots(self) -> None:
        riser = f"{M},width=1,generation=1,bandwidth=2.5e8"
        self.check(f"{M};{M};{riser}", "2 link WARN", "lanes is 1, against the 16")
        self.check(f"{riser};{riser}", "")

    def test_a_fiftieth_of_the_host_bandwidth(self) -> None:
        self.check(f"{M};{M};{M},bandwidth=5e8,peer_bandwidth=25e9", "2 link FAIL", "98% under")
        self.check(f"{M},bandwidth=28e9;{M},bandwidth=17e9", "")

    def test_nvlink_is_down(self) -> None:
        fast = f"{M},peer_bandwidth=370e9"
        self.check(f"{fast};{fast};{M},peer_bandwidth=2e9", "2 peers FAIL", "2.0 GB/s, 99% under")
        self.check(f"{fast};{fast};{M},peer=0", "2 peers WARN", "can address is 0")
        self.check(f"{M};{M},nvlinks_down=1", "1 nvlink FAIL", "17 of 18")
        self.check(f"{M},nvlinks_down=18,peer=0;{M},nvlinks_down=18,peer=0", "")

    def test_nvlink_errors(self) -> None:
        cards = f"{M},nvlink_errors=1e6;{M},nvlink_recoveries=1;{M},nvlink_errors=3"
        self.check(cards, "0 nvlink WARN, 1 nvlink FAIL", "1000000 packets")

    def test_half_of_the_multiprocessors(self) -> None:
        self.check(f"{M};{M};{M},sms=66,speed=0.5", "2 config FAIL", "66, against the 132")
        self.check(f"{M};{M},sms=66,speed=0.5,model=Half", "")

    def test_a_stuck_clock(self) -> None:
        self.check(f"{M},speed=0.07,mhz=210,slowdown=4", "0 sensors FAIL", "210 MHz")
        self.check(f"{M},speed=0.93,mhz=1845,slowdown=4", "")

    def test_every_card_is_held_to_a_low_power(self) -> None:
        held = f"{M},speed=0.35,mhz=690,power_limit=200000"
        self.check(f"{held};{held}", "0 config WARN, 1 config WARN", "200 W, 71% under the 700")
        self.check(f"{held},default_power_limit=200000", "")

    def test_a_lone_card_at_a_tenth_of_its_speed(self) -> None:
        self.check(f"{M},speed=0.1", "0 speed FAIL", "of its rating")
        self.check(f"{M},speed=0.1,sms=13", "")
        self.check(f"{M},speed=0.1,virtualization=2", "")

    def test_slow_memory(self) -> None:
        self.check(f"{M},memory_bandwidth=3e11", "0 bandwidth FAIL", "of its rating")

    def test_too_hot_with_no_slowdown(self) -> None:
        self.check(f"{M};{M},temperature=99", "1 sensors FAIL", "99 C")
        self.check(f"{M};{M},memory_temperature=105", "1 sensors FAIL", "105 C")
        self.check(f"{M};{M},temperature=80", "")

    def test_the_fabric_never_came_up(self) -> None:
        self.check(f"{M},fabric=2;{M},fabric=2", "0 nvlink FAIL, 1 nvlink FAIL", "fabric")
        self.check(f"{M},fabric=3", "")

    def test_nvml_does_not_start(self) -> None:
        self.check(M, "0 driver WARN", "different releases", SIM_DRIVER="nvml=18")

    def test_beside_another_process(self) -> None:
        self.check(f"{M};{M},speed=0.47,holder=4242", "1 start WARN", "busy: process 4242")
        self.check(f"{M};{M},speed=0.47", "1 speed FAIL", "53% under")

    def test_code_without_tensor_cores(self) -> None:
        self.check(f"{M},ptx=50", "0 load WARN", "the tensor cores went untested")
        self.check(f"{M},ptx=75", "0 load WARN", "BF16")

    def test_a_card_that_has_no_bf16(self) -> None:
        if not re.search(r"compute_([56]\d|7[0-5])\b", (BUILD / "settings" / "device").read_text()):
            self.skipTest("CUDA_ARCHS leaves such cards out")
        self.check(f"{M},major=7,minor=5", "")

    def test_what_the_driver_has_seen(self) -> None:
        faults = "xid=79", "xid=13", "recovery=1", "sram=1", "sram_threshold=1", "lifetime_sram=9"
        cards = ";".join(f"{M},{fault}" for fault in (*faults, "lifetime_uncorrected=2"))
        verdict = self.verdict(cards, 1, "--quick")
        failed = (0, "driver"), (2, "driver"), (3, "ecc"), (4, "ecc")
        self.assertEqual(complaints(verdict), dict.fromkeys(failed, "FAIL") | {(5, "ecc"): "WARN"})

    def test_a_passive_cards_thermal_bit(self) -> None:
        self.check(f"{M},model=Tesla T4,slowdown=36", "")
        self.check(f"{M},model=Tesla T4,slowdown=100", "0 sensors FAIL", "from heat")

    def test_like_cards_with_different_power_limits(self) -> None:
        cards = f"{M};{M},speed=0.7,power_limit=400000"
        self.check(cards, "1 speed WARN, 1 config WARN", "a power limit of 400 W against 700")

    def test_mig_instances_share_an_address(self) -> None:
        instance = f"{M},mig=1,pci=0000:1A:00.0"
        verdict = self.verdict(f"{instance};{instance},stuck;{instance};{M}", 1)
        self.assertEqual(complaints(verdict), {(1, "memory"): "FAIL"})
        names = [card["uuid"][:6] for card in verdict["cards"]]
        self.assertEqual(names, ["MIG-00", "MIG-01", "MIG-02", "GPU-03"])

    def test_a_busy_card_is_not_a_broken_one(self) -> None:
        for cards, holder in (
            ("memory=2G,used=2000M,holder=4242", "process 4242"),
            (f"{M},context=46,compute_mode=3,holder=4242", "process 4242"),
            (f"{M},used=100000000", "another process"),
        ):
            verdict = self.verdict(cards, 3)
            self.assertEqual(set(complaints(verdict).values()), {"WARN"})
            self.assertIn(f"is untested: busy, held by {holder}", verdict["summary"])

    def test_a_broken_set_up_is_not_a_broken_card(self) -> None:
        verdict = self.verdict(f"{M},module=222;{M},context=802", 3)
        self.assertEqual(complaints(verdict), {(0, "start"): "WARN", (1, "start"): "WARN"})
        self.assertIn("fabricmanager", verdict["problems"][1]["next_step"])

    def test_an_integrated_card_leaves_the_host_its_memory(self) -> None:
        verdict = self.verdict(f"{M},integrated=1;{M}", 0, "--checks", "memory")
        shares = [card["measured"]["memory_bytes"] / (96 << 20) for card in verdict["cards"]]
        self.assertEqual((verdict["verdict"], shares[0] < 0.25, shares[1] > 0.9), ("PASS", 1, 1))

    def test_a_failure_keeps_its_sensors(self) -> None:
        verdict = self.verdict(f"{M},wrong_product,corrected=5,temperature=95", 1, *JUDGED)
        expected = {(0, "load"): "FAIL", (0, "sensors"): "FAIL", (0, "ecc"): "WARN"}
        self.assertEqual(complaints(verdict), expected)
        card = verdict["cards"][0]
        self.assertEqual(card["failure"]["sensors"]["temperature_celsius"], 95)
        self.assertGreaterEqual(card["failure"]["time"], verdict["time"])
        board = card["serial"], card["vbios"], card["driver_version"]
        self.assertEqual(board, ("1650000000000", "96.00.00.00.01", "580.00.00"))

    def test_an_ecc_error_from_cuda_fails_ecc(self) -> None:
        verdict = self.verdict(f"{M},fault=error,code=214", 1)
        self.assertEqual(complaints(verdict), {(0, "memory"): "FAIL", (0, "ecc"): "FAIL"})

    def test_a_baseline_from_release_1_0(self) -> None:
        options = *JUDGED, "--baseline", str(SOURCE / "tests" / "health" / "report-1.0.json")
        self.assertEqual(self.verdict(f"{M};{M}", 0, *options)["verdict"], "PASS")
        worse = f"{M},speed=0.8,width=8,max_width=8"
        verdict = self.verdict(f"{worse};{worse}", 1, *options)
        self.assertIn("20% under the 443 of the baseline", evidence(verdict, 1, "speed"))
        self.assertIn("8, against the 16 of the baseline", evidence(verdict, 1, "link"))
