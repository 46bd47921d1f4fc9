"""Moves between a PackedSequence's rows and the padded batch that the kernels take.

The CPU's kernels spend nothing on the padding. The copies are PyTorch's, and so differentiable.
"""

import torch
from torch import Tensor


class Padding:
    def __init__(self, batch_sizes: Tensor, device: torch.device) -> None:
        sizes = batch_sizes.tolist()
        self.steps, self.batch = len(sizes), sizes[0]
        # Both stay None if no sequence is short: the rows then are the batch.
        self.lengths: Tensor | None = None
        self._positions: Tensor | None = None
        if min(sizes) < self.batch:
            # Worked out on the host, where batch_sizes is, so that nothing waits for a GPU.
            real = torch.arange(self.batch, device="cpu") < batch_sizes.unsqueeze(1)
            self.lengths = _send(real.sum(0, dtype=torch.int32), device)
            self._positions = _send(real.view(-1).nonzero().view(-1), device)

    def pad(self, rows: Tensor) -> Tensor:
        """[rows, width] to [steps, batch, width]."""
        width = rows.size(1)
        if self._positions is not None:
            padded = rows.new_zeros(self.steps * self.batch, width)
            rows = padded.index_copy_(0, self._positions, rows)
        return rows.reshape(self.steps, self.batch, width)

    def pack(self, padded: Tensor) -> Tensor:
        rows = padded.flatten(0, 1)
        return rows if self._positions is None else rows.index_select(0, self._positions)


def _send(values: Tensor, device: torch.device) -> Tensor:
    return values.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else values
