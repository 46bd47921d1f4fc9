#!/usr/bin/env python3
"""Times stylenet.LSTM against torch.nn.LSTM, through Python, in one process and in turns."""

import argparse
import itertools
import json
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import stylenet
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

WORKS = {
    "layer": "Forward and backward",
    "packed": "Forward and backward, packed, with lengths from half of the steps to all",
    "loop": "A training step: the LSTM, a linear layer, a loss and fused Adam",
    "inference": "Inference",
}
TOLERANCE = 1e-3  # of a tensor's largest value

Call = Callable[[], list[Tensor]]


@dataclass(frozen=True)
class Workload:
    work: str
    directions: int
    layers: int
    steps: int
    units: int
    batch: int


@dataclass
class Result:
    workload: Workload
    ours_ms: float
    torch_ms: float

    @property
    def ratio(self) -> float:
        return self.torch_ms / self.ours_ms


def suite() -> Iterator[tuple[list[Any], ...]]:
    """Lists of values for a Workload's fields. Every combination is run."""
    units, small = [64, 128, 256, 512], [1, 4, 8]
    yield ["layer", "packed"], [1, 2], [1], [50], units, small
    yield ["loop", "inference"], [2], [1], [50], units, [1, 8]
    yield ["layer"], [2], [3], [50], [64, 176], [1, 4]
    yield ["layer"], [1], [1], [10, 500], [64, 256], [1, 8]
    yield ["inference"], [1], [2], [1], [64, 512], [1]
    yield ["layer"], [1], [1], [50], [64, 256, 1024], [64]


def call_for(kind: type[nn.LSTM], workload: Workload, device: torch.device) -> Call:
    """The input is as wide as the layer, and is given a gradient, as inside a larger model."""
    work, directions, layers, steps, units, batch = asdict(workload).values()
    torch.manual_seed(0)
    lstm = kind(units, units, layers, bidirectional=directions == 2, device=device)
    padded = torch.randn(steps, batch, units, device=device)
    x: Tensor | PackedSequence = padded
    if work == "packed":
        lengths = torch.linspace(steps, (steps + 1) // 2, batch).long()
        x = pack_padded_sequence(padded, lengths[torch.randperm(batch)], enforce_sorted=False)
    leaf = (x.data if isinstance(x, PackedSequence) else x).requires_grad_()
    dy = torch.randn(*leaf.shape[:-1], directions * units, device=device)
    head = nn.Linear(directions * units, units, device=device)
    optimizer = torch.optim.Adam([*lstm.parameters(), *head.parameters()], fused=True)

    def layer() -> list[Tensor]:
        lstm.zero_grad()
        leaf.grad = None
        y = lstm(x)[0]
        rows = y.data if isinstance(y, PackedSequence) else y
        rows.backward(dy)
        return [rows, *(each.grad for each in (leaf, *lstm.parameters()) if each.grad is not None)]

    def loop() -> list[Tensor]:
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(head(lstm(leaf.detach())[0]), leaf.detach())
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        return [loss]

    def inference() -> list[Tensor]:
        with torch.inference_mode():
            return [lstm(x)[0]]

    return {"loop": loop, "inference": inference}.get(work, layer)


def measure(workload: Workload, options: argparse.Namespace) -> Result:
    calls = [call_for(kind, workload, options.device) for kind in (stylenet.LSTM, nn.LSTM)]
    for ours, theirs in zip(*(call() for call in calls), strict=True):
        if not (ours - theirs).abs().max() <= TOLERANCE * theirs.abs().max():
            raise SystemExit(f"stylenet.LSTM and torch.nn.LSTM disagree on {workload}")

    def timed(call: Call) -> float:
        start = time.perf_counter()
        call()
        if options.device.type == "cuda":
            torch.cuda.synchronize(options.device)
        return 1e3 * (time.perf_counter() - start)

    times: list[list[float]] = [[], []]
    for _ in range(options.rounds):
        for call, own in zip(calls, times, strict=True):
            spent = timed(call)  # A warm-up, unless the call is too long for caches to matter.
            turn = [spent] if spent > options.turn_ms else []
            while sum(turn) < options.turn_ms:
                turn.append(timed(call))
            own.append(statistics.median(turn))
    return Result(workload, *map(statistics.median, times))


def summarise(results: list[Result]) -> None:
    for work, small in itertools.product(WORKS, (True, False)):
        ratios = [
            each.ratio
            for each in results
            if each.workload.work == work and (each.workload.batch <= 8) == small
        ]
        if ratios:
            print(
                f"{work}, batch {'up to' if small else 'over'} 8: geometric mean "
                f"{statistics.geometric_mean(ratios):.2f}x, lowest {min(ratios):.2f}x, "
                f"{sum(ratio >= 2 for ratio in ratios)} of {len(ratios)} at 2x or more"
            )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    sweep = parser.add_argument_group("a sweep, in place of the suite")
    sweep.add_argument(
        "--work", nargs="+", choices=WORKS, help="; ".join(map(": ".join, WORKS.items()))
    )
    sweep.add_argument("--directions", nargs="+", type=int, choices=(1, 2))
    for name in ("--layers", "--steps", "--units", "--batch"):
        sweep.add_argument(name, nargs="+", type=int, metavar="N")
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--turn-ms", type=float, default=30)
    parser.add_argument("--json", type=Path, metavar="FILE")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    torch.set_num_threads(options.threads)
    # Our kernels flush denormals and keep to float32, so PyTorch's do too.
    torch.set_flush_denormal(True)
    torch.backends.cudnn.allow_tf32 = False
    defaults = asdict(Workload("layer", directions=2, layers=1, steps=50, units=176, batch=4))
    sweeps = list(suite())
    if any(getattr(options, name) for name in defaults):
        sweeps = [tuple(getattr(options, name) or [value] for name, value in defaults.items())]

    print(f"PyTorch {torch.__version__} on {options.device}, {options.threads} threads\n")
    columns = [*defaults, "stylenet ms", "nn.LSTM ms", "speed-up"]
    print(*(f"{name:>11}" for name in columns))
    results = []
    for values in itertools.chain.from_iterable(itertools.product(*sweep) for sweep in sweeps):
        results.append(result := measure(Workload(*values), options))
        cells = [*values, f"{result.ours_ms:.3f}", f"{result.torch_ms:.3f}", f"{result.ratio:.2f}x"]
        print(*(f"{cell:>11}" for cell in cells), flush=True)
    print()
    summarise(results)
    if options.json:
        rows = [asdict(each) | {"ratio": each.ratio} for each in results]
        options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
