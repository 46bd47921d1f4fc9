"""Moves between a PackedSequence's rows and the padded batch that the kernels take.

The CPU's kernels spend nothing on the padding. The copies are PyTorch's, and so differentiable.
"""

import torch
from torch import Tensor


class Padding:
    def __init__(self, batch_sizes: Tensor, device: torch.device) -> None:
        self.steps = len(batch_sizes)
        self.batch = int(batch_sizes[0])
        # Worked out on the host, where batch_sizes is, so that nothing waits for a GPU.
        real = torch.arange(self.batch, device="cpu") < batch_sizes.unsqueeze(1)
        self.lengths = _send(real.sum(0, dtype=torch.int32), device)
        self._positions = _send(real.view(-1).nonzero().view(-1), device)

    def pad(self, rows: Tensor) -> Tensor:
        """[rows, width] to [steps, batch, width]."""
        padded = rows.new_zeros(self.steps * self.batch, rows.size(1))
        return padded.index_copy_(0, self._positions, rows).view(self.steps, self.batch, -1)

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._positions)


def _send(values: Tensor, device: torch.device) -> Tensor:
    return values.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else values
