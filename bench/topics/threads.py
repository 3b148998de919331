"""Times the suite's longer models on one thread and on two in turn, since a shared machine's speed drifts."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from bench import suite
from bench.forks import Forks
from bench.markdown import Row, number, table
from bench.options import MODELS
from bench.thimble import Thimble
from bench.topics import run_topic
from bench.worker import median_milliseconds

LONG_RUN_MS = 5
SECONDS, ROUNDS = 0.1, 11


def rows(cache: Path) -> Iterator[Row]:
    forks = Forks(cache / "log.txt")
    for name in suite.SUITE:
        case, engines = suite.load(name, MODELS, cache, forks), [Thimble(), Thimble()]
        runs = [engine.open(case.model, case, threads) for threads, engine in enumerate(engines, 1)]
        if median_milliseconds(runs[0], 2 * SECONDS) > LONG_RUN_MS:
            rounds = [[median_milliseconds(run, SECONDS) for run in runs] for _ in range(ROUNDS)]
            one, two = (number(statistics.median(column)) for column in zip(*rounds, strict=True))
            gain = statistics.median(alone / shared for alone, shared in rounds)
            yield {"Model": name, "1 thread (ms)": one, "2 threads (ms)": two, "Gain": f"{gain:.2f}×"}
        for engine in engines:
            engine.close()


if __name__ == "__main__":
    run_topic("threads", __doc__, lambda cache: table(list(rows(cache))))
