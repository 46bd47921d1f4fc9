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
MOST_KEPT = 1 << 30
MOST_KEPT_BLOCKS = 64
HUGE_PAGE = 2 << 20

# Each block with its last lease, by that reference's id, oldest first. A block is idle once its
# lease is gone. No finalizer reports that, because Python drops a Ctrl-C that lands in one. Each
# change is one operation on the dict, so that threads need no lock.
_kept: dict[int, tuple[memoryview, weakref.ref[memoryview]]] = {}


def working_memory(size: int, device: torch.device) -> Tensor:
    """Bytes, aligned as PyTorch aligns them."""
    if SMALLEST_KEPT <= size <= MOST_KEPT and device.type == "cpu":
        return torch.frombuffer(_lease(size), dtype=torch.uint8)
    return torch.empty(size, dtype=torch.uint8, device=device)


def adjacent(count: int, shape: tuple[int, ...], device: torch.device) -> list[Tensor]:
    """Float tensors that the kernels can write as one array.

    On a CPU they are not views of it, which would be saved together and share a version counter.
    On a GPU they are, as cuDNN's gradients are.
    """
    if device.type != "cpu":
        return list(torch.empty(count, *shape, dtype=torch.float32, device=device))
    each = math.prod(shape)
    size = 4 * count * each
    data = _lease(size) if SMALLEST_KEPT <= size <= MOST_KEPT else bytearray(size)
    return [
        torch.frombuffer(data, dtype=torch.float32, count=each, offset=start).resize_(shape)
        for start in range(0, size, 4 * each)
    ]


def _lease(size: int) -> memoryview:
    # Few sizes, so that batches of all shapes share blocks. Pages that nobody touches cost nothing.
    block = _take(1 << (size - 1).bit_length())
    lease = block[:size]
    reference = weakref.ref(lease)
    _kept[id(reference)] = block, reference
    return lease


def _take(size: int) -> memoryview:
    # The newest is the likeliest to be in a cache.
    for key, (block, lease) in reversed(_kept.copy().items()):
        if lease() is None and len(block) == size and _kept.pop(key, None) is not None:
            return block
    _make_room(size)
    pages = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    if size >= HUGE_PAGE:
        with contextlib.suppress(OSError):  # It is only advice.
            pages.madvise(mmap.MADV_HUGEPAGE)
    start = -ctypes.addressof(ctypes.c_char.from_buffer(pages)) % HUGE_PAGE
    return memoryview(pages)[start : start + size]


def _make_room(size: int) -> None:
    """Forgets the oldest blocks. One that is in use is freed with its lease."""
    for newer, (key, (block, _)) in enumerate(reversed(_kept.copy().items()), start=1):
        size += len(block)
        if size > MOST_KEPT or newer >= MOST_KEPT_BLOCKS:
            _kept.pop(key, None)
