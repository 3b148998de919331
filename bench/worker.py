"""One engine with one model, in a fresh process that is stopped whenever it is not being timed."""

import multiprocessing
import os
import re
import signal
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from bench.cases import Case
from bench.engine import Engine

WARM_UP_SHARE = 0.2


@dataclass(frozen=True)
class Start:
    """From opening the model to its first result."""

    milliseconds: float
    added_megabytes: float
    is_right: bool


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def _median_milliseconds(run: Callable[[], object], seconds: float) -> float:
    stamps = [time.perf_counter()]
    while len(stamps) < 2 or stamps[-1] - stamps[0] < seconds:
        run()
        stamps.append(time.perf_counter())
    return 1e3 * statistics.median(end - start for start, end in zip(stamps, stamps[1:], strict=False))


def _serve(pipe: Connection, kind: type[Engine], model: Path, case: Case, threads: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # peers greet on standard error
    try:
        engine = kind()
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
        before, began = _megabytes("VmRSS"), time.perf_counter()
        run = engine.open(model, case.inputs, threads)
        run()
        took, added = time.perf_counter() - began, _megabytes("VmHWM") - before
        pipe.send(Start(1e3 * took, added, case.accepts({name: engine.output(name) for name in case.outputs})))
        while seconds := pipe.recv():
            _median_milliseconds(run, seconds * WARM_UP_SHARE)
            pipe.send(_median_milliseconds(run, seconds))
    except Exception as error:
        pipe.send(RuntimeError(f"{kind.name}: {error}"))


class Worker:
    """Stopping the process keeps one engine's spinning threads off the cores while another is timed."""

    def __init__(self, kind: type[Engine], model: Path, case: Case, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._name = kind.name
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, kind, model, case, threads))
        self._process.start()
        far_end.close()
        self.start: Start = self._receive()

    def median_milliseconds(self, seconds: float) -> float:
        self._signal(signal.SIGCONT)
        self._pipe.send(seconds)
        return float(self._receive())

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _signal(self, number: int) -> None:
        assert self._process.pid is not None
        os.kill(self._process.pid, number)

    def _receive(self) -> Any:
        try:
            reply = self._pipe.recv()
        except EOFError:
            raise RuntimeError(f"{self._name} crashed") from None
        if isinstance(reply, RuntimeError):
            raise reply
        self._signal(signal.SIGSTOP)
        return reply
