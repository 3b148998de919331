"""Times what has gone wrong in other runtimes: idle spinning, subnormal numbers, and norms in float16 mode."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from bench.cases import Array, Case
from bench.engine import Run
from bench.markdown import number, table
from bench.thimble import Thimble, command
from bench.topics import run_topic
from bench.worker import median_milliseconds

HEADER = '<ir_version: 8, opset_import: ["": 17]>'
IMAGE = (1, 256, 44, 44)
NORMS = {
    "fused": "y = LayerNormalization(x, w)",
    "spelled out": """m = ReduceMean<axes = [-1]>(x) d = Sub(x, m) s = Mul(d, d) v = ReduceMean<axes = [-1]>(s)
        e = Constant<value_float = 1e-5>() p = Add(v, e) r = Sqrt(p) q = Div(d, r) y = Mul(q, w)""",
}


def save(path: Path, shape: tuple[int, ...], nodes: str, weights: Array) -> Path:
    dims = ",".join(map(str, shape))
    model = parser.parse_model(f"{HEADER} graph (float[{dims}] x) => (float[{dims}] y) {{ {nodes} }}")
    model.graph.initializer.append(numpy_helper.from_array(weights.astype(np.float32), "w"))
    onnx.save(model, path)
    return path


def convolution(cache: Path, weight: float, threads: int) -> tuple[Thimble, Run]:
    """About a millisecond of work for one thread."""
    model = save(cache / "convolution.onnx", IMAGE, "y = Conv(x, w)", np.full((256, 256, 1, 1), weight))
    engine = Thimble()
    run = engine.open(model, Case(model.stem, model, {"x": np.ones(IMAGE, np.float32)}, {}, {}), threads)
    run()
    return engine, run


def share_of_a_core(run: Run, runs: int, period: float) -> float:
    began, spent = time.perf_counter(), time.process_time()
    for _ in range(runs):
        run()
        time.sleep(period)
    return (time.process_time() - spent) / (time.perf_counter() - began)


def spinning(cache: Path) -> Iterator[tuple[str, str]]:
    engine, run = convolution(cache, 0.01, 4)
    yield (
        "A 1 ms model on 4 threads, 10 times a second for 5 s",
        f"{100 * share_of_a_core(run, 50, 0.1):.1f}% of a core",
    )
    yield "The same Session, idle for 1 s", f"{100 * share_of_a_core(lambda: None, 1, 1):.2f}% of a core"
    engine.close()


def subnormals(cache: Path) -> Iterator[tuple[str, str]]:
    def milliseconds(weight: float, threads: int) -> float:
        engine, run = convolution(cache, weight, threads)
        taken = median_milliseconds(run, 0.1)
        engine.close()
        return taken

    for threads in (1, 4):
        ratio = statistics.median(milliseconds(1e-40, threads) / milliseconds(0.01, threads) for _ in range(5))
        yield f"A convolution's time with weights of 1e-40 over that with 0.01, threads: {threads}", f"{ratio:.2f}×"


def norms(cache: Path) -> Iterator[tuple[str, str]]:
    for spelling, nodes in NORMS.items():
        model = save(cache / "norm.onnx", (128, 384), nodes, np.ones(384))
        reports = (command("bench", model, "--json", "--seconds=0.2", *flags) for flags in ([], ["--fp16"]))
        plain, half = (number(1e3 * json.loads(report)["median_ms"]) for report in reports)
        yield f"A layer norm of 128 by 384, {spelling}, without and with `--fp16`", f"{plain} / {half} µs"


def measure(cache: Path) -> str:
    figures = (figure for part in (spinning, subnormals, norms) for figure in part(cache))
    return table([{"What": what, "Measured": measured} for what, measured in figures])


if __name__ == "__main__":
    run_topic("pitfalls", __doc__, measure)
