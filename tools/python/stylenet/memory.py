"""Large CPU tensors whose memory is kept for the next call.

PyTorch keeps freed memory on a GPU, but on a CPU it goes back to the system. Faulting a layer's
working memory in again, 4 KiB at a time, can take as long as running the layer.
"""

import contextlib
import ctypes
import math
import mmap
import weakref

import torch
from torch import Tensor

SMALLEST_KEPT = 256 << 10  # malloc reuses smaller blocks well
MOST_IDLE = 1 << 30
MOST_IDLE_BLOCKS = 64
HUGE_PAGE = 2 << 20

# By id, oldest first. Each change is one operation on the dict, so that it needs no lock: a block
# may come back on any thread, even in the midst of these functions.
_idle: dict[int, memoryview] = {}


def reusable(shape: tuple[int, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    """As `torch.empty`. The memory is idle again once no tensor or view refers to it."""
    size = math.prod(shape) * dtype.itemsize
    if not SMALLEST_KEPT <= size <= MOST_IDLE or device.type != "cpu":
        return torch.empty(*shape, dtype=dtype, device=device)
    # Few sizes, so that batches of all shapes share blocks. Pages that nobody touches cost nothing.
    block = _take(1 << (size - 1).bit_length())
    lease = block[:size]
    weakref.finalize(lease, _give_back, block)
    return torch.frombuffer(lease, dtype=dtype).view(shape)


def _take(size: int) -> memoryview:
    # The newest is the likeliest to be in a cache.
    for key, block in reversed(_idle.copy().items()):
        if len(block) == size and _idle.pop(key, None) is not None:
            return block
    pages = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    if size >= HUGE_PAGE:
        with contextlib.suppress(OSError):  # It is only advice.
            pages.madvise(mmap.MADV_HUGEPAGE)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(pages)) % HUGE_PAGE
    return memoryview(pages)[start : start + size]


def _give_back(block: memoryview) -> None:
    _idle[id(block)] = block
    total = 0
    for newer, (key, kept) in enumerate(reversed(_idle.copy().items())):
        total += len(kept)
        if total > MOST_IDLE or newer >= MOST_IDLE_BLOCKS:
            _idle.pop(key, None)
