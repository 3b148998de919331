"""Measures engines on one model, side by side."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from bench.cases import Case
from bench.engine import Engine
from bench.forks import Child, Failure, Forks
from bench.results import Samples, Sitting
from bench.thimble import CompiledThimble
from bench.worker import work


def measure(
    case: Case, models: dict[type[Engine], Path], threads: int, sitting: Sitting, forks: Forks
) -> dict[str, Samples]:
    samples = {kind: Samples(sitting.began) for kind in models}

    def living() -> list[type[Engine]]:
        return [kind for kind in models if not samples[kind].failure]

    @contextmanager
    def noting_failure(kind: type[Engine]) -> Iterator[Samples]:
        try:
            yield samples[kind]
        except Failure as failure:
            samples[kind].failure = str(failure)

    workers: dict[type[Engine], Child] = {}
    with ExitStack() as running:
        for _ in range(sitting.starts if threads == 1 else 1):
            running.close()
            for kind in living():
                worker = forks.fork(kind.modules, work, kind, models[kind], case, threads)
                workers[kind] = running.enter_context(closing(worker))
                with noting_failure(kind) as own:
                    own.starts.append(worker.ask())
        for index in range(sitting.rounds):
            # A compiled model runs the same code, so only its start is measured.
            timed = [kind for kind in living() if kind is not CompiledThimble]
            for kind in reversed(timed) if index % 2 else timed:
                with noting_failure(kind) as own:
                    own.rounds.append(workers[kind].ask(sitting.seconds))
    return {kind.name: own for kind, own in samples.items()}
