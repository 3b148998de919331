"""How much memory a model adds to this process."""

import ctypes
import re
from pathlib import Path

PROCESS = Path("/proc/self")


def _megabytes(file: str, field: str) -> float:
    return sum(map(int, re.findall(rf"{field}:\s*(\d+) kB", (PROCESS / file).read_text()))) * 1024 / 1e6


class MemoryMeter:
    """Counts what is allocated, and the resident pages of files in the model's folder; so not a library's code."""

    def __init__(self, model_folder: Path) -> None:
        self._mapped = rf" {re.escape(str(model_folder.resolve()))}/.*\n(?:.*\n)*?Rss"
        ctypes.CDLL(None).malloc_trim(0)  # or the engine would use free heap that is already counted
        (PROCESS / "clear_refs").write_text("5")  # forgets the peak so far
        self._before = _megabytes("smaps_rollup", "Anonymous")

    def added_megabytes(self) -> float:
        """At the peak."""
        allocated = _megabytes("smaps_rollup", "Anonymous") - self._before
        # Only status has the peak, and its counts are too coarse for the rest.
        given_back = _megabytes("status", "VmHWM") - _megabytes("status", "VmRSS")
        return allocated + max(given_back, 0) + _megabytes("smaps", self._mapped)
