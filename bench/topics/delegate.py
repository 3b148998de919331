"""Times the suite's TFLite models through the delegate, beside Thimble itself and the same interpreter with XNNPACK."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from bench import machine, suite
from bench.cases import Case
from bench.engine import Engine
from bench.forks import Forks
from bench.markdown import PERFORMANCE_PAGE, Row, number, table
from bench.measure import measure
from bench.options import MODELS
from bench.peers.litert import LiteRt
from bench.results import Sitting
from bench.thimble import BUILD, Thimble
from bench.topics import run_topic

THREADS = (1, 2)
SITTING = Sitting(began="", starts=1, rounds=7, seconds=0.04, peaks={})
# The generated int8 ones are Keras's, converted to TFLite.
NAMES = [name for name, origin in suite.SUITE.items() if origin == "tflite" or name.endswith("_int8")]
ALLOWED_SHARE, ALLOWED_MILLISECONDS = 0.05, 0.01


class Delegated(LiteRt):
    """Fails unless the model is claimed whole."""

    name = "Delegate"

    def __init__(self) -> None:
        from ai_edge_litert.interpreter import load_delegate

        library = BUILD / "lib" / "libthimble_delegate.so"
        self._delegate = load_delegate(str(library), {"disable-tflite-runtime-fallback": True})

    def delegates(self) -> list[Any]:
        return [self._delegate]


@dataclass(frozen=True)
class Latencies:
    alone: float
    delegated: float
    xnnpack: float

    @property
    def is_near(self) -> bool:
        return self.delegated - self.alone <= max(ALLOWED_SHARE * self.alone, ALLOWED_MILLISECONDS)

    @property
    def gain(self) -> float:
        return self.xnnpack / self.delegated


COLUMNS: dict[str, Callable[[Latencies], str]] = {
    "Thimble": lambda times: number(times.alone),
    "Delegate": lambda times: number(times.delegated),
    "XNNPACK": lambda times: number(times.xnnpack),
    "Added": lambda times: f"{times.delegated / times.alone - 1:+.1%}",
    "× XNNPACK": lambda times: f"{times.gain:.2f}",
}


def latencies(case: Case, threads: int, forks: Forks) -> Latencies:
    engines: tuple[type[Engine], ...] = (Thimble, Delegated, LiteRt)
    samples = measure(case, dict.fromkeys(engines, case.model), threads, SITTING, forks)
    for engine, own in samples.items():
        if own.failure or not (own.is_right or engine == LiteRt.name):
            raise ValueError(f"{engine}, on {case.name}: {own.failure or 'the answer is wrong'}")
    return Latencies(*(samples[engine.name].latency for engine in engines))


def compare(cache: Path) -> str:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    forks = Forks(cache / "log.txt")
    rows: list[Row] = []
    cases: list[Latencies] = []
    for name in NAMES:
        print(f"Measuring {name}", file=sys.stderr)
        case = suite.load(name, MODELS, cache, forks)
        row = [latencies(case, threads, forks) for threads in THREADS]
        rows.append({"Model": name} | {title: " / ".join(map(cell, row)) for title, cell in COLUMNS.items()})
        cases += row
    near, faster = sum(times.is_near for times in cases), sum(times.gain > 1 for times in cases)
    summary = [
        f"Milliseconds at 1 / 2 threads, with LiteRT {LiteRt.version()}, on {machine.processor()}.",
        f"Of these {len(cases)} cases, the delegate is within 5% or 10 µs of Thimble's own time in {near},",
        f"and faster than XNNPACK in {faster}.",
        f"By geometric mean it is {geometric_mean(times.gain for times in cases):.2f} times as fast as XNNPACK.",
    ]
    return "\n".join([*summary, "", table(rows)])


if __name__ == "__main__":
    run_topic("delegate", __doc__, compare, PERFORMANCE_PAGE.with_name("delegate.md"))
