"""The benchmark runs each kind of work, and times nothing that is wrong."""

from argparse import Namespace

import pytest
import stylenet
import torch

from bench.bench_torch import WORKS, Workload, measure

OPTIONS = Namespace(device=torch.device("cpu"), rounds=1, turn_ms=0.01)


@pytest.mark.parametrize("work", WORKS)
def test_only_right_results_are_timed(work, monkeypatch):
    workload = Workload(work, directions=2, layers=2, steps=4, units=8, batch=3)
    assert measure(workload, OPTIONS).ratio > 0

    class Spoiled(stylenet.LSTM):
        def reset_parameters(self):
            super().reset_parameters()
            self.bias_hh_l0.data[0] = float("nan")

    monkeypatch.setattr(stylenet, "LSTM", Spoiled, raising=False)
    with pytest.raises(SystemExit, match="disagree"):
        measure(workload, OPTIONS)
