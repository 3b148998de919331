"""Static and dynamic quantization."""

import numpy as np
import pytest
import torch
import torchvision
from script_cases import answer, check, flat, freeze, quietly, saved, script, trace
from support.command import Mode, run, thimble_json
from torch import nn
from torch.ao import quantization
from torch.ao.nn.quantized import FloatFunctional

WAYS = {
    "scripted": lambda model, _: script(model),
    "traced": trace,
    "frozen": lambda model, x: freeze(trace(model, x)),
}
needs_x86 = pytest.mark.skipif(
    "x86" not in torch.backends.quantized.supported_engines, reason="needs PyTorch's x86 engine"
)


@pytest.fixture
def engine():
    before = torch.backends.quantized.engine
    yield lambda name: setattr(torch.backends.quantized, "engine", name)
    torch.backends.quantized.engine = before


class Quantized(nn.Module):
    """Gives the integers of a layer."""

    def __init__(self, *layers):
        super().__init__()
        self.quantize, self.layers = quantization.QuantStub(), nn.Sequential(*layers)

    def forward(self, x):
        return self.layers(self.quantize(x))


@quietly
def converted(model, x, per_channel=True):
    weights = quantization.default_per_channel_weight_observer if per_channel else quantization.default_weight_observer
    model.qconfig = quantization.QConfig(quantization.MinMaxObserver, weights)
    prepared = quantization.prepare(model.eval())
    prepared(x)
    return quantization.convert(prepared)


class Arithmetic(nn.Module):
    def __init__(self):
        super().__init__()
        self.sum, self.rectified, self.product, self.joined = (FloatFunctional() for _ in range(4))

    def forward(self, x):
        y = x.flip(1)
        results = [self.sum.add(x, y), self.rectified.add_relu(x, y), self.product.mul(x, y)]
        scalars = [self.sum.add_scalar(x, 0.5), self.sum.add_scalar(x, -9.0), self.sum.mul_scalar(x, -2.0)]
        return results, self.joined.cat([x, y], 1), scalars


class Unchanged(nn.Module):
    """ATen's own operators, on a quantized tensor."""

    def forward(self, x):
        pools = torch.max_pool2d(x, 2), nn.functional.avg_pool2d(x, 3, 2, 1), nn.functional.adaptive_avg_pool2d(x, 1)
        curves = torch.sigmoid(x), torch.tanh(x), nn.functional.hardsigmoid(x), nn.functional.hardtanh(x)
        stretched = nn.functional.interpolate(x, scale_factor=2.0)
        copy = x.clone()
        copy[0].relu_()
        return pools, curves, stretched, copy, x.mean([2, 3]), x.transpose(1, 2).reshape(2, -1), x.dequantize()


def fused(*layers):
    return quietly(quantization.fuse_modules)(nn.Sequential(*layers).eval(), [str(at) for at in range(len(layers))])


LAYERS = {
    "conv1d": (lambda: nn.Conv1d(4, 6, 3, 2, 1), (2, 4, 9)),
    "conv2d": (
        lambda: fused(nn.Conv2d(4, 6, 3, (2, 1), (1, 2), (1, 2), 2), nn.BatchNorm2d(6), nn.ReLU()),
        (2, 4, 7, 6),
    ),
    "linear": (lambda: fused(nn.Linear(5, 7), nn.ReLU()), (2, 3, 5)),
    "transposed": (lambda: nn.ConvTranspose2d(4, 3, 3, 2, 1, 1), (1, 4, 4, 5)),
}
OTHERS = {
    "arithmetic": Arithmetic,
    "aten": Unchanged,
    "batch_norm": lambda: nn.BatchNorm2d(4),
    "layer_norm": lambda: nn.LayerNorm(6),
    "group_norm": lambda: nn.GroupNorm(2, 4),
    "instance_norm": lambda: nn.InstanceNorm2d(4, affine=True),
    "hardswish": nn.Hardswish,
    "elu": nn.ELU,
    "leaky_relu": nn.LeakyReLU,
    "relu6": lambda: nn.ReLU6(inplace=True),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", LAYERS)
def test_layers_with_weights(name, way, engine):
    engine("qnnpack")
    make, shape = LAYERS[name]
    x = torch.randn(shape)
    check(WAYS[way](converted(Quantized(make()), x, name != "transposed"), x), x, steps=1)


@pytest.mark.parametrize("name", OTHERS)
def test_other_operators(name, engine):
    engine("qnnpack")
    x = torch.randn(2, 4, 5, 6) * 3
    model = converted(Quantized(OTHERS[name]()), x)
    # PyTorch cannot run its own scripted batch norm.
    check(trace(model, x) if name == "batch_norm" else model, x, steps=1)


@needs_x86
def test_conv3d(engine):
    engine("x86")
    x = torch.randn(1, 2, 3, 4, 5)
    model = Quantized(nn.Conv3d(2, 3, 2, padding=(1, 0, 1)))
    # Seven bits, since PyTorch's sums of eight may saturate.
    check(freeze(trace(converted(model, 2 * x.abs().max() * x.sign()), x)), x.clamp(max=0), steps=1)


class EachConvolution(nn.Module):
    """A model's convolutions side by side, with the inputs that they have within it."""

    def __init__(self, model, x):
        super().__init__()
        self.layers = nn.ModuleList(one for one in model.modules() if isinstance(one, torch.ao.nn.quantized.Conv2d))
        taken = {}
        hooks = [one.register_forward_pre_hook(lambda one, given: taken.update({one: given[0]})) for one in self.layers]
        model(x)
        for hook in hooks:
            hook.remove()
        self.inputs = [taken[layer].dequantize() for layer in self.layers]
        self.encodings = [(taken[layer].q_scale(), taken[layer].q_zero_point(), torch.quint8) for layer in self.layers]

    def forward(self, inputs):
        parts = zip(self.layers, inputs, self.encodings, strict=True)
        return tuple(layer(torch.quantize_per_tensor(x, *encoding)) for layer, x, encoding in parts)


def test_mobilenet_v2(engine, tmp_path):
    engine("qnnpack")
    model = torchvision.models.quantization.mobilenet_v2(width_mult=0.5, num_classes=100)
    x = torch.randn(4, 3, 64, 64)
    for norm in (module for module in model.modules() if isinstance(module, nn.BatchNorm2d)):
        norm.momentum = 1.0
    model(x)
    quietly(model.eval().fuse_model)()
    unquantized = answer(model, (x,))[0]
    model = converted(model, x)
    layers = EachConvolution(model, x[:1])
    check(trace(layers, (layers.inputs,)), (layers.inputs,), steps=1, modes=[Mode()])

    # One step's difference grows through 53 layers, so the measure is how far quantization itself moves the answer.
    want = answer(model, (x,))[0]
    for way in ("scripted", "traced"):
        file = saved(WAYS[way](model, x))
        direct, compiled = (run(file, flat(x), mode=mode)[0] for mode in (Mode(), Mode(compiled=True)))
        assert np.linalg.norm(direct - want) < np.linalg.norm(unquantized - want) / 2
        assert (direct == compiled).all()
    (tmp_path / "model.pt").write_bytes(file)
    operators = thimble_json("inspect", tmp_path / "model.pt")["compiled_operators"]
    assert operators["Conv"] == 52 and operators["Cast"] == 2, "the layers between should all be integer ones"


class Last(nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.layer = layer

    def forward(self, x):
        return self.layer(x)


DYNAMIC = {
    "linear": (lambda: nn.Linear(6, 5), (2, 3, 6)),
    "lstm": (lambda: nn.LSTM(6, 5, 2, batch_first=True, bidirectional=True), (2, 4, 6)),
    "gru": (lambda: nn.GRU(6, 5), (4, 2, 6)),
    "lstm_cell": (lambda: nn.LSTMCell(6, 5), (2, 6)),
    "gru_cell": (lambda: nn.GRUCell(6, 5), (2, 6)),
    "rnn_cell": (lambda: nn.RNNCell(6, 5, nonlinearity="relu"), (2, 6)),
}


@needs_x86
@pytest.mark.parametrize("way", ["scripted", "traced"])
@pytest.mark.parametrize(
    ("name", "dtype"), [*((name, torch.qint8) for name in DYNAMIC), ("linear", torch.float16), ("lstm", torch.float16)]
)
def test_dynamic(name, dtype, way, engine):
    engine("x86")
    make, shape = DYNAMIC[name]
    x = torch.randn(shape)
    model = quietly(quantization.quantize_dynamic)(Last(make()).eval(), dtype=dtype)
    check(WAYS[way](model, x), x)


class Tables(nn.Module):
    def __init__(self):
        super().__init__()
        self.rows, self.bags = nn.Embedding(9, 4), nn.EmbeddingBag(9, 4, mode="sum", include_last_offset=True)

    def forward(self, indices, offsets):
        return self.rows(indices), self.bags(indices, offsets)


def test_embeddings():
    settings = dict.fromkeys(["rows", "bags"], quantization.float_qparams_weight_only_qconfig)
    model, inputs = (
        quietly(quantization.quantize_dynamic)(Tables(), settings),
        (torch.tensor([1, 8, 3, 3]), torch.tensor([0, 1, 4])),
    )
    check(trace(model, inputs), inputs)
