"""Ranks on the machine's own GPU."""

from cli.command import column, known
from mpi.launcher import MpiTest
from support.gpu import need_several_cards


class RealGpu(MpiTest):
    def test_one_card_and_four_ranks_of_cores(self) -> None:
        report = self.ranks_report(["GPUSCHED_DEVICES=0"] + ["GPUSCHED_DEVICES=cpu"] * 4, "1e13")
        self.assert_exact(report, known(1e13))
        self.assertEqual({w["rank"] for w in report["workers"] if w["kind"] == "gpu"}, {0})

    def test_one_rank_for_each_of_several_cards(self) -> None:
        uuids = need_several_cards()
        for ranks in [""] * len(uuids), [f"CUDA_VISIBLE_DEVICES={uuid}" for uuid in uuids]:
            report = self.ranks_report(ranks, "1e13")
            self.assert_exact(report, known(1e13))
            self.assertEqual(sorted(column(report, "uuid")), sorted(uuids))
            self.assertEqual(column(report, "rank"), list(range(len(uuids))))
