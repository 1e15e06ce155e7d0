"""The examples, the health commands and compute-sanitizer on the machine's own GPUs."""

import csv
import os
import shutil
import subprocess
from pathlib import Path

from cli.command import BUILD, PROGRAM, CommandTest, column, known, run, strict_json
from support.gpu import can_split, need_several_cards


class RealGpu(CommandTest):
    def tool(self, name: str) -> str:
        path = shutil.which(name) or shutil.which(name, path="/usr/local/cuda/bin")
        return path or self.skipTest(f"no {name}")

    def test_examples_check_themselves(self) -> None:
        partitions = "0@16,0@8" if can_split("0@16,0@8") else "gpu"
        for name in "monte_carlo", "vector_add", "mandelbrot":
            for devices in "gpu", partitions:
                command = [BUILD / "examples" / name]
                env = {**os.environ, "GPUSCHED_DEVICES": devices}
                result = subprocess.run(command, env=env, capture_output=True, text=True)
                self.assertEqual(
                    result.returncode, 0, (name, devices, result.stdout, result.stderr)
                )

    def test_the_cublas_example(self) -> None:
        if not (BUILD / "examples" / "cublas").exists():
            self.skipTest("the toolkit has no cuBLAS")
        self.assertIn(b"0 of", subprocess.check_output(BUILD / "examples" / "cublas"))

    def test_compute_sanitizer_finds_nothing(self) -> None:
        for tool in "memcheck", "racecheck":
            command = [self.tool("compute-sanitizer"), "--tool", tool, "--error-exitcode", "9"]
            command += [str(BUILD / "tests" / "gpu_primes"), "every_kernel_once"]
            result = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, result.stdout[-3000:])
            self.assertRegex(result.stdout, r"SUMMARY: 0 (errors|hazards)")

    def test_devices_agrees_with_nvidia_smi(self) -> None:
        query = "--query-gpu=uuid,name,pci.bus_id,compute_cap,driver_version,pcie.link.width.max"
        command = [self.tool("nvidia-smi"), query, "--format=csv,noheader"]
        lines = subprocess.check_output(command, text=True).splitlines()
        theirs = {row[0]: row[1:] for row in csv.reader(lines, skipinitialspace=True)}
        ours = self.report("devices")
        for card in ours["cards"]:
            capability = f"{card['capability_major']}.{card['capability_minor']}"
            name, pci, *rest = theirs[card["uuid"]]
            self.assertEqual((name, pci[-12:].lower()), (card["name"], card["pci"]))
            width = str(card["health"]["max_link_width"])
            self.assertEqual(rest, [capability, ours["driver_version"], width])

    def first_cause(self, **env: str) -> str:
        result = run("doctor", "--json", env=env)
        self.assertEqual(result.returncode, 3, result.stdout)
        return strict_json(result.stdout)["findings"][0]["cause"]

    def test_doctor_blames_cuda_visible_devices(self) -> None:
        self.assertGreater(self.report("doctor")["usable_cards"], 0)
        for value in "", "99", "gpu0":
            self.assertEqual(self.first_cause(CUDA_VISIBLE_DEVICES=value), "visible-devices")

    def test_doctor_knows_the_stub_library(self) -> None:
        stub = Path(self.tool("nvcc")).resolve().parents[1] / "lib64" / "stubs" / "libcuda.so"
        if not stub.exists():
            self.skipTest("the toolkit has no stub")
        Path("libcuda.so.1").symlink_to(stub)
        path = os.pathsep.join([os.getcwd(), os.environ.get("LD_LIBRARY_PATH", "")])
        self.assertEqual(self.first_cause(LD_LIBRARY_PATH=path), "stub-library")

    def test_validate_passes(self) -> None:
        result = subprocess.run([PROGRAM, "validate"], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout)


class SeveralCards(CommandTest):
    def setUp(self) -> None:
        self.uuids = need_several_cards()

    def test_several_cards_all_take_part_in_a_count(self) -> None:
        report = self.report("1e14", "--devices", "gpu")
        self.assert_exact(report, known(1e14))
        self.assertEqual(column(report, "uuid"), self.uuids)
        self.assertTrue(all(column(report, "primes")), report)

    def test_validate_copies_between_every_pair_of_several_cards(self) -> None:
        cards = self.report("validate", "--expect-gpus", len(self.uuids))["cards"]
        for check in "peers", "together":
            self.assertEqual({card["checks"][check]["result"] for card in cards}, {"PASS"}, cards)
