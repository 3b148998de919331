"""Looks for cliffs: reference kernels that take much of a run, and networks or shapes that the suite lacks."""

import itertools
import json
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.cases import Array, Case
from bench.engine import Run
from bench.generated import FLOAT_LIMITS
from bench.markdown import Row, number, table
from bench.options import MODELS
from bench.thimble import Thimble, command
from bench.topics import run_topic
from bench.worker import median_milliseconds

Shape = tuple[int, ...]
# The usual shape, and an odd one. U-Net and the detector join maps, so their sizes are odd multiples of their stride.
SHAPES: dict[str, tuple[Shape, Shape]] = {
    "U-Net": ((1, 3, 128, 128), (1, 3, 104, 152)),
    "YOLO-style": ((1, 3, 320, 320), (1, 3, 224, 416)),
    "ShuffleNet": ((1, 3, 224, 224), (1, 3, 197, 251)),
    "ConvNeXt": ((1, 3, 128, 128), (1, 3, 101, 163)),
    "ViT": ((1, 3, 224, 224), (1, 3, 179, 275)),
    "1-D audio": ((1, 1, 16000), (1, 1, 15013)),
}
SECONDS, ROUNDS = 0.08, 3
SHORT_RUN_MS = 1


def slowest_reference(case: Case) -> tuple[float, float, str]:
    """A run's milliseconds, and the share and operator of the reference kernel that takes most of it."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = [f"--output={name}" for name in case.outputs]
        for index, (name, array) in enumerate(case.inputs.items()):
            np.save(f"{folder}/{index}.npy", array)
            arguments.append(f"--input={name}={folder}/{index}.npy")
        if signature := case.limits.get("signature"):
            arguments.append(f"--signature={signature}")
        report = json.loads(command("bench", case.model, "--profile", "--json", f"--seconds={SECONDS}", *arguments))
    spent: Counter[str] = Counter({"none": 0})
    for step in report.get("steps", []):
        operator = step["operators"][0]
        if step["kernel"] in ("reference", operator) and operator not in ("Case", "While"):
            spent[operator] += step["ms"]
    [(operator, milliseconds)] = spent.most_common(1)
    return report["median_ms"], milliseconds / report["median_ms"], operator


def trained_models() -> str:
    folders = sorted(path.parent for path in MODELS.glob("*/*/case.json"))
    found = [(*slowest_reference(Case.read(folder)), folder.name) for folder in folders]
    long = sorted((each for each in found if each[0] > SHORT_RUN_MS), key=lambda each: -each[1])
    worst = ", ".join(f"{100 * share:.1f}% (`{operator}` in {name})" for _, share, operator, name in long[:3])
    return (
        f"Of {len(found)} trained models, {len(long)} take over {SHORT_RUN_MS} ms. The largest shares of one reference"
        f" kernel in those are\n{worst}."
    )


def compare(model: Path, shapes: list[Shape]) -> tuple[Case, float, float]:
    """The milliseconds of Thimble and of ONNX Runtime to run once at each shape."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3  # no warnings of open shapes
    peer = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    inputs = [{"x": np.random.default_rng(0).normal(size=shape).astype(np.float32)} for shape in shapes]
    answers: dict[str, Array] = {peer.get_outputs()[0].name: peer.run(None, inputs[-1])[0]}
    case, ours = Case(model.stem, model, inputs[-1], answers, FLOAT_LIMITS), Thimble()
    run = ours.open(model, case, 1)

    def run_ours() -> None:
        for each in inputs:
            ours.set_inputs(each)
            run()

    runs: list[Run] = [run_ours, lambda: [peer.run(None, each) for each in inputs]]
    run_ours()
    if not case.accepts(ours.outputs(case)):
        raise ValueError(f"{model.stem} differs from ONNX Runtime at {shapes[-1]}")
    rounds = [[median_milliseconds(each, SECONDS) for each in runs] for _ in range(ROUNDS)]
    ours.close()
    own, peers = map(statistics.median, zip(*rounds, strict=True))
    return case, own, peers


def architectures(cache: Path) -> Iterator[Row]:
    for name, (usual, odd) in SHAPES.items():
        model = cache / f"{name}.onnx"
        if not model.exists():
            from bench.generated.architectures import generate

            generate(name, usual, model)
        ways = {
            "Usual size": [usual],
            "Odd size": [odd],
            "Batch 8": [(8, *usual[1:])],
            "Both sizes in turn": [usual, odd],
        }
        results = {way: compare(model, shapes) for way, shapes in ways.items()}
        cases = (case for case, _, _ in itertools.islice(results.values(), 3))
        share, operator = max(slowest_reference(case)[1:] for case in cases)
        cells = {way: f"{number(own)} ({peers / own:.2f}×)" for way, (_, own, peers) in results.items()}
        yield {"Network": name, **cells, "Slowest reference kernel": f"{100 * share:.1f}% ({operator})"}


def measure(cache: Path) -> str:
    return f"{table(list(architectures(cache)))}\n\n{trained_models()}"


if __name__ == "__main__":
    run_topic("cliffs", __doc__, measure)
