"""Gives a forked process its parent's pages up front. Faulting them in one by one doubles a small model's start."""

import ctypes
import mmap
from pathlib import Path

import numpy as np

MADV_POPULATE_READ, MADV_POPULATE_WRITE = 22, 23
# The arguments of madvise: an address, a length and the advice.
Range = tuple[int, int, int]


def resident() -> list[Range]:
    ranges: list[Range] = []
    with open("/proc/self/pagemap", "rb", buffering=0) as page_map:
        for mapping in Path("/proc/self/maps").read_text().splitlines():
            addresses, access = mapping.split()[:2]
            if "r" not in access:
                continue
            first, end = (int(address, 16) // mmap.PAGESIZE for address in addresses.split("-"))
            page_map.seek(8 * first)
            is_present = np.frombuffer(page_map.read(8 * (end - first)), np.int64) < 0  # the top bit
            edges = (first + np.flatnonzero(np.diff(is_present, prepend=False, append=False))) * mmap.PAGESIZE
            advice = MADV_POPULATE_WRITE if "w" in access else MADV_POPULATE_READ
            ranges += [(start, stop - start, advice) for start, stop in edges.reshape(-1, 2).tolist()]
    return ranges


def populate(ranges: list[Range]) -> None:
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)
    for arguments in ranges:
        madvise(*arguments)
