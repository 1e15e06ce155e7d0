"""The command on the machine's own GPU."""

import signal
from pathlib import Path

from cli.command import (
    CommandTest,
    column,
    finish,
    known,
    reference_listing,
    run,
    wait_for_progress,
)


class RealGpu(CommandTest):
    def setUp(self) -> None:
        if run(10, "--devices", "0").returncode == 3:
            self.skipTest("no usable GPU")

    def test_a_trillion(self) -> None:
        report = self.report("1e12")
        self.assert_exact(report, known(1e12))
        self.assertEqual(set(column(report, "kind")), {"gpu"})

    def test_partitions_share_by_size(self) -> None:
        devices = "--devices", "0@64,0@32,0@16,0@8"
        if run(10, *devices).returncode in (2, 3):
            self.skipTest("card 0 cannot be split 64:32:16:8")
        report = self.report("1e12", *devices)
        self.assert_exact(report, known(1e12))
        self.assertEqual(len(set(column(report, "thread"))), 4)
        for numbers, parts in zip(column(report, "numbers"), (8, 4, 2, 1), strict=True):
            self.assertAlmostEqual(int(numbers) / 1e12, parts / 15, delta=0.08)

    def test_listings_match_primesieve(self) -> None:
        for start, stop in (0, 10**8), (10**15 - 10**7, 10**15 + 10**7):
            listing = self.succeeds(start, stop, "-p", "--devices", "gpu").stdout
            self.assertTrue(listing == reference_listing(start, stop), (start, stop))

    def test_an_interrupted_count_resumes(self) -> None:
        count = "1e13", "--devices", "0", "--checkpoint", "count"
        process = self.start(*count, "--checkpoint-every", "10ms")
        wait_for_progress(Path("count"))
        process.send_signal(signal.SIGINT)
        self.assert_failed(finish(process), 130, "resumes from count")
        report = self.report(*count)
        self.assertNotEqual(report["resumed"], "0")
        self.assert_exact(report, known(1e13))
