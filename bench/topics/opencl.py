"""Times the opencl backend's convolution beside a one-output-per-work-item kernel and the device's multiply peak."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import pyopencl as cl
from onnx import numpy_helper, parser

from bench.markdown import Row, number, table
from bench.options import ROOT
from bench.thimble import command
from bench.topics import run_topic
from bench.worker import median_milliseconds

SECONDS = 0.4
KERNELS = Path(__file__).with_suffix(".cl")
PEAK_ITEMS, PEAK_ROUNDS, PEAK_SUMS = 1 << 14, 1 << 11, 12


class Layer(NamedTuple):
    side: int
    inputs: int
    outputs: int
    taps: int
    stride: int = 1

    @property
    def out_side(self) -> int:
        return -(-self.side // self.stride)

    @property
    def multiplies(self) -> int:
        return self.out_side**2 * self.outputs * self.taps**2 * self.inputs

    def __str__(self) -> str:
        stride = f", stride {self.stride}" if self.stride > 1 else ""
        return f"{self.taps}×{self.taps}, {self.inputs} to {self.outputs}, on {self.side}×{self.side}{stride}"


# From ResNet-18 and MobileNet v2.
LAYERS = (
    Layer(224, 3, 64, 7, 2),
    Layer(56, 64, 64, 3),
    Layer(28, 128, 256, 3, 2),
    Layer(7, 512, 512, 3),
    Layer(56, 24, 144, 1),
    Layer(14, 576, 96, 1),
)


class Device:
    """The one that Thimble chooses."""

    def __init__(self) -> None:
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
        devices.sort(key=lambda device: not device.type & cl.device_type.GPU)
        self.device = devices[int(os.environ.get("THIMBLE_OPENCL_DEVICE") or 0)]
        self.is_gpu = bool(self.device.type & cl.device_type.GPU)
        self.context = cl.Context([self.device])
        self.queue = cl.CommandQueue(self.context)
        self.lanes = max(4, self.device.preferred_vector_width_float)
        options = [f"-DFloats=float{self.lanes}", f"-DSUMS={PEAK_SUMS}", f"-DROUNDS={PEAK_ROUNDS}", "-w"]
        program = cl.Program(self.context, KERNELS.read_text()).build(options)
        self.plain_kernel, self.peak_kernel = cl.Kernel(program, "plain_conv"), cl.Kernel(program, "peak")

    def buffer(self, array: np.ndarray) -> cl.Buffer:
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ascontiguousarray(array))

    def peak(self) -> float:
        """In billions of multiplies a second."""
        sums = self.buffer(np.zeros((PEAK_ITEMS, self.lanes), np.float32))

        def run() -> None:
            self.peak_kernel(self.queue, (PEAK_ITEMS,), (64,), sums, np.float32(0.5)).wait()

        run()
        return PEAK_ITEMS * PEAK_ROUNDS * PEAK_SUMS * self.lanes / 1e6 / median_milliseconds(run, SECONDS)

    def plain_conv(self, layer: Layer, x: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """With the weights' outputs outermost or innermost, whichever is faster. Transfers count, as for Thimble."""
        y = np.empty((1, layer.out_side, layer.out_side, layer.outputs), np.float32)
        source, target = self.buffer(x), self.buffer(y)
        rows = weights.transpose(0, 2, 3, 1).reshape(layer.outputs, -1)

        def time(laid_out: cl.Buffer, *steps: int) -> float:
            def run() -> None:
                cl.enqueue_copy(self.queue, source, x)
                sizes = map(np.int32, (layer.side, layer.inputs, layer.taps, layer.stride, *steps))
                self.plain_kernel(self.queue, y.shape[:0:-1], None, target, source, laid_out, *sizes)
                cl.enqueue_copy(self.queue, y, target)

            run()
            return median_milliseconds(run, SECONDS)

        return min(time(self.buffer(rows), rows.shape[1], 1), time(self.buffer(rows.T), 1, layer.outputs)), y


def thimble_conv(cache: Path, layer: Layer, x: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    # Thimble cancels the transposes, so the model is one channels-last convolution.
    model = parser.parse_model(f"""<ir_version: 8, opset_import: ["": 17]>
        graph (float[1,{layer.side},{layer.side},{layer.inputs}] x) => (float[1,H,W,C] y) {{
            a = Transpose<perm = [0, 3, 1, 2]>(x)
            b = Conv<strides = {[layer.stride] * 2}, pads = {[layer.taps // 2] * 4}>(a, w)
            y = Transpose<perm = [0, 2, 3, 1]>(b)
        }}""")
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    folder = cache / "opencl"
    folder.mkdir(exist_ok=True)
    onnx.save(model, folder / "conv.onnx")
    np.save(folder / "x.npy", x)
    words = (folder / "conv.onnx", "--backend=opencl", f"--cache-dir={folder}", f"--input={folder / 'x.npy'}")
    command("run", *words, "--save", folder)
    report = json.loads(command("bench", *words, "--json", f"--seconds={SECONDS}"))
    return report["median_ms"], np.load(folder / "output_0.npy")


def row(cache: Path, device: Device, layer: Layer, peak: float) -> Row:
    random = np.random.default_rng(0)
    x = random.normal(size=(1, layer.side, layer.side, layer.inputs)).astype(np.float32)
    weights = random.normal(size=(layer.outputs, layer.inputs, layer.taps, layer.taps)).astype(np.float32)
    own, answer = thimble_conv(cache, layer, x, weights)
    plain, wanted = device.plain_conv(layer, x, weights)
    if not np.allclose(answer, wanted, rtol=0, atol=1e-4 * np.abs(wanted).max()):
        raise ValueError(f"the kernels disagree on {layer}")
    return {
        "Convolution": str(layer),
        "Thimble, ms": number(own),
        "One output per work item, ms": number(plain),
        "Faster by": f"{plain / own:.1f}×",
        "Share of the peak": f"{100 * layer.multiplies / 1e6 / own / peak:.0f}%",
    }


def measure(cache: Path) -> str:
    device = Device()
    peak = device.peak()
    kind = "GPU figures" if device.is_gpu else "**CPU figures, which say nothing of a GPU's speed**"
    heading = (
        f"{kind}, from {device.device.name} on {device.device.platform.name}, with {device.device.max_compute_units}"
        f" compute units.\nIts measured peak is {number(peak)} billion multiplies a second."
    )
    return f"{heading}\n\n{table([row(cache, device, layer, peak) for layer in LAYERS])}"


if __name__ == "__main__":
    run_topic("opencl", __doc__, measure, ROOT / "docs" / "opencl.md")
