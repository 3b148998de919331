"""Measures every engine on one model, side by side."""

import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from bench.cases import Case
from bench.engine import Engine
from bench.peers import PEERS
from bench.thimble import CompiledThimble, Thimble
from bench.worker import Start, Worker

TIMED: tuple[type[Engine], ...] = (Thimble, *PEERS)
# A compiled model runs the same code, so only its start is measured.
STARTED: tuple[type[Engine], ...] = (CompiledThimble, *TIMED)


@dataclass(frozen=True)
class Effort:
    starts: int
    rounds: int
    seconds: float


@dataclass
class Samples:
    starts: list[Start] = field(default_factory=list)
    rounds: list[float] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return all(start.is_right for start in self.starts)


@dataclass(frozen=True)
class Result:
    model: str
    threads: int
    samples: dict[type[Engine], Samples]

    @property
    def thimble_is_right(self) -> bool:
        return self.samples[Thimble].is_right and self.samples[CompiledThimble].is_right

    def latency(self, engine: type[Engine]) -> float:
        return median(self.samples[engine].rounds)

    def speed_up(self) -> float | None:
        """The fastest right peer's latency over Thimble's."""
        peers = [self.latency(peer) for peer in PEERS if self.samples[peer].is_right]
        return min(peers) / self.latency(Thimble) if peers and self.thimble_is_right else None


def measure(case: Case, threads: int, effort: Effort) -> Result:
    samples = {engine: Samples() for engine in STARTED}
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        models = {engine: engine.convert(case, Path(scratch)) for engine in STARTED}
        workers: dict[type[Engine], Worker] = {}
        for _ in range(effort.starts):
            running.close()
            for engine in STARTED:
                workers[engine] = running.enter_context(closing(Worker(engine, models[engine], case, threads)))
                samples[engine].starts.append(workers[engine].start)
        for index in range(effort.rounds):
            for engine in TIMED if index % 2 == 0 else reversed(TIMED):
                samples[engine].rounds.append(workers[engine].median_milliseconds(effort.seconds))
    return Result(case.name, threads, samples)
