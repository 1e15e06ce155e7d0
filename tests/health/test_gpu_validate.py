"""validate on the machine's own GPUs, which must be healthy and idle."""

import shutil
import subprocess
from collections.abc import Callable

from cli.command import CommandTest, Json, run, strict_json, wait_until
from health.rig import complaints, evidence


class RealGpu(CommandTest):
    def tool(self, name: str) -> str:
        return shutil.which(name) or self.skipTest(f"no {name}")

    def first_card(self, *options: str) -> Json:
        verdict = self.report("validate", "--devices", "0", *options)
        self.assertEqual((verdict["verdict"], complaints(verdict)), ("PASS", {}), verdict)
        return {**verdict["cards"][0], "seconds": verdict["seconds"]}

    def test_ten_default_runs_pass_in_ten_seconds_each(self) -> None:
        for _ in range(10):
            card = self.first_card()
            self.assertLessEqual(card["seconds"], 10)
            self.assertIn("FP64, FP32", card["checks"]["load"]["evidence"])

    def test_memory_reaches_85_percent_of_its_rating(self) -> None:
        measured = self.first_card("--duration", "1s")["measured"]
        rating = measured["rated_memory_bytes_per_second"]
        if not rating or measured["memory_bus_bits"] < 1024:
            self.skipTest("needs a whole card with HBM")
        self.assertGreaterEqual(measured["memory_bytes_per_second"] / rating, 0.85)
        self.assertLess(measured["memory_bytes_per_second"], rating)

    def test_fp32_is_well_clear_of_its_warning(self) -> None:
        measured = self.first_card("--checks", "speed")["measured"]
        self.assertGreater(measured["fp32_tflops"] / measured["rated_fp32_tflops"], 0.6)

    def test_quick_takes_under_a_second_more_than_the_drivers_start(self) -> None:
        start = self.report(10, "--devices", "gpu")["startup_seconds"]
        verdict = self.report("validate", "--quick")
        self.assertEqual(complaints(verdict), {})
        self.assertLess(verdict["seconds"], start + 1)

    def peak_watts(self, uuid: str, load: Callable[[], object]) -> float:
        query = "--query-gpu=power.draw.instant", "--format=csv,noheader,nounits", "-lms", "25"
        command = [self.tool("nvidia-smi"), "-i", uuid, *query]
        with open("watts", "w+") as log, subprocess.Popen(command, stdout=log) as watcher:
            try:
                load()
            finally:
                watcher.terminate()
            watcher.wait()
            log.seek(0)
            return max(map(float, log.read().split()))

    def test_peak_power_is_at_least_gpu_burns(self) -> None:
        program = self.tool("gpu_burn")
        uuid = self.first_card("--quick")["uuid"]
        ours = self.peak_watts(uuid, lambda: self.first_card("--duration", "15s"))
        folder = program.rpartition("/")[0]  # it loads its kernel from there
        command = [program, "-stts", "1", "15"]  # or it would wait 30 s more for its children
        theirs = self.peak_watts(uuid, lambda: subprocess.check_output(command, cwd=folder))
        print(f"{ours} W against {theirs} W")
        self.assertGreaterEqual(ours, theirs)

    def test_a_run_beside_another_process_says_so(self) -> None:
        self.start("1e17", "--devices", "0")
        wait_until(lambda: self.report("devices")["cards"][0]["health"]["processes"] != 0)
        result = run("validate", "--json", "--devices", "0")
        verdict = strict_json(result.stdout)
        self.assertEqual((result.returncode, verdict["cards"][0]["busy"]), (0, True), verdict)
        self.assertRegex(evidence(verdict, 0, "start"), r"busy: process \d+")

    def test_the_new_readings_agree_with_nvidia_smi(self) -> None:
        card = self.first_card("--quick")
        state = card["measured"]["before"]
        limit = state["default_power_limit_milliwatts"]
        ours = {
            "serial": card["serial"],
            "vbios_version": card["vbios"],
            "power.default_limit": limit and f"{limit / 1000:.2f}",
            "clocks.max.memory": state["max_memory_clock_mhz"],
            "ecc.errors.uncorrected.aggregate.total": state["ecc_lifetime_uncorrected"],
        }
        smi = [self.tool("nvidia-smi"), "-i", card["uuid"], "--format=csv,noheader,nounits"]
        for name, value in ours.items():
            theirs = subprocess.check_output([*smi, f"--query-gpu={name}"], text=True).strip()
            self.assertEqual("[N/A]" if value is None else str(value), theirs, name)
        links = subprocess.check_output([smi[0], "nvlink", "-s", "-i", card["uuid"]], text=True)
        self.assertEqual(state["nvlinks_active"] or 0, links.count("GB/s"))
