"""What one engine does with one model, in a fresh process."""

import statistics
import time
from pathlib import Path

from bench.cases import Case
from bench.engine import Engine, Run
from bench.forks import Dialogue
from bench.memory import MemoryMeter
from bench.results import Start

WARM_UP_SHARE = 0.2


def median_milliseconds(run: Run, seconds: float) -> float:
    stamps = [time.perf_counter()]
    while len(stamps) < 2 or stamps[-1] - stamps[0] < seconds:
        run()
        stamps.append(time.perf_counter())
    return 1e3 * statistics.median(end - start for start, end in zip(stamps, stamps[1:], strict=False))


def work(kind: type[Engine], model: Path, case: Case, threads: int) -> Dialogue:
    """Replies first with its Start, and then to each number of seconds with the latency over that long."""
    engine = kind()
    meter = MemoryMeter(model.parent)
    began = time.perf_counter()
    run = engine.open(model, case, threads)
    run()
    took, added = time.perf_counter() - began, meter.added_megabytes()
    seconds = yield Start(1e3 * took, added, case.accepts(engine.outputs(case)))
    while True:
        median_milliseconds(run, seconds * WARM_UP_SHARE)
        seconds = yield median_milliseconds(run, seconds)
