"""What one engine does with one model, in a fresh process."""

import ctypes
import re
import statistics
import time
from pathlib import Path

from bench.cases import Case
from bench.engine import Engine, Run
from bench.forks import Dialogue
from bench.results import Start

WARM_UP_SHARE = 0.2
PROCESS = Path("/proc/self")


def _megabytes(file: str, pattern: str) -> float:
    return sum(map(int, re.findall(rf"{pattern}:\s*(\d+) kB", (PROCESS / file).read_text()))) * 1024 / 1e6


def _library_megabytes() -> float:
    """A forked process maps in again the code that its parent's imports touched, so code counts for no engine."""
    return _megabytes("smaps", r"\.so[.\d]*\n(?:.*\n)*?Rss")


def _median_milliseconds(run: Run, seconds: float) -> float:
    stamps = [time.perf_counter()]
    while len(stamps) < 2 or stamps[-1] - stamps[0] < seconds:
        run()
        stamps.append(time.perf_counter())
    return 1e3 * statistics.median(end - start for start, end in zip(stamps, stamps[1:], strict=False))


def work(kind: type[Engine], model: Path, case: Case, threads: int) -> Dialogue:
    """Replies first with its Start, and then to each number of seconds with the latency over that long."""
    engine = kind()
    code = _library_megabytes()
    ctypes.CDLL(None).malloc_trim(0)  # or the engine would use free heap that is already counted
    (PROCESS / "clear_refs").write_text("5")  # forgets the peak so far
    before, began = _megabytes("smaps_rollup", "Rss"), time.perf_counter()
    run = engine.open(model, case, threads)
    run()
    took, after = time.perf_counter() - began, _megabytes("smaps_rollup", "Rss")
    given_back = _megabytes("status", "VmHWM") - _megabytes("status", "VmRSS")  # these are too coarse for the rest
    added = after + given_back - before - (_library_megabytes() - code)
    seconds = yield Start(1e3 * took, added, case.accepts(engine.outputs(case)))
    while True:
        _median_milliseconds(run, seconds * WARM_UP_SHARE)
        seconds = yield _median_milliseconds(run, seconds)
